/** The functions of `keras.ops` that select or scatter elements. */

import {
  attributeKind,
  Dim,
  dtype,
  type InferenceContext,
  int,
  offsets,
  size,
} from "../../../lib/rule/mod.ts";
import { sizeList } from "../../common/builders/list_attributes.ts";
import { countNonZero } from "../../common/constant_folding/data_dependent.ts";
import { ONE, ZERO } from "../../common/nn/window.ts";
import { broadcast } from "../../common/shape/broadcast.ts";
import { computeStackShape } from "../../common/shape/concat.ts";
import { computeGatherShape } from "../../common/shape/gather.ts";
import { computeReducedShape } from "../../common/shape/reduce.ts";
import { type Bound, createUnknownSlice, slice, sliceInBounds } from "../../common/shape/slice.ts";
import { stridedSlice, type Subscripts } from "../../common/shape/strided_slice.ts";
import { TO_INDEX } from "../shared/dtypes.ts";
import {
  defineOperation,
  defineShapeOperation,
  OPTIONAL_AXIS,
  readFlattenedIfNoAxis,
  setOutputs,
} from "../shared/operations.ts";

type Subscript = NonNullable<Subscripts>[number];

/** An entry of a key: an integer, `{ start, stop, step }`, `null` for a new axis, `"..."`, or `{ input: INDEX }`. */
type KeyEntry = null | number | string | Readonly<Record<string, unknown>>;

/** An integer or a scalar input; null if it is omitted, and undefined if it is unknown. */
function readBound(c: InferenceContext, bound: unknown): Bound {
  if (bound === null || bound === undefined) return null;
  if (Number.isSafeInteger(bound)) return Dim.of(bound as number);
  const { input } = bound as { input?: number };
  return input === undefined ? c.fail("a slice bound must be an integer") : c.scalarDim(input);
}

/** Undefined for an entry that is a list or a tensor with axes. */
function readSubscript(c: InferenceContext, entry: KeyEntry): Subscript | undefined {
  if (entry === null || entry === "...") return { kind: entry ? "ellipsis" : "newAxis" };
  if (Array.isArray(entry)) return undefined;
  if (typeof entry === "object" && !("input" in entry)) {
    const [from, to, stride] = [entry.start, entry.stop, entry.step].map((bound) => readBound(c, bound));
    return { kind: "range", from, to, stride: stride === null ? ONE : stride };
  }
  const tensor = typeof entry === "object" ? c.info(entry.input as number) : undefined;
  if (tensor && (tensor.shape.rank !== 0 || tensor.dtype === "bool")) return undefined;
  return { kind: "index", index: readBound(c, entry) ?? undefined };
}

const subscripts = attributeKind<readonly KeyEntry[], KeyEntry | readonly KeyEntry[]>(
  "a subscript",
  (given) => [given].flat() as KeyEntry[],
);

/** NumPy's basic indexing. */
export const GetItem = defineOperation({
  name: "GetItem",
  attrs: { key: subscripts([null]) },
  infer(c, { key }) {
    const entries = key.map((entry) => readSubscript(c, entry));
    stridedSlice(c, entries.includes(undefined) ? undefined : entries as Subscripts);
  },
  example: { inputs: { x: ["N", "T", "C"] }, attrs: { key: [{}, { start: 1, step: 2 }] } },
});

/** A length of -1 takes the rest of its axis. */
export const Slice = defineOperation({
  name: "Slice",
  attrs: { shape: offsets() },
  infer(c, { shape }) {
    const input = c.withRank(c.input(0), shape.length),
      starts = c.inputs.length === 2 ? c.dims(1) : undefined;
    const slices = input.dims.map((length, axis) => {
      const start = starts?.[axis], isRest = shape[axis]!.value === -1;
      if (start) return sliceInBounds(c, length, start, isRest ? length.sub(start) : shape[axis]!, axis);
      if (isRest) return createUnknownSlice(c, length);
      return { length: sliceInBounds(c, length, ZERO, shape[axis]!, axis).length };
    });
    slice(c, input, slices);
  },
});

export const Take = defineOperation({
  name: "Take",
  attrs: OPTIONAL_AXIS,
  infer(c, { axis }) {
    const data = readFlattenedIfNoAxis(c, axis);
    c.setOutput(0, computeGatherShape(c, data, { axis: axis ?? 0, range: "signed" }));
  },
  example: { inputs: { x: ["N", "T", "C"], indices: { shape: ["K"], dtype: "int32" } }, attrs: { axis: 1 } },
});

/** The input and the indices broadcast on the other axes. */
export const TakeAlongAxis = defineOperation({
  name: "TakeAlongAxis",
  attrs: OPTIONAL_AXIS,
  infer(c, { axis }) {
    const indices = c.input(1);
    c.setOutput(0, axis === undefined ? indices : broadcast(c, c.replaceDim(c.input(0), axis, 1), indices));
  },
});

export const SearchSorted = defineShapeOperation({ name: "SearchSorted" }, (c) => c.input(1), TO_INDEX);

export const Scatter = defineOperation({
  name: "Scatter",
  attrs: { shape: sizeList() },
  infer: (c, { shape }) => c.setOutput(0, shape, c.dtype(1) ?? null),
});

export const UnravelIndex = defineOperation({
  name: "UnravelIndex",
  attrs: { shape: sizeList() },
  outputs: ({ shape }) => shape.length,
  infer: (c) => c.outputs.forEach((_, index) => c.setOutput(index, c.input(0))),
});

/** One vector of indices for each axis. */
export const Nonzero = defineOperation({
  name: "Nonzero",
  infer: (c) => setOutputs(c, new Array(c.outputs.length).fill(c.vector(countNonZero(c, 0))), "int32"),
});

const ONE_HOT = { num_classes: size(), axis: int(-1), dtype: dtype("float32") };

export const OneHot = defineOperation({
  name: "OneHot",
  attrs: ONE_HOT,
  infer: (c, attrs) =>
    c.setOutput(0, computeStackShape(c, c.input(0), attrs.num_classes, attrs.axis), attrs.dtype),
  example: { inputs: { x: { shape: ["N", "T"], dtype: "int32" } }, attrs: { num_classes: "V" } },
});

/** The one-hot encoding, reduced over axis 1, or over axis 0 for a vector. */
export const MultiHot = defineOperation({
  name: "MultiHot",
  attrs: ONE_HOT,
  infer(c, attrs) {
    const encoded = computeStackShape(c, c.input(0), attrs.num_classes, attrs.axis);
    c.setOutput(0, computeReducedShape(c, encoded, [c.input(0).rank === 1 ? 0 : 1], false), attrs.dtype);
  },
});
