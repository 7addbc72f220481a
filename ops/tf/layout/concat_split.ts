/** Ops that concatenate or split tensors: https://www.tensorflow.org/api_docs/python/tf/raw_ops */

import {
  defineOp,
  Dim,
  type InferenceContext,
  int,
  type NoAttributes,
  type Op,
  Shape,
} from "../../../lib/rule/mod.ts";
import { concat, concatShapes, stack } from "../../common/shape/concat.ts";
import { getInputValueRange } from "../../common/constant_folding/data_movement.ts";
import { setSizes } from "../../common/shape/shape_of.ts";
import { readSplitSizes, selectSlice, split } from "../../common/shape/split.ts";
import { setRangeOutputs } from "../shared/operands.ts";
import { expectDim } from "../../common/shape/input_axes.ts";

const AXIS_1 = { values: 1 };

/** The axis in input `index`. The kernel accepts a vector of one element as well as a scalar. */
function readConcatAxis(c: InferenceContext, index: number): number | undefined {
  c.withRankAtMost(c.input(index), 1);
  return c.number(index);
}

/** Concatenates the tensors that follow the axis. */
export const Concat = defineOp({
  name: "Concat",
  infer: (c) => concat(c, readConcatAxis(c, 0), 1),
  example: { inputs: { concat_dim: AXIS_1, a: ["N", "A"], b: ["N", "B"] } },
});

/** Concatenates the tensors that precede the axis. */
export const ConcatV2 = defineOp({
  name: "ConcatV2",
  infer: (c) => concat(c, readConcatAxis(c, c.inputs.length - 1), 0, c.inputs.length - 1),
  example: { inputs: { a: ["N", "A"], b: ["N", "B"], axis: AXIS_1 } },
});

/** A concatenation whose inputs are the tensors and the axis, then the tensors' lower and upper bounds. */
const defineQuantizedConcatOp = (base: Op<NoAttributes>, axisPosition: "first" | "last"): Op<NoAttributes> =>
  defineOp({
    name: `Quantized${base.name}`,
    outputs: () => 3,
    infer(c) {
      const count = (c.inputs.length - 1) / 3, start = axisPosition === "first" ? 1 : 0;
      if (!Number.isInteger(count)) c.fail("each tensor must have a lower and an upper bound");
      const axis = readConcatAxis(c, axisPosition === "first" ? 0 : count);
      c.setOutput(0, concatShapes(c, c.inputShapes(start, start + count), axis), c.dtype(start) ?? null);
      setRangeOutputs(c, count + 1);
    },
    example: { inputs: { ...base.example!.inputs, a_min: [], b_min: [], a_max: [], b_max: [] } },
  });

export const QuantizedConcat = defineQuantizedConcatOp(Concat, "first");
export const QuantizedConcatV2 = defineQuantizedConcatOp(ConcatV2, "last");

/** Where each tensor, given by its shape, starts in their concatenation. */
export const ConcatOffset = defineOp({
  name: "ConcatOffset",
  attrs: { N: int(2) },
  outputs: ({ N }) => N,
  infer(c) {
    const axis = c.number(0), shapes = c.inputs.slice(1).map((_, i) => c.shapeFromTensor(i + 1));
    const { rank } = concatShapes(c, shapes, axis), dtype = c.dtype(1) ?? "int32";
    let start = Dim.of(0);
    shapes.forEach((shape, i) => {
      if (axis === undefined || rank === undefined) return c.setOutput(i, c.vector(rank), dtype);
      setSizes(c, i, new Array<Dim>(rank).fill(Dim.of(0)).with(axis, start), dtype);
      start = start.add(c.dim(shape, axis));
    });
  },
  example: { inputs: { concat_dim: AXIS_1, a: { values: ["N", "A"] }, b: { values: ["N", "B"] } } },
});

export const Pack = defineOp({
  name: "Pack",
  attrs: { axis: int(0) },
  infer: (c, { axis }) => stack(c, axis),
  example: { inputs: { a: ["N", "C"], b: ["N", "C"] } },
});

export const Unpack = defineOp({
  name: "Unpack",
  attrs: { num: int(), axis: int(0) },
  outputs: ({ num }) => num,
  infer(c, { num, axis }) {
    const { dims } = c.withRankAtLeast(c.input(0), 1);
    if (dims) expectDim(c, 0, axis, num, `the axis must unpack into the constant ${num} slices`);
    c.outputs.forEach((_, i) => selectSlice(c, i, axis, i));
  },
  example: { inputs: { value: ["N", 2] }, attrs: { num: 2, axis: 1 } },
});

export const Split = defineOp({
  name: "Split",
  attrs: { num_split: int() },
  outputs: ({ num_split }) => num_split,
  infer: (c) => split(c, 1, c.number(0), "equal"),
  example: { inputs: { split_dim: AXIS_1, value: ["N", "C"] }, attrs: { num_split: 2 } },
});

/** Splits an axis into given parts, of which one may be -1 and takes the remainder. */
export const SplitV = defineOp({
  name: "SplitV",
  attrs: { num_split: int() },
  outputs: ({ num_split }) => num_split,
  infer: (c) => split(c, 0, c.number(2), readSplitSizes(c, 1), c.outputs.length > 1),
  example: {
    inputs: { value: ["N", "C"], size_splits: { values: ["k", -1] }, split_dim: AXIS_1 },
    attrs: { num_split: 2 },
  },
});

/** The axes of `data` after those of `indices`, which it must start with. */
function computeSliceShape(c: InferenceContext, data: Shape, indices: Shape): Shape {
  if (!indices.dims) return Shape.UNKNOWN;
  const { length } = indices.dims;
  c.merge(c.subshape(c.withRankAtLeast(data, length), 0, length), indices, "each index must have one slice");
  return c.subshape(data, length);
}

export const DynamicPartition = defineOp({
  name: "DynamicPartition",
  attrs: { num_partitions: int() },
  outputs: ({ num_partitions }) => num_partitions,
  infer(c, { num_partitions }) {
    const sliceShape = computeSliceShape(c, c.input(0), c.input(1));
    const numbers = c.numbers(1), max = c.numElements(c.input(1));
    c.requireElements(1, 0, num_partitions - 1, "a partition index must be in range");
    c.outputs.forEach((_, i) => {
      const count = num_partitions === 1 ? max : numbers?.filter((number) => number === i).length ??
        c.freshDim({ name: "partition", reason: "it depends on the partitions' numbers", max });
      c.setOutput(i, c.concatenate([count], sliceShape));
    });
  },
  example: {
    inputs: { data: ["N", "C"], partitions: { shape: ["N"], dtype: "int32" } },
    attrs: { num_partitions: 2 },
  },
});

/** One more than the largest index in the first `count` inputs. */
function countStitchedRows(c: InferenceContext, count: number): Dim {
  let rows = Dim.of(0);
  for (let i = 0; i < count; i++) {
    const nonEmptyFlag = c.min(c.numElements(c.input(i)), 1), valueRange = getInputValueRange(c, i);
    if (valueRange) rows = c.max(rows, valueRange.max.add(1).mul(nonEmptyFlag));
    else if (nonEmptyFlag.value !== 0) {
      return c.freshDim({ name: "rows", reason: "it depends on the greatest index" });
    }
  }
  return rows;
}

/** Puts slices in the rows that their indices select. */
export const DynamicStitch = defineOp({
  name: "DynamicStitch",
  infer(c) {
    const count = c.inputs.length / 2;
    if (!Number.isInteger(count) || count < 1) c.fail("each tensor of indices must have one of data");
    const sliceShape = c.inputShapes(0, count)
      .map((indices, i) => computeSliceShape(c, c.input(count + i), indices))
      .reduce((a, b) => c.merge(a, b, "the slices must match", { operand: "data slice" }));
    c.setOutput(0, c.concatenate([countStitchedRows(c, count)], sliceShape), c.dtype(count) ?? null);
    c.setValues(0, ([rows, ...sizes]) => {
      const width = sizes.reduce((a, b) => a * b, 1), elements = new Array(rows! * width).fill(undefined);
      for (let i = 0; i < count; i++) {
        const indices = c.numbers(i), values = c.values(count + i);
        if (!indices || !values || indices.some((row) => row < 0)) return undefined;
        indices.forEach((row, k) =>
          elements.splice(row * width, width, ...values.slice(k * width, (k + 1) * width))
        );
      }
      return elements;
    });
  },
  example: { inputs: { indices: { shape: ["K"], dtype: "int32" }, data: ["K", "C"] } },
});

/** DynamicStitch for indices that are all different. */
export const ParallelDynamicStitch = { ...DynamicStitch, name: "ParallelDynamicStitch" };
