/** Checks the answers of the analyses against `bind`. Each function returns its disagreements as text. */

import { evaluateCondition } from "../../lib/dim/mod.ts";
import { unlessTooLarge } from "../../lib/base/mod.ts";
import { parseCondition } from "../../lib/formula/mod.ts";
import { BindingError, cost, InputError, largestSize, nearestSizes, solve, validSizes } from "../../mod.ts";

const show = JSON.stringify;

/** The bound inference, or undefined if `bind` refuses `point`. */
function tryBind(inference, point) {
  try {
    const bound = inference.tryBind(point);
    return bound.errors.length === 0 ? bound : undefined;
  } catch (error) {
    if (!(error instanceof BindingError)) throw error;
  }
}

/** Whether `point` meets all the `rules`; undefined if one is too long for the parser. */
const meetsRules = (rules, point) =>
  unlessTooLarge(() =>
    rules.every(({ formula }) => evaluateCondition(parseCondition(formula), (s) => point[s]))
  );
const isPositive = (point) => !Object.values(point).includes(0);
const isProven = (bound) => bound !== undefined && validSizes(bound).status === "some";

export function* checkValidSizes(inference, points) {
  const { status, rules, emptyExample } = validSizes(inference);
  for (const point of points) {
    const bound = tryBind(inference, point);
    if (status === "none" && bound && !(emptyExample && !isPositive(point))) {
      yield `valid: none, but ${show(point)} binds`;
    }
    if (status === "none" || !isPositive(point)) continue;
    const isAllowed = meetsRules(rules, point);
    if (bound && isAllowed === false) yield `valid: the rules refuse ${show(point)}, which binds`;
    if (status === "some" && isAllowed && !bound) yield `valid: the rules allow ${show(point)}`;
  }
}

export function* checkNearestSizes(inference, point) {
  const bound = tryBind(inference, point), near = nearestSizes(inference, point);
  if (near.valid !== (bound ? isProven(bound) || null : false)) yield `near: ${show(point)} is ${near.valid}`;
  for (const side of ["below", "above", "nearest"]) {
    if (near[side] && !tryBind(inference, near[side])) yield `near: ${show(near[side])} does not bind`;
  }
  if (bound && isPositive(point) && nearestSizes(inference, { H: point.H }).valid === false) {
    yield `near: H = ${point.H} is refused, but ${show(point)} binds`;
  }
}

/** Solves for the shape that `tensor` has at `point`. */
export function* checkSolution(inference, point, tensor) {
  const shape = tryBind(inference, point)?.of(tensor).toNumbers();
  if (!shape) return;
  if (!inference.of(tensor).dims && inference.errors.length === 0) return;
  const { status, rules, example, emptyExample } = solve(inference, { [tensor]: shape });
  if (emptyExample && !isPositive(point)) return;
  // A solution also constrains data-dependent symbols, to which `point` gives no value.
  const inputRules = rules.filter(({ symbols }) => symbols.every((symbol) => symbol in point));
  if (status === "none") yield `solve: no size gives [${shape}], but ${show(point)} does`;
  else if (isPositive(point) && meetsRules(inputRules, point) === false) {
    yield `solve: the rules refuse ${show(point)}`;
  }
  if (status === "some" && `${tryBind(inference, example)?.of(tensor).toNumbers()}` !== `${shape}`) {
    yield `solve: ${show(example)} does not give [${shape}]`;
  }
}

/** The largest of `amounts` at `point`; NaN if one depends on another symbol. */
const evaluateMaximum = (amounts, point = {}) =>
  Math.max(0, ...amounts.map((e) => e.substitute(point).value));
const getPeak = ({ peak }) => peak.map(({ bytes }) => bytes);

/** Whether a figure of each accuracy is consistent with the figure that the bound model has. */
const IS_CONSISTENT = {
  "exact": (figure, actual) => figure === actual,
  "worst-case": (figure, actual) => figure >= actual,
  "upper-bound": (figure, actual) => figure >= actual,
  "lower-bound": (figure, actual) => figure <= actual,
  "unknown": () => true,
};
const isTight = (accuracy) => accuracy === "exact" || accuracy === "worst-case";

export function* checkCost(inference, point) {
  const bound = tryBind(inference, point);
  if (!isProven(bound) || inference.errors.length > 0) return;
  const general = cost(inference), actual = cost(bound);
  const figures = [
    ["macs", "macs", ({ macs }) => [macs]],
    ["peak", "bytes", getPeak],
    ["largest", "bytes", ({ largest }) => largest.map(({ bytes }) => bytes)],
  ];
  for (const [name, kind, getAmounts] of figures) {
    const figure = evaluateMaximum(getAmounts(general), point),
      expected = evaluateMaximum(getAmounts(actual));
    if (Number.isNaN(figure + expected) || !isTight(actual.accuracy[kind])) continue;
    const accuracy = general.accuracy[kind];
    if (!IS_CONSISTENT[accuracy](figure, expected)) {
      yield `cost: ${name} is ${figure} (${accuracy}) at ${show(point)}, but ${expected} once bound`;
    }
  }
}

/** Finds the largest `H` within the peak that the model has at `point`. */
export function* checkLargestSize(inference, { H, ...others }) {
  const partial = tryBind(inference, others), bound = partial && tryBind(partial, { H });
  if (!isProven(bound)) return;
  const general = cost(partial), actual = cost(bound), budget = evaluateMaximum(getPeak(actual));
  if (Number.isNaN(budget) || !isTight(actual.accuracy.bytes)) return;
  let result;
  try {
    const limits = getPeak(general).map((bytes) => [bytes, budget]);
    result = largestSize(partial, "H", limits, { accuracy: general.accuracy.bytes });
  } catch (error) {
    // The peak depends on a dimension that has neither a formula nor an upper bound.
    if (error instanceof InputError && /has no formula/.test(error.message)) return;
    throw error;
  }
  const { status, size, unbounded } = result, where = `within ${budget} bytes at ${show(others)}`;
  if (status === "exact" && !unbounded && !(size >= H)) yield `largest: ${size} ${where}, but ${H} fits`;
  if (size === null) return;
  const largest = tryBind(partial, { H: size });
  if (!largest || evaluateMaximum(getPeak(cost(largest))) > budget) yield `largest: ${size} is not ${where}`;
}
