/** Validates the input fields, and shows numeric shapes only for values at which the formulas hold. */

import { createEvaluator } from "./evaluator.js";
import { createElement, data, getElement } from "./page_data.js";

const MAX_SEARCH_STEPS = 5000;

export const fields = [...document.querySelectorAll("#sizes input")];
const verdict = getElement("verdict");
/** The evaluator at the fields' values; undefined while the formulas do not apply to them. */
let currentEvaluator;

const findViolations = (checks, evaluate) => checks.filter((check) => evaluate(check.instruction) === false);
const formatChecks = (checks) => checks.map(({ html }) => html).join("; ");

/** The nearest valid value of `field` in the direction of `step`, with the other `values` fixed. */
function findNearestValue(values, field, step) {
  const constraints = data.constraints.filter((constraint) => constraint.fields.includes(field));
  const min = data.ranges[field][0], max = data.ranges[field][1] ?? Infinity;
  let value = values[field] + step;
  if (step > 0n && value < min) value = BigInt(min);
  if (step < 0n && value > max) value = BigInt(max);
  for (let i = 0; i < MAX_SEARCH_STEPS && value >= min && value <= max; i++, value += step) {
    const evaluate = createEvaluator(data.instructions, values.with(field, value));
    if (findViolations(constraints, evaluate).length === 0) return value;
  }
}

function createSuggestionButton(field, value) {
  const button = createElement("button", `${fields[field].getAttribute("aria-label")} = ${value}`);
  button.type = "button";
  button.onclick = () => {
    fields[field].value = value;
    fields[field].focus();
    updatePage();
  };
  return button;
}

function showVerdict(state, html, invalidFields = []) {
  verdict.className = state;
  verdict.innerHTML = html;
  fields.forEach((input, field) => input.setAttribute("aria-invalid", invalidFields.includes(field)));
}

function showViolations(violations, values) {
  const invalidFields = [...new Set(violations.flatMap((constraint) => constraint.fields))];
  const buttons = invalidFields.flatMap((field) =>
    [-1n, 1n].flatMap((step) => findNearestValue(values, field, step) ?? [])
      .map((value) => createSuggestionButton(field, value))
  );
  const suffix = buttons.length > 0 ? ". Nearest: " : ".";
  showVerdict("invalid", `Not valid. The model needs: ${formatChecks(violations)}${suffix}`, invalidFields);
  verdict.append(...buttons);
}

/** Shows the verdict on the fields' values, and returns their evaluator if the formulas apply to them. */
function validateFields() {
  const values = fields.map(({ valueAsNumber: n }) => Number.isSafeInteger(n) && n >= 0 ? BigInt(n) : null);
  const malformed = values.flatMap((value, field) => value === null ? [field] : []);
  if (malformed.length > 0) {
    return void showVerdict("invalid", "A size is a whole number, 0 or more.", malformed);
  }
  const evaluate = createEvaluator(data.instructions, values);
  const violations = findViolations(data.constraints, evaluate);
  const unmet = findViolations(data.assumptions, evaluate);
  // Constraints depend on the assumptions, so they apply only if each unmet assumption is a constraint too.
  const isConstraint = ({ instruction }) => violations.some((other) => other.instruction === instruction);
  if (violations.length > 0 && unmet.every(isConstraint)) return void showViolations(violations, values);
  if (unmet.length > 0) {
    return void showVerdict("open", `The formulas cover only sizes where ${formatChecks(unmet)}.`);
  }
  const outcome = data.isComplete ? "are valid" : "meet every constraint that can be checked here";
  showVerdict("valid", `These sizes ${outcome}.`);
  return evaluate;
}

/** Fills each `.live` element under `root` with its shape or its dimension at the fields' values. */
export function showNumericValues(root) {
  const evaluateDim = (index) => currentEvaluator(index) ?? "?";
  function formatValue({ shape, instruction }) {
    if (instruction !== undefined) return evaluateDim(Number(instruction));
    return data.shapes[shape] ? `[${data.shapes[shape].map(evaluateDim).join(", ")}]` : "?";
  }
  for (const element of root.querySelectorAll(".live")) {
    element.textContent = currentEvaluator ? formatValue(element.dataset) : "–";
  }
}

function updatePage() {
  currentEvaluator = validateFields();
  showNumericValues(document);
}

if (fields.length > 0) {
  getElement("sizes").oninput = updatePage;
  // The diagram sticks below the form, whose height depends on its fields and its verdict.
  new ResizeObserver(([{ target }]) => {
    document.documentElement.style.setProperty("--form-height", `${target.offsetHeight}px`);
  }).observe(getElement("sizes"));
  getElement("sizes").onsubmit = (event) => event.preventDefault();
  updatePage();
}
