// The boxes under an essay: Enter goes from one to the next, and the total follows what is typed.

const boxes = () => [...document.querySelectorAll(".give [name=mark]")];
const plain = (box) => box.value.normalize("NFKC").trim().toLowerCase();

function showTotal() {
  const output = document.querySelector(".give output");
  if (!output) return;
  const counted = boxes().filter((box) => box.dataset.weight);
  const total = counted.reduce((sum, box) => sum + box.dataset.weight * parseFloat(plain(box).replace(",", ".")), 0);
  output.value = isNaN(total) ? "–" : +total.toFixed(6);
}

// A word that is no mark, such as "absent", goes to the server at once.
const isWord = (box) => /^\D+$/.test(plain(box)) && !box.dataset.labels.toLowerCase().split(",").includes(plain(box));

on("keydown", ".give [name=mark]", (box, event) => {
  if (event.isComposing) return;
  const lines = { ArrowDown: 3, ArrowUp: -3 }[event.key];
  const next = event.key === "Enter" && !isWord(box) && boxes()[boxes().indexOf(box) + 1];
  if (lines) scrollBy(0, 30 * lines);
  if (next) {
    next.focus();
    next.select();
  }
  // A held Enter would otherwise confirm the next essay's marks and flags unread.
  if (lines || next || (event.key === "Enter" && event.repeat)) event.preventDefault();
});
on("input", ".give", showTotal);

// A page that Back brings from the browser's memory holds the mark as it was before it was saved.
addEventListener("pageshow", (event) => event.persisted && location.reload());

showTotal();
