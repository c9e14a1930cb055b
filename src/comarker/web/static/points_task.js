// Proposing required points and a word limit from what the task's form holds. The teacher takes them or leaves them.

let latestProposal = 0;

// A box that the teacher has filled in gets a proposal only when its source changes.
async function propose(onlyForEmpty) {
  const place = document.getElementById("proposal");
  const form = place.closest("form");
  const body = new FormData();
  for (const [name, value] of new FormData(form)) {
    if (["prompt", "references"].includes(name) || (name === "files" && value.name)) body.append(name, value);
  }
  const turn = ++latestProposal;
  const response = await fetch(place.dataset.from, { method: "POST", body });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (turn !== latestProposal) return;
  const isNews = (offer) => {
    const typed = form.elements[offer.dataset.fills].value.trim();
    return onlyForEmpty ? !typed : typed !== offer.dataset.with;
  };
  place.replaceChildren(...[...page.querySelectorAll("[data-fills]")].filter(isNews));
}

// Soon after typing, and not on leaving the box: the page must not move under a click on Save.
let proposalTimer;
on("input", "[name=prompt], [name=references], .task [name=files]", () => {
  clearTimeout(proposalTimer);
  proposalTimer = setTimeout(() => propose(false), 300);
});

on("click", "[data-fills] button", (button) => {
  const offer = button.closest("[data-fills]");
  const box = button.form.elements[offer.dataset.fills];
  box.value = offer.dataset.with;
  if (box.rows) box.rows = box.value.split("\n").length + 1;
  offer.remove();
  box.focus();
});

propose(true);
