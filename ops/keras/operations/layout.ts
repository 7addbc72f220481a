/** The functions of `keras.ops` that reshape, join, split or repeat tensors. */

import {
  attributeKind,
  type Dim,
  type DimLike,
  type InferenceContext,
  int,
  ints,
  type NoAttributes,
  offset,
  offsets,
  oneOf,
  type Op,
  optional,
  Shape,
  string,
  sumDims,
} from "../../../lib/rule/mod.ts";
import { axisList, oneOrMore, sizeList } from "../../common/builders/list_attributes.ts";
import { renameOp } from "../../common/builders/standard_rules.ts";
import { ZERO } from "../../common/nn/window.ts";
import { broadcastTo } from "../../common/shape/broadcast.ts";
import { computeStackShape, concatShapes } from "../../common/shape/concat.ts";
import { expectDim, requireDimAtLeast } from "../../common/shape/input_axes.ts";
import {
  computeRotatedShape,
  moveAxes,
  readStackOperands,
  setMeshgrid,
  type StackKind,
  swapAxes,
  tileFromEnd,
} from "../../common/shape/numpy.ts";
import { mergeInputs } from "../../common/shape/operands.ts";
import { pad } from "../../common/shape/pad.ts";
import { computeReducedShape } from "../../common/shape/reduce.ts";
import { rearrange } from "../../common/shape/rearrange.ts";
import { PLAIN_ZEROS, setReshaped } from "../../common/shape/reshape.ts";
import { split, splitEvenly } from "../../common/shape/split.ts";
import { changeRank, squeezeAll } from "../../common/shape/squeeze.ts";
import { createReversedAxes, transpose } from "../../common/shape/transpose.ts";
import { wrapIndex } from "../../common/shape/slice.ts";
import { expandPairs, inputIndex, pairList } from "../shared/attributes.ts";
import {
  defineOperation,
  defineShapeOperation,
  OPTIONAL_AXIS,
  readFlattenedIfNoAxis,
} from "../shared/operations.ts";

const SEQUENCE = { x: ["N", "T", "C"] };

export const Reshape = defineOperation({
  name: "Reshape",
  attrs: { newshape: oneOrMore(offset())() },
  infer: (c, { newshape }) => setReshaped(c, newshape, PLAIN_ZEROS),
  example: { inputs: SEQUENCE, attrs: { newshape: [-1, "C"] } },
});

export const Ravel = defineShapeOperation({ name: "Ravel" }, (c) => [c.numElements(c.input(0))]);

export const ExpandDims = defineOperation({
  name: "ExpandDims",
  attrs: { axis: axisList() },
  infer: (c, { axis }) => changeRank(c, "unsqueeze", axis),
});

export const Squeeze = defineOperation({
  name: "Squeeze",
  attrs: { axis: optional(axisList()) },
  infer: (c, { axis }) => axis ? changeRank(c, "squeeze", axis) : squeezeAll(c),
});

export const Transpose = defineOperation({
  name: "Transpose",
  attrs: { axes: optional(ints()) },
  infer: (c, { axes }) => transpose(c, axes ?? createReversedAxes(c.input(0))),
  example: { inputs: SEQUENCE, attrs: { axes: [0, 2, 1] } },
});

export const Swapaxes = defineOperation({
  name: "Swapaxes",
  attrs: { axis1: int(), axis2: int() },
  infer: (c, { axis1, axis2 }) => swapAxes(c, axis1, axis2),
});

export const Rot90 = defineShapeOperation(
  { name: "Rot90", attrs: { k: int(1), axes: ints([0, 1]) } },
  (c, { k, axes }) => computeRotatedShape(c, k, axes),
);

export const Moveaxis = defineOperation({
  name: "Moveaxis",
  attrs: { source: axisList(), destination: axisList() },
  infer: (c, { source, destination }) => moveAxes(c, source, destination),
  example: { inputs: SEQUENCE, attrs: { source: 1, destination: 2 } },
});

export const BroadcastTo = defineShapeOperation(
  { name: "BroadcastTo", attrs: { shape: sizeList() } },
  (c, { shape }) => broadcastTo(c, c.input(0), new Shape(shape)),
);

export const Tile = defineOperation({
  name: "Tile",
  attrs: { repeats: sizeList() },
  infer: (c, { repeats }) => tileFromEnd(c, repeats),
  example: { inputs: SEQUENCE, attrs: { repeats: ["r", 1] } },
});

/** `repeats` is one count, one for each element, or a tensor. */
export const Repeat = defineOperation({
  name: "Repeat",
  attrs: {
    ...OPTIONAL_AXIS,
    repeats: attributeKind<readonly Dim[] | null, DimLike | readonly DimLike[] | { readonly input: number }>(
      "a count, a list of counts or { input: INDEX }",
      (given, declare) =>
        inputIndex().read(given, declare) === undefined ? sizeList().read(given, declare) : null,
    )(),
  },
  infer(c, attrs) {
    const input = readFlattenedIfNoAxis(c, attrs.axis), { axis = 0 } = attrs, length = c.dim(input, axis);
    const counts = attrs.repeats ?? c.dims(1);
    if (!counts || counts.includes(undefined)) {
      return c.setOutput(0, c.replaceDim(input, axis, c.unknownDim("it depends on the repeat counts")));
    }
    const reason = "there must be one repeat count for each element";
    if (counts.length !== 1) c.withValue(length, counts.length, reason, { operand: 0, axis: attrs.axis });
    const total = counts.length === 1 ? length.mul(counts[0]!) : sumDims(counts as Dim[]);
    c.setOutput(0, c.replaceDim(input, axis, total));
  },
  example: { inputs: SEQUENCE, attrs: { repeats: "r", axis: 1 } },
});

export const Pad = defineOperation({
  name: "Pad",
  attrs: { pad_width: pairList(), mode: oneOf("constant", "reflect", "symmetric", "edge", "wrap") },
  infer(c, { pad_width, mode }) {
    const { rank } = c.input(0);
    if (rank === undefined) return c.setOutput(0, Shape.UNKNOWN);
    const isOnePair = pad_width.length === 2 && pad_width.every((pair) => pair.length === 1);
    const pairs = expandPairs(c, isOnePair ? [pad_width.flat()] : pad_width, rank, "pad_width");
    pad(c, { before: pairs.map(([before]) => before), after: pairs.map(([, after]) => after) }, mode);
  },
  example: { inputs: SEQUENCE, attrs: { pad_width: [[0, 0], ["a", "b"], [0, 0]] } },
});

/** Without `axis`, the inputs are flattened. */
export const Concatenate = defineShapeOperation(
  {
    name: "Concatenate",
    attrs: OPTIONAL_AXIS,
    example: { inputs: { a: ["N", "A"], b: ["N", "B"] }, attrs: { axis: 1 } },
  },
  (c, { axis }) => concatShapes(c, c.inputs.map((_, i) => readFlattenedIfNoAxis(c, axis, i)), axis ?? 0),
);
export const Append = renameOp("Append", Concatenate);

export const Stack = defineShapeOperation(
  { name: "Stack", attrs: { axis: int(0) } },
  (c, { axis }) => computeStackShape(c, mergeInputs(c), c.inputs.length, axis),
);

const defineStacking = (name: string, kind: StackKind): Op<NoAttributes> =>
  defineShapeOperation({ name }, (c) => concatShapes(c, ...readStackOperands(c, kind)));

export const Vstack = defineStacking("Vstack", "vstack");
export const Hstack = defineStacking("Hstack", "hstack");
export const Dstack = defineStacking("Dstack", "dstack");
export const ColumnStack = defineStacking("ColumnStack", "column_stack");

/** A number of equal parts, or the indices at which to split. */
const sections = attributeKind<number | readonly Dim[], number | readonly DimLike[]>(
  "a number of parts, or a list of indices",
  (given, declare) =>
    Number.isInteger(given) && given as number > 0 ? given as number : offsets().read(given, declare),
);
const SPLIT = { indices_or_sections: sections(), axis: int(0) };

function defineSplit(name: string, fixedAxis?: number, allowsUneven = false): Op<typeof SPLIT> {
  return defineOperation({
    name,
    attrs: SPLIT,
    outputs: ({ indices_or_sections: parts }) => typeof parts === "number" ? parts : parts.length + 1,
    infer(c, { indices_or_sections: parts, axis }) {
      const splitAxis = fixedAxis === 1 && c.input(0).rank === 1 ? 0 : fixedAxis ?? axis;
      split(c, 0, splitAxis, (length, partCount, location) => {
        if (typeof parts !== "number") return computePartLengths(c, length, parts, splitAxis);
        if (!allowsUneven) return splitEvenly(c, length, partCount, location);
        return Array.from({ length: partCount }, (_, index) => length.sub(index).ceilDiv(partCount));
      });
    },
    example: { inputs: SEQUENCE, attrs: { indices_or_sections: 2, axis: -1 } },
  });
}

/** The differences of `indices`, which must lie inside the axis. A negative index counts from its end. */
function computePartLengths(c: InferenceContext, length: Dim, indices: readonly Dim[], axis: number): Dim[] {
  const bounds = [ZERO, ...indices.map((index) => wrapIndex(c, index, length)), length];
  return bounds.slice(1).map((end, i) =>
    c.subtract(end, bounds[i]!, `the split indices must increase and lie inside axis ${axis} of input 0`)
  );
}

export const Split = defineSplit("Split");
export const ArraySplit = defineSplit("ArraySplit", undefined, true);
export const Vsplit = defineSplit("Vsplit", 0);
export const Hsplit = defineSplit("Hsplit", 1);
export const Dsplit = defineSplit("Dsplit", 2);

export const Unstack = defineOperation({
  name: "Unstack",
  attrs: { num: optional(int()), axis: int(0) },
  outputs: ({ num = 1 }) => num,
  infer(c, { num, axis }) {
    // Without `num`, a file does not show the outputs after the last one that is used.
    const reason = "the axis must have one element for each output";
    if (num === undefined) requireDimAtLeast(c, 0, axis, c.outputs.length, reason);
    else expectDim(c, 0, axis, num, reason);
    const shape = computeReducedShape(c, c.input(0), [axis], false);
    c.outputs.forEach((_, index) => c.setOutput(index, shape));
    const values = c.input(0).rank === 1 ? c.values(0) : undefined;
    if (values) c.outputs.forEach((_, index) => c.setValues(index, () => [values[index]]));
  },
});

export const Meshgrid = defineOperation({
  name: "Meshgrid",
  attrs: { indexing: oneOf("xy", "ij") },
  infer: (c, { indexing }) => setMeshgrid(c, indexing),
});

const axisLengths = attributeKind<ReadonlyMap<string, Dim>, Readonly<Record<string, DimLike>>>(
  "a length for each axis name",
  (given, declare) => {
    const names = Object.keys(given as object),
      lengths = sizeList().read(Object.values(given as object), declare);
    return lengths && new Map(names.map((name, index) => [name, lengths[index]!]));
  },
);

export const Rearrange = defineOperation({
  name: "Rearrange",
  attrs: { pattern: string(), axes_lengths: axisLengths({}) },
  infer: (c, { pattern, axes_lengths }) => rearrange(c, pattern, axes_lengths),
});
