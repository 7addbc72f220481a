/** Joining and splitting: https://docs.pytorch.org/docs/stable/generated/torch.cat.html */

import {
  type AttributeValues,
  bool,
  count,
  type Dim,
  eq,
  type InferenceContext,
  int,
  lt,
  type NoAttributes,
  type Op,
  optional,
  or,
  type Shape,
  sizes,
  sumDims,
} from "../../../lib/rule/mod.ts";
import { sizeList } from "../../common/builders/list_attributes.ts";
import { requireLength } from "../../common/constant_folding/data_movement.ts";
import { ONE, ZERO } from "../../common/nn/window.ts";
import * as joining from "../../common/shape/concat.ts";
import { divideDim, requireDimAtLeast } from "../../common/shape/input_axes.ts";
import { padToRank, readStackOperands, type StackKind } from "../../common/shape/numpy.ts";
import * as slicing from "../../common/shape/slice.ts";
import * as splitting from "../../common/shape/split.ts";
import { positionList } from "../shared/attributes.ts";
import { defineAtenOp } from "../shared/define.ts";
import { getRank } from "../shared/operands.ts";
import { promoteAll } from "../shared/promotion.ts";

/** Gives output 0 the inputs' common type, if they differ. */
function promoteOutput(c: InferenceContext): void {
  if (c.inputs.some((input) => input?.dtype !== c.dtype(0))) {
    c.setOutput(0, c.output(0), promoteAll(c) ?? null);
  }
}

/** For compatibility, an empty vector joins a tensor of any rank. */
const isEmptyVector = (shape: Shape): boolean => shape.rank === 1 && shape.at(0)!.value === 0;

function concatShapes(c: InferenceContext, shapes: readonly Shape[], axis: number): void {
  const kept = shapes.find((shape) => !isEmptyVector(shape));
  // An empty vector becomes an empty tensor of that rank, so that an error has the index of its input.
  const aligned = kept && shapes.map((shape) => isEmptyVector(shape) ? c.replaceDim(kept, axis, 0) : shape);
  c.setOutput(0, aligned ? joining.concatShapes(c, aligned, axis) : [0], promoteAll(c) ?? null);
}

export const cat = defineAtenOp({
  names: "cat concat concatenate",
  operands: "tensors",
  attrs: { dim: int(0) },
  acceptsUnknownRank: true,
  example: { inputs: { a: ["N", "A"], b: ["N", "B"] }, attrs: { dim: 1 } },
  infer(c, { dim }) {
    const shapes = c.inputShapes();
    if (shapes.some(isEmptyVector)) return concatShapes(c, shapes, dim);
    joining.concat(c, dim);
    promoteOutput(c);
  },
});

export const stack = defineAtenOp({
  names: "stack",
  operands: "tensors",
  attrs: { dim: int(0) },
  acceptsUnknownRank: true,
  example: { inputs: { a: ["N", "C"], b: ["N", "C"] } },
  infer(c, { dim }) {
    joining.stack(c, dim);
    promoteOutput(c);
  },
});

const defineStackOp = (kind: StackKind, names: string = kind): Op<NoAttributes> =>
  defineAtenOp({ names, operands: "tensors", infer: (c) => concatShapes(c, ...readStackOperands(c, kind)) });

export const hstack = defineStackOp("hstack");
export const vstack = defineStackOp("vstack", "vstack row_stack");
export const dstack = defineStackOp("dstack");
export const column_stack = defineStackOp("column_stack");

export const block_diag = defineAtenOp({
  names: "block_diag",
  operands: "tensors",
  infer(c) {
    const blocks = c.inputShapes().map((shape, i) => c.withRank(padToRank(shape, 2), 2, i).dims);
    c.setOutput(0, [0, 1].map((axis) => sumDims(blocks.map((dims) => dims[axis]!))), promoteAll(c) ?? null);
  },
});

export const pad_sequence = defineAtenOp({
  names: "pad_sequence",
  operands: "sequences",
  attrs: { batch_first: bool(false) },
  infer(c, { batch_first }) {
    const length = c.inputShapes().map((shape) => c.dim(shape, 0)).reduce((a, b) => c.max(a, b), ZERO);
    c.setOutput(
      0,
      joining.computeStackShape(c, c.replaceDim(c.input(0), 0, length), c.inputs.length, +!batch_first),
    );
  },
});

const FEWER_PARTS = "the axis must have a part for each output of the graph";

const listParts = (count: number, part: Dim, last: Dim): Dim[] =>
  Array.from({ length: count }, (_, i) => i < count - 1 ? part : last);

/** Splits `axis` into parts of size `part`. The graph need not read the last ones. */
function splitBySize(c: InferenceContext, axis: number, part: Dim): void {
  splitting.split(c, 0, axis, (size, count) => {
    const before = part.mul(count - 1);
    if (count > 1) requireDimAtLeast(c, 0, axis, before.add(1), FEWER_PARTS);
    return listParts(count, part, c.min(part, size.sub(before)));
  });
}

export const split_with_sizes = defineAtenOp({
  names: "split_with_sizes split_with_sizes_copy unsafe_split_with_sizes",
  attrs: { split_sizes: sizes(), dim: int(0) },
  isView: true,
  outputs: ({ split_sizes }) => split_sizes.length,
  example: { inputs: { self: ["N", "C"] }, attrs: { split_sizes: ["A", "B"], dim: 1 } },
  infer: (c, { split_sizes, dim }) => splitting.split(c, 0, dim, split_sizes),
});

/** Parts of one size, or of a list of sizes. */
export const split = defineAtenOp({
  names: "split split_copy unsafe_split",
  attrs: { split_size: sizeList(), dim: int(0) },
  isView: true,
  outputs: ({ split_size }) => split_size.length,
  example: { inputs: { self: ["N", "C"] }, attrs: { split_size: "S", dim: 1 }, outputs: 2 },
  infer: (c, { split_size, dim }) =>
    split_size.length === 1 ? splitBySize(c, dim, split_size[0]!) : splitting.split(c, 0, dim, split_size),
});

export const chunk = defineAtenOp({
  names: "chunk unsafe_chunk",
  attrs: { chunks: count(), dim: int(0) },
  isView: true,
  outputs: ({ chunks }) => chunks.value ?? 1,
  example: { inputs: { self: ["N", "C"] }, attrs: { chunks: 2, dim: 1 } },
  infer: (c, { chunks, dim }) =>
    splitting.split(c, 0, dim, (size, count, location) => {
      const part = c.simplify(size.ceilDiv(chunks)), before = part.mul(count - 1), rest = size.sub(before);
      // An empty axis gives `chunks` empty parts.
      const mismatch = { ...location, actual: size, relation: "greater than", expected: before } as const;
      if (count > 1) c.require(or(eq(size, 0), lt(before, size)), FEWER_PARTS, mismatch);
      return listParts(count, part, chunks.value === count ? rest : c.min(part, rest));
    }),
});

const SECTIONS = { sections: optional(count()), indices: optional(positionList()) };

/** Splits `axis` into `sections` that differ by at most 1, or at `indices`. */
function splitSections(
  c: InferenceContext,
  axis: number,
  { sections, indices }: AttributeValues<typeof SECTIONS>,
): void {
  const size = c.dim(c.input(0), axis);
  if (sections) {
    const parts = c.outputs.map((_, i) => size.add(sections).sub(i + 1).floorDiv(sections));
    return splitting.split(c, 0, axis, () => parts);
  }
  const bounds = [null, ...indices?.map((index) => index ?? undefined) ?? c.dims(1) ?? [], null];
  requireLength(c, c.outputs, bounds.length - 1, "the list of outputs").forEach((_, i) => {
    const { length } = slicing.sliceAxis(c, size, bounds[i], bounds[i + 1], ONE);
    c.setOutput(i, c.replaceDim(c.input(0), axis, length));
  });
}

const countSections = ({ sections, indices = [] }: AttributeValues<typeof SECTIONS>): number =>
  sections?.value ?? indices.length + 1;

export const tensor_split = defineAtenOp({
  names: "tensor_split",
  operands: "self, tensor_indices_or_sections",
  attrs: { ...SECTIONS, dim: int(0) },
  isView: true,
  outputs: (attrs) => countSections(attrs),
  example: { inputs: { self: ["N", "C"] }, attrs: { sections: 2, dim: 1 } },
  infer(c, { dim, sections, indices }) {
    const hasCountInput = c.inputs[1]?.shape.rank === 0 && !indices;
    splitSections(c, dim, { indices, sections: sections ?? (hasCountInput ? c.sizeFrom(1) : undefined) });
  },
});

const defineEvenSplitOp = (names: string, getAxis: (c: InferenceContext) => number): Op<typeof SECTIONS> =>
  defineAtenOp({
    names,
    attrs: SECTIONS,
    isView: true,
    outputs: countSections,
    infer(c, attrs) {
      if (attrs.sections) {
        divideDim(c, 0, getAxis(c), attrs.sections, "the axis must be a multiple of sections");
      }
      splitSections(c, getAxis(c), attrs);
    },
  });

export const hsplit = defineEvenSplitOp("hsplit", (c) => getRank(c) > 1 ? 1 : 0);
export const vsplit = defineEvenSplitOp("vsplit", () => 0);
export const dsplit = defineEvenSplitOp("dsplit", () => 2);

export const unbind = defineAtenOp({
  names: "unbind unbind_copy",
  attrs: { dim: int(0) },
  isView: true,
  example: { inputs: { self: [2, "N", "C"] }, outputs: 2 },
  infer(c, { dim }) {
    requireDimAtLeast(c, 0, dim, c.outputs.length, FEWER_PARTS);
    c.outputs.forEach((_, i) => splitting.selectSlice(c, i, dim, i));
  },
});
