/** Splitting a tensor into parts along an axis. */

import {
  type Dim,
  type DimLocation,
  eq,
  ge,
  type InferenceContext,
  or,
  Shape,
  sumDims,
} from "../../../lib/rule/mod.ts";
import { type PartialDims, requireLength, selectElements } from "../constant_folding/data_movement.ts";
import type { IndexMap } from "../constant_folding/indexing.ts";
import { requireAtLeast } from "./constraints.ts";

/** The sizes of `count` equal parts. `location` names the axis in an error. */
export function splitEvenly(c: InferenceContext, size: Dim, count: number, location?: DimLocation): Dim[] {
  return new Array(count).fill(
    c.divide(size, count, `the axis must split into ${count} equal parts`, location),
  );
}

/** The sizes of parts that must sum to `size`. One that is unknown is the remainder, as -1 does if `mayInfer`. */
function resolveSplitSizes(
  c: InferenceContext,
  size: Dim,
  parts: PartialDims,
  mayInfer: boolean,
  location: DimLocation,
): Dim[] {
  const inferredCount = mayInfer ? parts.filter((part) => part?.value === -1).length : 0;
  if (inferredCount > 1) c.fail(`at most one part may be -1, got ${inferredCount}`);
  const known = parts.map((part, i) => {
    if (!part || mayInfer && part.value === -1) return undefined;
    requireAtLeast(c, part, mayInfer && inferredCount === 0 ? -1 : 0, `part ${i} cannot be negative`);
    return mayInfer && !c.proves(ge(part, 0)) ? undefined : part;
  });
  const sum = sumDims(known.filter((part) => part !== undefined));
  const missing = known.filter((part) => !part).length;
  if (missing === 0) {
    const isExact = eq(size, sum), kind = sum.isConstant ? "constant parts" : "parts";
    if (isExact !== true) {
      const reason = `the ${kind} [${parts.join(", ")}] must fill the axis`;
      c.require(isExact, reason, { ...location, actual: sum, expected: size });
    }
    return known as Dim[];
  }
  const remainder = c.subtract(size, sum, "the parts must fit in the axis", location);
  const given = missing === 1 && parts[known.indexOf(undefined)];
  if (given) {
    const mismatch = { ...location, actual: sum.add(given), expected: size };
    c.require(or(eq(given, -1), eq(given, remainder)), "the parts must fill the axis", mismatch);
  }
  const unknown = { name: "split", reason: "it is read from a tensor's values", max: remainder };
  return known.map((part) => part ?? (missing === 1 ? remainder : c.freshDim(unknown)));
}

/** Equal parts, parts of the given sizes, or a function that computes the sizes from the dimension of the axis. */
type Parts = "equal" | PartialDims | ((size: Dim, count: number, location: DimLocation) => readonly Dim[]);

/** Sets each output to one of the `parts` of `input`. With `mayInfer`, a given size of -1 takes the remainder. */
export function split(
  c: InferenceContext,
  input: number,
  axis: number | undefined,
  parts: Parts,
  mayInfer = false,
): void {
  const shape = c.withRankAtLeast(c.input(input), 1), count = c.outputs.length;
  if (!shape.dims || axis === undefined) {
    for (let i = 0; i < count; i++) c.setOutput(i, c.unknownShapeOfRank(shape.rank), c.dtype(input) ?? null);
    return;
  }
  const along = c.axis(axis, shape.dims),
    size = shape.dims[along]!,
    location = { operand: input, axis: along };
  let start = 0;
  const sizes = parts === "equal"
    ? splitEvenly(c, size, count, location)
    : typeof parts === "function"
    ? parts(size, count, location)
    : resolveSplitSizes(c, size, parts, mayInfer, location);
  requireLength(c, sizes, count, "the list of parts").forEach((part, i) => {
    const from: IndexMap = (index) => index.with(along, index[along]! + start);
    selectElements(c, i, input, c.replaceDim(shape, along, part), from);
    start += part.value ?? NaN;
  });
}

/** Sets `output` to the slice of input 0 at `index` on `axis`, without that axis. `index` is NaN if it is unknown. */
export function selectSlice(c: InferenceContext, output: number, axis: number, index: number): void {
  const { dims } = c.input(0), along = dims ? c.axis(axis, dims) : 0;
  selectElements(c, output, 0, new Shape(dims?.toSpliced(along, 1)), (at) => at.toSpliced(along, 0, index));
}

/** The part sizes in input `i`, or an unknown one for each output. */
export const readSplitSizes = (c: InferenceContext, i: number): PartialDims =>
  c.dims(i) ?? c.outputs.map(() => undefined);
