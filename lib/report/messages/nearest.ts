/** `nearestSizes`, and its result as text. */

import {
  findNearest,
  findViolatedConstraints,
  type Nearest,
  type NearestSizes,
} from "../../analysis/sizes/nearest.ts";
import { checkRecord, checkResult, InputError, quote } from "../../base/mod.ts";
import type { Bindings } from "../../dim/mod.ts";
import { checkInference, describeBindings, type Inference } from "../../infer/mod.ts";
import { DEFAULT_WORK } from "../../solver/mod.ts";
import { toConstraintReports } from "./constraint_text.ts";
import { formatConstraints, formatSymbolList, formatUnchecked, indent } from "./fragments.ts";

/**
 * The nearest valid sizes below and above: `nearestSizes(inference, { H: 500 }).above` is `{ H: 512 }`.
 * @param inference The result of `infer`.
 * @param sizes The requested value of each symbol.
 */
export function nearestSizes(inference: Inference, sizes: Bindings): NearestSizes {
  checkInference("nearestSizes", inference);
  checkRecord("nearestSizes", "sizes", sizes, "{ H: 500 }");
  const bound = Object.keys(sizes).find((symbol) => Object.hasOwn(inference.bindings, symbol));
  if (bound) {
    const context = `Cannot look for sizes of ${bound}`;
    throw new InputError(`it is bound to ${inference.bindings[bound]}`, { code: "invalid-binding", context });
  }
  const near = findNearest(inference, sizes, DEFAULT_WORK);
  return { ...near, broken: toConstraintReports(findViolatedConstraints(inference, near)) };
}

/** The sizes in a point that were not asked about. */
function describeOthers(point: Bindings, asked: Bindings): string {
  const others = Object.keys(point).filter((symbol) => !Object.hasOwn(asked, symbol));
  return others.length > 0 ? ` (with ${describeBindings(point, others)})` : "";
}

/** The outcome as one sentence. */
export function describeNearest(
  { asked, valid, below, above, nearest, complete, unchecked }: Nearest,
): string {
  if (valid) return `${describeBindings(asked)} works${describeOthers(nearest!, asked)}.`;
  if (nearest && Object.keys(asked).every((symbol) => nearest[symbol] === asked[symbol])) {
    return `No checked node refuses it${describeOthers(nearest, asked)}.`;
  }
  const points = below || above ? [[below, " below"], [above, " above"]] as const : [[nearest, ""]] as const;
  const changed = Object.keys(asked).filter((s) => points.some(([point]) => point && point[s] !== asked[s]));
  const found = points.flatMap(([point, side]) =>
    point ? describeBindings(point, changed) + side + describeOthers(point, asked) : []
  );
  if (found.length === 0) {
    return complete
      ? `No size of ${formatSymbolList(Object.keys(asked), "or")} works with these inputs.`
      : "The search for valid sizes reached its limit.";
  }
  if (unchecked.length > 0) return `Nearest sizes that no checked node refuses: ${found.join("; ")}.`;
  if (!complete) {
    return `These work, though the search for nearer sizes reached its limit: ${found.join("; ")}.`;
  }
  const none = points.find(([point]) => !point);
  return `Nearest valid sizes: ${found.join("; ")}${none ? `; none${none[1]}` : ""}.`;
}

/**
 * What `nearestSizes` found, as lines of text.
 * @param near The result of `nearestSizes`.
 */
export function formatNearestSizes(near: NearestSizes): string {
  checkResult("formatNearestSizes", "near", near, "asked", "nearestSizes");
  const { asked, valid, broken, unchecked } = near, sizes = describeBindings(asked);
  if (valid) return describeNearest(near);
  return [
    valid === null
      ? `Whether ${sizes} works is unknown.`
      : `${sizes} does not work.${broken.length > 0 ? " The model needs:" : ""}`,
    ...formatConstraints(broken).map(indent),
    describeNearest(near),
    ...formatUnchecked(unchecked),
  ].join("\n");
}

/** The valid sizes nearest to the `given` inputs, in the symbols of the `original` model. Empty if they are valid. */
export function describeNearestInputs(given: Inference, original: Inference): string[] {
  const requested = new Map<string, number>(), shapes = new Set<string>();
  for (const { name } of original.errors.length > 0 ? [] : original.graph.inputs) {
    const shape = original.of(name);
    for (const [axis, { name: symbol }] of shape.dims?.entries() ?? []) {
      const size = given.of(name).at(axis)?.value;
      if (symbol === undefined || size === undefined || requested.get(symbol) === size) continue;
      if (requested.has(symbol)) {
        return [`The file calls axes ${symbol} that were given both ${requested.get(symbol)} and ${size}.`];
      }
      requested.set(symbol, size);
      shapes.add(`${quote(name)} is ${shape}`);
    }
  }
  const nearest = nearestSizes(original, Object.fromEntries(requested));
  return requested.size === 0 || nearest.valid !== false
    ? []
    : [`In the file, ${[...shapes].join(", ")}.\n${formatNearestSizes(nearest)}`];
}
