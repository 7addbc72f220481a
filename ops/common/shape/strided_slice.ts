/** NumPy's basic indexing, and its encoding as three vectors and five masks in TensorFlow and OpenVINO. */

import { Dim, type InferenceContext, MAX_FOLDED, Shape } from "../../../lib/rule/mod.ts";
import { requireIndexRange } from "./gather.ts";
import { type AxisSlice, type Bound, slice, sliceAxis, wrapIndex } from "./slice.ts";
import { requireAtLeast } from "./constraints.ts";

/** One entry of a subscript. An `index` removes its axis. `startsInside` is as for `sliceAxis`. */
type Subscript =
  | { kind: "ellipsis" | "newAxis" }
  | { kind: "index"; index: Dim | undefined }
  | { kind: "range"; from: Bound; to: Bound; stride: Dim | undefined; startsInside?: boolean };

/** Undefined if the number of entries is unknown. */
export type Subscripts = readonly Subscript[] | undefined;

type MaskName = `${"begin" | "end" | "ellipsis" | "new_axis" | "shrink_axis"}_mask`;

/** `begin`, `end` and `strides` are input indices. Input `strides` may be absent. */
interface Encoding extends Readonly<Record<"begin" | "end" | "strides", number>> {
  readonly isSet: (mask: MaskName, i: number) => boolean;
  readonly startsInside?: boolean;
  /** A shrunk axis must have a positive stride, and ignores `begin_mask`. */
  readonly strictShrink?: boolean;
}

/** Decodes the inputs and masks of `encoding`. */
export function readSubscripts(c: InferenceContext, encoding: Encoding): Subscripts {
  const { begin, end, strides, isSet, startsInside, strictShrink } = encoding;
  const hasStrides = c.hasInput(strides), reason = "begin, end and strides must have the same length";
  let vector = c.merge(c.withRank(c.input(begin), 1), c.input(end), reason, { operand: "end" });
  if (hasStrides) vector = c.merge(vector, c.input(strides), reason, { operand: "strides" });
  const length = c.dim(vector, 0).value;
  if (length === undefined || length > MAX_FOLDED) return undefined;
  const begins = c.dims(begin), ends = c.dims(end), steps = hasStrides ? c.dims(strides) : undefined;
  return Array.from({ length }, (_, i): Subscript => {
    if (isSet("ellipsis_mask", i)) return { kind: "ellipsis" };
    if (isSet("new_axis_mask", i)) return { kind: "newAxis" };
    const from = isSet("begin_mask", i) ? null : begins?.[i], to = isSet("end_mask", i) ? null : ends?.[i];
    const stride = hasStrides ? steps?.[i] : Dim.of(1);
    if (!isSet("shrink_axis_mask", i)) return { kind: "range", from, to, stride, startsInside };
    if (stride && strictShrink) requireAtLeast(c, stride, 1, `shrunk entry ${i} must have a positive stride`);
    return { kind: "index", index: from === null && !strictShrink ? Dim.of(0) : begins?.[i] };
  });
}

function sliceAtIndex(c: InferenceContext, size: Dim, index: Dim | undefined): AxisSlice {
  if (index) {
    requireIndexRange(c, { min: index, max: index }, size, "signed", { operand: "begin" });
  }
  return { start: index && wrapIndex(c, index, size), length: Dim.of(1) };
}

/** The slice of each axis of the data, and the shape after axes are removed and inserted. */
type Plan = { readonly slices: readonly (AxisSlice | undefined)[]; readonly shape: Shape };

/** Applies `subscripts` to a tensor of shape `data`; undefined if the rank of the result is unknown. */
export function planStridedSlice(c: InferenceContext, data: Shape, subscripts: Subscripts): Plan | undefined {
  if (!subscripts) return undefined;
  const count = (kind: Subscript["kind"]): number => subscripts.filter((entry) => entry.kind === kind).length;
  if (count("ellipsis") > 1) c.fail(`a slice may have only one ellipsis, got ${count("ellipsis")}`);
  const indexedRank = count("index") + count("range"), { rank } = c.withRankAtLeast(data, indexedRank);
  if (rank === undefined) return undefined;
  const slices: (AxisSlice | undefined)[] = [];
  const parts = subscripts.map((entry) => {
    const axis = slices.length;
    switch (entry.kind) {
      case "newAxis":
        return [1];
      case "ellipsis":
        slices.length += rank - indexedRank;
        return c.subshape(data, axis, slices.length);
      case "index":
        slices.push(sliceAtIndex(c, c.dim(data, axis), entry.index));
        return [];
      case "range":
        slices.push(sliceAxis(c, c.dim(data, axis), entry.from, entry.to, entry.stride, entry.startsInside));
        return [slices[axis]!.length];
    }
  });
  return { slices, shape: c.concatenate(...parts, c.subshape(data, slices.length)) };
}

/** Sets output 0 to input 0 indexed by `subscripts`. */
export function stridedSlice(c: InferenceContext, subscripts: Subscripts): void {
  const plan = planStridedSlice(c, c.input(0), subscripts);
  if (!plan) return c.setOutput(0, Shape.UNKNOWN);
  slice(c, c.input(0), plan.slices);
  if (c.outputs[0]) c.setInfo(0, c.outputs[0].reshaped(plan.shape));
}
