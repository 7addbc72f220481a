/** Ragged tensors, each held as flat values and row partitions: https://www.tensorflow.org/api_docs/python/tf/raw_ops. */

import {
  bool,
  defineOp,
  Dim,
  type DType,
  dtype,
  ge,
  type InferenceContext,
  int,
  Shape,
  strings,
} from "../../../lib/rule/mod.ts";
import { setSparse } from "../../common/shape/sparse.ts";
import { countSplitRows, createTotalLength } from "../shared/rows.ts";
import { mergeUnlessScalar } from "../shared/operands.ts";

const createMaxRowLength = (c: InferenceContext): Dim =>
  c.freshDim({ name: "longest", reason: "it is the length of the longest row" });

/** Sets the first `levels` outputs to nested row splits. The outermost partition a tensor of shape `outer`. */
function setSplits(c: InferenceContext, outer: Shape, levels: number, type: DType | undefined): void {
  for (let i = 0; i < Math.min(levels, c.outputs.length); i++) {
    const rowCount = i < (outer.rank ?? 0)
      ? c.numElements(c.subshape(outer, 0, i + 1))
      : createTotalLength(c);
    c.setOutput(i, [rowCount.add(1)], type ?? null);
  }
}

/** One range for each start, limit and delta. Scalars broadcast. */
export const RaggedRange = defineOp({
  name: "RaggedRange",
  attrs: { Tsplits: dtype("int64") },
  outputs: () => 2,
  infer(c, { Tsplits }) {
    const shape = mergeUnlessScalar(c, c.inputShapes(0, 3).map((shape) => c.withRankAtMost(shape, 1)));
    c.setOutput(0, [c.numElements(shape).add(1)], Tsplits);
    c.setOutput(1, [createTotalLength(c)]);
  },
});

/** Gathers rows of a ragged tensor. The inputs are its splits, its values and the indices. */
export const RaggedGather = defineOp({
  name: "RaggedGather",
  attrs: { OUTPUT_RAGGED_RANK: int() },
  outputs: ({ OUTPUT_RAGGED_RANK }) => OUTPUT_RAGGED_RANK + 1,
  infer(c, { OUTPUT_RAGGED_RANK: levels }) {
    const last = c.inputs.length - 1;
    c.requireElements(last, 0, countSplitRows(c, 0).sub(1));
    setSplits(c, c.input(last), levels, c.dtype(0));
    c.setOutput(levels, c.replaceDim(c.input(last - 1), 0, createTotalLength(c)), c.dtype(last - 1) ?? null);
  },
});

/** Gives each empty row one value. The inputs are each value's row, the values, and the number of rows. */
export const RaggedFillEmptyRows = defineOp({
  name: "RaggedFillEmptyRows",
  outputs: () => 4,
  infer(c) {
    const rowIds = c.merge(c.withRank(c.input(0), 1), c.input(1), "values must match value_rowids on axis 0");
    const total = createTotalLength(c);
    c.setOutput(0, [total], "int64");
    c.setOutput(1, [total], c.dtype(1) ?? null);
    c.setOutput(2, [c.sizeFrom(2)], "bool");
    c.setOutput(3, rowIds, "int64");
  },
});

/** Pads or truncates a ragged tensor to the shape in input 0, where -1 selects the bounding dimension. */
export const RaggedTensorToTensor = defineOp({
  name: "RaggedTensorToTensor",
  attrs: { row_partition_types: strings() },
  infer(c, { row_partition_types: types }) {
    const hasRowCount = types[0] === "FIRST_DIM_SIZE",
      rowCount = hasRowCount ? c.sizeFrom(3) : countSplitRows(c, 3);
    const ragged = types.slice(+hasRowCount).map(() => createMaxRowLength(c));
    const bounding = c.concatenate([rowCount, ...ragged], c.subshape(c.withRankAtLeast(c.input(1), 1), 1));
    const target = c.input(0).rank === 0 ? [] : c.dims(0);
    if (!target) return c.setOutput(0, c.unknownShapeOfRank(bounding.rank), c.dtype(1) ?? null);
    const shape = target.length === 0 ? bounding : c.withRank(bounding, target.length).map((size, axis) => {
      const entry = target[axis];
      return entry ? c.choose(ge(entry, 0), entry, size) : c.unknownDim();
    });
    c.setOutput(0, shape, c.dtype(1) ?? null);
  },
});

/** A ragged tensor, given as its splits and then its values, as a sparse one. */
export const RaggedTensorToSparse = defineOp({
  name: "RaggedTensorToSparse",
  outputs: () => 3,
  infer(c) {
    const levels = c.inputs.length - 1, values = c.withRankAtLeast(c.input(levels), 1);
    const outer = [countSplitRows(c, 0), ...c.inputShapes(0, levels).map(() => createMaxRowLength(c))];
    const shape = c.concatenate(outer, c.subshape(values, 1));
    const rank = shape.dims ? Dim.of(shape.dims.length) : c.unknownDim();
    setSparse(c, { count: c.numElements(values), rank, shape }, c.dtype(levels));
  },
});

/** A ragged tensor as one variant, or as one for each row. */
export const RaggedTensorToVariant = defineOp({
  name: "RaggedTensorToVariant",
  attrs: { batched_input: bool() },
  infer(c, { batched_input }) {
    if (!batched_input) return c.setOutput(0, [], "variant");
    c.setOutput(0, [c.inputs.length > 1 ? countSplitRows(c, 0) : c.dim(c.input(0), 0)], "variant");
  },
});

export const RaggedTensorFromVariant = defineOp({
  name: "RaggedTensorFromVariant",
  attrs: { output_ragged_rank: int(), Tvalues: dtype(), Tsplits: dtype("int64") },
  outputs: ({ output_ragged_rank }) => output_ragged_rank + 1,
  infer(c, { output_ragged_rank: levels, Tvalues, Tsplits }) {
    setSplits(c, c.input(0), levels, Tsplits);
    c.setOutput(levels, Shape.UNKNOWN, Tvalues);
  },
});
