// Correcting a required point, without losing the mark that is being typed.

const parsed = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");
let corrections = Promise.resolve();

// One after another, so that a second press acts on what the first one made of the page.
function correct(number, made) {
  corrections = corrections.then(async () => {
    const form = document.querySelector(`[data-point="${number}"] form`);
    if (!form) return;
    const body = new URLSearchParams(new FormData(form));
    body.set("made", made ?? form.querySelector("[name=made]").value);
    try {
      const page = await parsed(await fetch(form.action, { method: "POST", body }));
      if (!page.getElementById("points")) return document.body.replaceWith(page.body);
      const focused = document.activeElement.closest("#points");
      for (const old of document.querySelectorAll("#points, #reasons, #shown-flags, #standing, .said, .essay")) {
        old.replaceWith(page.getElementById(old.id) ?? old);
      }
      if (focused) document.querySelector(`[data-point="${number}"] button`)?.focus();
    } catch {
      document.querySelector("#points [role=alert]").hidden = false;
    }
  });
}

on("click", "[data-point] button", (button, event) => {
  event.preventDefault();
  correct(button.closest("li").dataset.point, button.value);
});

// Some keyboards need Shift for a digit, or for a sign in a mark such as A+ or 12/15.
const isPartOfMark = (key) =>
  /^[\d+/.,-]$/.test(key) || [...document.querySelectorAll(".give [name=mark]")].some((box) => box.dataset.labels.includes(key));

on("keydown", "body", (_, event) => {
  const number = /^Digit([1-9])$/.exec(event.code)?.[1];
  if (!event.shiftKey || event.ctrlKey || event.metaKey || event.altKey || isPartOfMark(event.key)) return;
  if (event.target.matches("textarea, input:not([name=mark])") || !document.querySelector(`[data-point="${number}"]`)) return;
  event.preventDefault();
  if (!event.repeat) correct(number);
});

for (const type of ["mouseover", "focusin"]) {
  on(type, "body", (_, event) => {
    const number = event.target.closest("[data-point]")?.dataset.point;
    for (const part of document.querySelectorAll(".essay .point")) {
      part.classList.toggle("sought", part.dataset.points.split(" ").includes(number));
    }
  });
}
