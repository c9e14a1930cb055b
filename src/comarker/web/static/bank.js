// Keys for reviewing a bank. They act only on the group that has the focus.

document.addEventListener("keydown", (event) => {
  const groups = [...document.querySelectorAll("form.group")];
  if (!groups.length || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const current = event.target.closest("form.group");
  const step = { j: 1, k: -1 }[key];
  if (step) {
    const first = groups.find((group) => "open" in group.dataset) ?? groups[0];
    const next = current ? groups[groups.indexOf(current) + step] : first;
    next?.focus({ preventScroll: true });
    next?.scrollIntoView({ block: "start" });
  } else if (!event.repeat) {
    const buttons = [...(current?.querySelectorAll("[data-key]") ?? [])];
    const button = buttons.find((button) => button.dataset.key.split(" ").includes(key));
    (button ?? (key === "u" ? document.getElementById("undo") : null))?.click();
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

document.querySelector("form.group[autofocus]")?.scrollIntoView({ block: "start" });
