// Keys for reviewing a bank. They act on the group that last had the focus, and only while it is in sight.

const list = document.getElementById("groups");
const groups = [...list.children];
let current = null;

function choose(group) {
  current?.classList.remove("current");
  (current = group).classList.add("current");
}

function inSight(group) {
  const { top, bottom } = group.getBoundingClientRect();
  return top < innerHeight - 120 && bottom > 120;
}

function go(group, scroll = true) {
  choose(group);
  group.focus({ preventScroll: true });
  if (scroll) group.scrollIntoView({ block: "start" });
}

list.addEventListener("focusin", (event) => choose(event.target.closest(".group")));

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const step = { j: 1, k: -1 }[key];
  if (step) {
    const next = current ? groups[groups.indexOf(current) + step] : groups[0];
    const beyond = step > 0 ? list.dataset.after : list.dataset.before;
    if (next) go(next);
    else if (beyond && !event.repeat) location.assign(`?at=${beyond}`);
  } else if (!event.repeat) {
    const buttons = [...(current?.querySelectorAll("[data-key]") ?? [])];
    const button = buttons.find((button) => button.dataset.key.split(" ").includes(key));
    if (button && !inSight(current)) go(current);
    else (button ?? (key === "u" ? document.getElementById("undo") : null))?.click();
  }
});

document.addEventListener("change", (event) => {
  const group = event.target.closest("form.group");
  if (!group) return;
  const changed = [...group.querySelectorAll("[name=ticked]")].some((box) => box.checked !== box.defaultChecked);
  group.querySelector(".unsaved").hidden = !changed;
  group.querySelector("[data-ticks]").classList.toggle("primary", changed);
});

// A page that Back brings out of the browser's memory would show decisions as they no longer are.
addEventListener("pageshow", (event) => event.persisted && location.reload());

// Pictures that arrive later move the groups, so the place is found again once they are there.
function begin() {
  const first = list.querySelector("[autofocus], [data-start]");
  if (first && (!current || current === first)) go(first, first.autofocus || (first !== groups[0] && !inSight(first)));
}
begin();
addEventListener("load", begin);
