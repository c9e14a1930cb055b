// Every page is made by the server, and every change is a plain form. This adds keys, sorting and progress.

const on = (type, selector, act) =>
  document.addEventListener(type, (event) => {
    const target = event.target.closest?.(selector);
    if (target) act(target, event);
  });

// `data-focus` does not scroll: in a narrow window the mark's box is under the essay, which is read first.
function focusFirst() {
  const first = document.querySelector("[autofocus], [data-focus]");
  first?.focus({ preventScroll: !first.autofocus });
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

function sort(head, sign) {
  const body = head.closest("table").tBodies[0];
  for (const other of head.parentNode.cells) other.ariaSort = null;
  head.ariaSort = sign > 0 ? "ascending" : "descending";
  const value = (row) => row.cells[head.cellIndex].dataset.value ?? row.cells[head.cellIndex].textContent.trim();
  const order = (a, b) => !a - !b || sign * (isNaN(a - b) ? a.localeCompare(b) : a - b);
  body.append(...[...body.rows].sort((a, b) => order(value(a), value(b))));
}

// The tab remembers each page's order, so that it is still there after an essay has been opened.
const sortKey = `sort ${location.pathname}`;
const sorters = [...document.querySelectorAll("[data-sort]")].map((button) => button.closest("th"));
on("click", "[data-sort]", (button) => {
  const head = button.closest("th");
  const sign = head.ariaSort === "ascending" ? -1 : 1;
  sort(head, sign);
  sessionStorage[sortKey] = JSON.stringify({ column: sorters.indexOf(head), columns: sorters.length, sign });
});
const sorted = JSON.parse(sessionStorage[sortKey] ?? "{}");
if (sorted.columns === sorters.length) sort(sorters[sorted.column], sorted.sign);

focusFirst();
follow();
