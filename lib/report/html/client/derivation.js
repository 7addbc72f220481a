/** Shows how a dimension is derived, from the steps that `derivations.ts` stores. */

import { fields, showNumericValues } from "./form.js";
import { addActivationListener, createElement, data, getElement } from "./page_data.js";

const dialog = getElement("derivation"), { steps, formulas, note } = data.derivations;
const NOT_TRACED =
  "This model is too large for the page to hold every derivation. The explain command shows this one.";
/** In pixels, between the dialog and its dimension. */
const MARGIN = 12;
let activeDim;

const listDims = (shape) => [...shape.querySelectorAll(".dim")];

/** Makes the dimensions under `root` buttons. A shape is one tab stop, and the arrow keys move within it. */
export function enableDims(root) {
  for (const shape of root.querySelectorAll("[data-trace] .shape")) {
    listDims(shape).forEach((dim, axis) => {
      dim.setAttribute("role", "button");
      dim.setAttribute("aria-haspopup", "dialog");
      dim.tabIndex = axis === 0 ? 0 : -1;
    });
  }
}

/** The indices of the step `last` and of all that it depends on, in dependency order. */
function collectSteps(last, indices = new Set()) {
  if (indices.has(last)) return indices;
  for (const operand of steps[last][2]) collectSteps(operand, indices);
  return indices.add(last);
}

function createStepRow(index, position, indices) {
  const [formula, origin, operands] = steps[index], [html, instruction] = formulas[formula];
  const [number, size, value] = [createElement("td", position + 1), createElement("td"), createElement("td")];
  size.innerHTML = html;
  if (fields.length > 0 && instruction !== null) {
    value.className = "live";
    value.dataset.instruction = instruction;
  }
  const followsOn = operands.every((operand) => operand === indices[position - 1]);
  const from = followsOn
    ? ""
    : `, from step ${operands.map((operand) => indices.indexOf(operand) + 1).join(" and ")}`;
  return createElement("tr", number, size, value, createElement("td", origin + from));
}

function showDerivation(dim) {
  const { name, trace } = dim.closest("[data-trace]").dataset,
    axis = listDims(dim.parentElement).indexOf(dim);
  const last = JSON.parse(trace)[axis], indices = last === undefined ? [] : [...collectSteps(last)];
  dialog.querySelector("h2").replaceChildren(`Axis ${axis} of `, createElement("code", name));
  dialog.querySelector("tbody").replaceChildren(...indices.map(createStepRow));
  dialog.querySelector("p").textContent = last === undefined ? NOT_TRACED : note;
  showNumericValues(dialog);
  activeDim?.classList.remove("active");
  (activeDim = dim).classList.add("active");
  dialog.show();
  dialog.querySelector("button").focus();
  // The dialog must not cover the dimension.
  const overlap = dim.getBoundingClientRect().bottom + MARGIN - dialog.getBoundingClientRect().top;
  if (overlap > 0) scrollBy(0, overlap);
}

function closeDerivation() {
  dialog.close();
  activeDim.classList.remove("active");
  activeDim.focus({ preventScroll: true });
}

addActivationListener(".dim[role=button]", showDerivation);
addActivationListener("#derivation button", closeDerivation);
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && dialog.open) return closeDerivation();
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step || event.altKey || event.metaKey || !event.target.matches(".dim")) return;
  event.preventDefault();
  const dims = listDims(event.target.parentElement);
  dims[dims.indexOf(event.target) + step]?.focus();
});
enableDims(document);
