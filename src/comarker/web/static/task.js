// Adding and removing a rubric's criteria.

function addCriterion() {
  const scale = [...document.querySelectorAll("[name=scale], [name=criterion_scale]")].at(-1).value;
  const row = document.getElementById("criterion").content.firstElementChild.cloneNode(true);
  row.querySelector("[name=criterion_scale]").value = scale;
  document.getElementById("criteria").append(row);
  row.querySelector("[name=criterion]").focus();
}

on("click", "[data-add]", addCriterion);
on("click", "[data-remove]", (button) => {
  button.closest("fieldset").remove();
  document.querySelector("[data-add]").focus();
});
