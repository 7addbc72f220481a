/** Ops that read and write at indices: https://docs.openvino.ai/2025/documentation/openvino-ir-format/operation-sets.html */

import { bool, defineOp, int, oneOf } from "../../../lib/rule/mod.ts";
import { expectInput } from "../../common/shape/constraints.ts";
import {
  computeGatherShape,
  computeIndexedShape,
  createIndexReader,
  createRowReader,
  gather,
  gatherElements,
} from "../../common/shape/gather.ts";
import { scatterElements, scatterRows, setScattered } from "../../common/shape/scatter.ts";
import { sliceAxes } from "../../common/shape/slice.ts";
import { GatherND as OnnxGatherND } from "../../onnx/standard/layout/gather.ts";

const REDUCTIONS = { none: "none", sum: "add", sub: "sub", prod: "mul", min: "min", max: "max" } as const;

/** The slices along an axis at the given indices; zeros for an index that is out of range. */
export const Gather = defineOp({
  name: "Gather",
  attrs: { batch_dims: int(0) },
  infer: (c, { batch_dims }) => gather(c, { axis: c.number(2), batchAxes: batch_dims, range: "unchecked" }),
  example: {
    inputs: { data: ["V", "D"], indices: { shape: ["N", "T"], dtype: "int64" }, axis: { values: 0 } },
  },
});

export const GatherElements = defineOp({
  name: "GatherElements",
  attrs: { axis: int(0) },
  infer(c, { axis }) {
    gatherElements(c, { axis });
    const expected = c.replaceDim(c.input(0), axis, c.dim(c.output(0), axis));
    c.merge(expected, c.output(0), "the indices must match the data on the other axes", { operand: 1 });
  },
  example: { inputs: { data: ["V", "D"], indices: { shape: ["K", "D"], dtype: "int64" } } },
});

export const GatherND = { ...OnnxGatherND, sinceVersion: 8 };

/** GatherND before opset 8, which flattens the batch axes into one. */
export const GatherND5 = defineOp({
  ...GatherND,
  sinceVersion: 5,
  infer(c, attrs) {
    GatherND.infer!(c, attrs);
    const shape = c.output(0), { batch_dims: batchRank } = attrs;
    if (batchRank < 2 || !shape.dims) return;
    const batch = c.numElements(c.subshape(shape, 0, batchRank));
    c.setInfo(0, c.outputs[0]!.reshaped(c.concatenate([batch], c.subshape(shape, batchRank))));
  },
});

/** The data with the slices at the indices along the axis in input 3 replaced. */
export const ScatterUpdate = defineOp({
  name: "ScatterUpdate",
  infer(c) {
    const data = c.input(0), given = c.number(3);
    if (given === undefined || !data.dims) return c.setOutput(0, data);
    const axis = c.axis(given, data.dims),
      { rank } = c.input(1),
      readIndex = createIndexReader(c, 1, data);
    const expected = computeGatherShape(c, data, { axis, range: "signed" });
    c.merge(expected, c.input(2), "the updates must have the shape of the selected slices", { operand: 2 });
    const mapIndex = (index: readonly number[]): number[] =>
      index.toSpliced(axis, rank!, readIndex(index.slice(axis, axis + rank!), axis));
    setScattered(c, rank === undefined ? undefined : mapIndex, { reduction: "none" });
  },
});

/** The data with the slice `start:stop:step` replaced by input 1. */
export const SliceScatter = defineOp({
  name: "SliceScatter",
  infer(c) {
    const axes = c.hasInput(5) ? c.numbers(5) : null;
    sliceAxes(c, { starts: c.dims(2), ends: c.dims(3), steps: c.dims(4), axes });
    c.merge(c.output(0), c.input(1), "the updates must have the shape of the slice", { operand: 1 });
    c.setOutput(0, c.input(0));
  },
});

/** The sequences of a beam search, from the ids and the parent beams of its steps. */
export const GatherTree = defineOp({
  name: "GatherTree",
  infer(c) {
    const shape = c.merge(c.withRank(c.input(0), 3), c.input(1), "parent_ids must match step_ids");
    expectInput(c, 2, [c.dim(shape, 1)], "max_seq_len must have one element for each batch item");
    c.setOutput(0, shape);
  },
});

export const ScatterNDUpdate = defineOp({
  name: "ScatterNDUpdate",
  attrs: { reduction: oneOf("none", "sum", "sub", "prod", "min", "max") },
  infer(c, { reduction }) {
    // One element may be given under any shape of ones.
    const isOneElement = c.input(1).rank === 1 && c.input(2).dims?.every((size) => size.value === 1) &&
      computeIndexedShape(c, c.input(0), { range: "signed" }).rank === 0;
    const options = { range: "signed", reduction: REDUCTIONS[reduction] } as const;
    if (isOneElement) setScattered(c, () => createRowReader(c, 1, c.input(0))([]), options);
    else scatterRows(c, options);
  },
});

/** The data with one element updated for each index, along the axis in input 3. */
export const ScatterElementsUpdate = defineOp({
  name: "ScatterElementsUpdate",
  attrs: { reduction: oneOf("none", "sum", "prod", "min", "max", "mean"), use_init_val: bool(true) },
  infer(c, { reduction, use_init_val }) {
    const isFoldable = reduction !== "mean" && (use_init_val || reduction === "none");
    scatterElements(c, { axis: c.number(3), reduction: isFoldable ? REDUCTIONS[reduction] : "other" });
  },
});
