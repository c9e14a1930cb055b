// The preview of an upload.

// A row lists only its likely students, or the page would grow as the square of the class. The rest come on demand.
for (const type of ["focusin", "pointerdown"]) {
  on(type, "select[data-row]", (select) => {
    if (select.querySelector("optgroup")) return;
    const everyone = document.getElementById("everyone").content.cloneNode(true);
    for (const option of everyone.querySelectorAll("option")) option.value = `${select.dataset.row}:${option.value}`;
    select.append(everyone);
  });
}

// A row's notes describe the choice that was proposed.
on("change", "select[data-row]", (select) => {
  select.parentNode.querySelector(".proposed").hidden = !select.selectedOptions[0].defaultSelected;
});

// Going on would use the columns as they were read, not as they are now shown.
on("change", "#columns", (form) => {
  form.querySelector("button").classList.add("primary");
  document.querySelectorAll("[data-proceed]").forEach((button) => (button.inert = true));
});
