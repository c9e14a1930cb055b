// Changing feedback without losing the mark that is being typed. A comment is saved whenever its box is left.

let edits = Promise.resolve();

// One after another, so that each is sent with what the one before made of the page.
function sendEdit(form, button) {
  edits = edits.then(async () => {
    const body = new URLSearchParams(new FormData(form));
    if (button?.name) body.set(button.name, button.value);
    if (body.has("comment") && body.get("comment") === body.get("was")) return;
    try {
      const response = await fetch(form.getAttribute("action"), { method: "POST", body, keepalive: `${body}`.length < 60000 });
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      if (!response.ok) return document.body.replaceWith(page.body);
      const row = form.closest("li")?.id;
      document.getElementById("annotated")?.replaceWith(page.getElementById("annotated") ?? "");
      document.getElementById(row)?.querySelector("summary, button")?.focus({ preventScroll: true });
      if (body.has("comment")) {
        form.elements.was.value = body.get("comment");
        document.getElementById("comment-saved").hidden = false;
      }
    } catch {
      if (button?.name) form.append(Object.assign(document.createElement("input"), { type: "hidden", name: button.name, value: button.value }));
      form.submit(); // so that the browser says what went wrong, and Back still has the text
    }
  });
}

on("submit", "form.edit", (form, event) => {
  event.preventDefault();
  sendEdit(form, event.submitter);
});
on("focusout", "#comment textarea", (box) => sendEdit(box.form));
addEventListener("pagehide", () => document.querySelectorAll("#comment form").forEach((form) => sendEdit(form)));

// The earlier comments that hold what is typed on the last line.
on("input", "#comment textarea", (box) => {
  const words = box.value.split("\n").at(-1).toLowerCase().split(/\s+/);
  document.getElementById("comment-saved").hidden = true;
  for (const offer of document.querySelectorAll(".earlier li")) {
    offer.hidden = !words.every((word) => offer.textContent.toLowerCase().includes(word));
  }
});

on("click", ".earlier button", (button) => {
  const box = button.form.elements.comment;
  const lines = box.value.split("\n");
  const typed = lines.at(-1).toLowerCase().split(/\s+/);
  if (typed.every((word) => button.textContent.toLowerCase().includes(word))) lines.pop();
  box.value = [...lines, button.textContent, ""].join("\n");
  box.dispatchEvent(new Event("input", { bubbles: true }));
  sendEdit(box.form);
});

on("click", "#annotated mark[data-start]", (mark) => document.querySelector(`#correction-${mark.dataset.start} button`)?.focus());
