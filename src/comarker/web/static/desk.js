// Every page is made by the server, and every change is a plain form. This adds keys, sorting and progress.

const on = (type, selector, act) =>
  document.addEventListener(type, (event) => {
    const target = event.target.closest?.(selector);
    if (target) act(target, event);
  });

function focusFirst() {
  const first = document.querySelector("[autofocus]");
  first?.focus();
  if (first?.name === "mark") first.select();
}

// While a part of the page is `data-live`, fetch the page again and take that part from it.
async function follow() {
  const part = document.querySelector("[data-live]");
  if (!part) return;
  try {
    const response = await fetch(location.href);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const fresh = page.getElementById(part.id);
    if (fresh) {
      part.replaceWith(fresh);
    } else if (response.status >= 400) {
      document.body.replaceWith(page.body); // loading it again would start the failed work again
    } else if (part.id === "working") {
      return response.redirected ? location.replace(response.url) : location.reload();
    }
  } catch {
    part.querySelector(".offline").hidden = false;
  }
  setTimeout(follow, 400);
}

// A second Enter must not send a form twice.
on("submit", "form", (form, event) => {
  if (form.ariaBusy) event.preventDefault();
  form.ariaBusy = "true";
  setTimeout(() => (form.ariaBusy = null), form.enctype.startsWith("multipart") ? 60000 : 5000);
});
addEventListener("pageshow", () => document.querySelectorAll("form").forEach((form) => (form.ariaBusy = null)));

on("change", "[data-send]", (input) => {
  const size = [...input.files].reduce((sum, file) => sum + file.size, 0);
  input.setCustomValidity(size > input.dataset.limit ? input.dataset.over : "");
  if (input.files.length) input.form.requestSubmit();
});
for (const type of ["dragenter", "dragleave", "drop"]) {
  on(type, ".drop", (zone) => zone.classList.toggle("over", type === "dragenter"));
}

on("click", "[data-sort]", (button) => {
  const head = button.closest("th");
  const body = head.closest("table").tBodies[0];
  const sign = head.ariaSort === "ascending" ? -1 : 1;
  for (const other of head.parentNode.cells) other.ariaSort = null;
  head.ariaSort = sign > 0 ? "ascending" : "descending";
  const value = (row) => row.cells[head.cellIndex].dataset.value ?? row.cells[head.cellIndex].textContent.trim();
  const order = (a, b) => !a - !b || sign * (isNaN(a - b) ? a.localeCompare(b) : a - b);
  body.append(...[...body.rows].sort((a, b) => order(value(a), value(b))));
});

focusFirst();
follow();
