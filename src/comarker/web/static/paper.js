// Essays on paper: zooming and turning a page, going through doubtful words, splitting a pile and choosing students.

const MOST_ZOOM = 6;

on("click", "[data-zoom-by]", (button) => {
  const figure = button.closest("figure");
  const frame = figure.querySelector(".frame");
  const zoom = Math.min(Math.max(figure.dataset.zoom * button.dataset.zoomBy, 1), MOST_ZOOM);
  const by = zoom / figure.dataset.zoom;
  figure.dataset.zoom = zoom;
  figure.style.setProperty("--zoom", zoom);
  frame.scrollTo(frame.scrollLeft * by, frame.scrollTop * by);
});

on("click", "[data-turn]", (button) => {
  const figure = button.closest("figure");
  const picture = figure.querySelector("img");
  figure.dataset.turns = (+figure.dataset.turns + 1) % 4;
  picture.src = `${picture.src.split("?")[0]}?turns=${figure.dataset.turns}`;
});

on("pointermove", ".frame", (frame, event) => {
  if (event.buttons === 1 && event.pointerType === "mouse") frame.scrollBy(-event.movementX, -event.movementY);
});

const doubtsIn = (box) => [...box.value.matchAll(/\[([^[\]\n?？]+)[?？]]/g)];

function selectNextDoubt(box) {
  const doubts = doubtsIn(box);
  const next = doubts.find((doubt) => doubt.index >= box.selectionEnd) ?? doubts[0];
  box.focus();
  if (next) box.setSelectionRange(next.index, next.index + next[0].length);
}

on("click", "[data-next-doubt]", (button) => selectNextDoubt(button.form.transcript));
on("click", "[data-accept-doubt]", (button) => {
  const box = button.form.transcript;
  const here = doubtsIn(box).find(({ index, 0: whole }) => index <= box.selectionStart && box.selectionEnd <= index + whole.length);
  if (here) box.setRangeText(here[1], here.index, here.index + here[0].length, "end");
  selectNextDoubt(box);
});

// Saving a mark leaves the page, which would lose a correction that is not yet saved.
let savingTranscript = false;
on("submit", ".transcript", () => (savingTranscript = true));
addEventListener("beforeunload", (event) => {
  const box = document.querySelector(".transcript textarea");
  if (box && !savingTranscript && box.value !== box.defaultValue) event.preventDefault();
});

on("input", "#splitting", (form, event) => {
  const starts = [...form.querySelectorAll("[name=start]")];
  const each = event.target.matches("[data-pages-each]") && event.target.valueAsNumber;
  if (each >= 1) starts.forEach((box, place) => (box.checked = place % each === 0));
  form.querySelector("#uneven").hidden = !(each >= 1 && starts.length % each);
  form.querySelector("output").value = starts.filter((box) => box.checked).length;
});

on("change", "[data-student]", (list) => {
  const { id = "", name = "" } = list.selectedOptions[0].dataset;
  const row = list.closest("li");
  row.querySelector("[name=student_id]").value = id;
  row.querySelector("[name=name]").value = name;
});
on("input", ".naming input", (box) => {
  const list = box.closest("li").querySelector("[data-student]");
  if (list) list.selectedIndex = 0;
});
