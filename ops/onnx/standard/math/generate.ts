/** Constants, ranges and random tensors: https://onnx.ai/onnx/operators/ */

import {
  count,
  defineOp,
  Dim,
  float,
  floats,
  int,
  offset,
  offsets,
  optional,
  Shape,
  sizes,
  string,
  strings,
  tensor,
  TensorInfo,
} from "../../../../lib/rule/mod.ts";
import { requireAtLeast } from "../../../common/shape/constraints.ts";
import { roundToInteger } from "../../../common/constant_folding/float/to_integer.ts";
import { getOnlyElement, readRange, setFilled, setRange } from "../../../common/shape/fill.ts";
import { createElementReader, tabulate } from "../../../common/constant_folding/indexing.ts";
import { elementType } from "../../shared/element_type.ts";
import { readFlattenedShape, readVectorLength } from "../../../common/shape/operands.ts";
import { computeStackShape } from "../../../common/shape/concat.ts";
import { requireNonEmptyAxes } from "../../../common/shape/input_axes.ts";

/** A tensor, number, string or list in an attribute. */
export const Constant = defineOp({
  name: "Constant",
  attrs: {
    value: optional(tensor()),
    sparse_value: optional(tensor()),
    value_int: optional(offset()),
    value_ints: optional(offsets()),
    value_float: optional(float()),
    value_floats: optional(floats()),
    value_string: optional(string()),
    value_strings: optional(strings()),
  },
  infer(c, attrs) {
    const constant = attrs.value ?? attrs.sparse_value;
    if (constant) return c.setInfo(0, constant);
    const integers = attrs.value_int ?? attrs.value_ints, reals = attrs.value_float ?? attrs.value_floats;
    if (integers !== undefined) return c.setInfo(0, TensorInfo.constant(integers, "int64"));
    if (reals !== undefined) return c.setInfo(0, TensorInfo.constant(reals, "float32"));
    if (attrs.value_strings) return c.setOutput(0, [attrs.value_strings.length], "string");
    if (attrs.value_string === undefined) c.fail("one of its value attributes must be given");
    c.setOutput(0, Shape.SCALAR, "string");
  },
});

/** A tensor of a given shape that repeats one value, by default a float32 0. */
export const ConstantOfShape = defineOp({
  name: "ConstantOfShape",
  attrs: { value: optional(tensor()) },
  example: { inputs: { shape: { values: ["N", "C"] } } },
  infer(c, { value }) {
    c.withRankAtLeast(c.input(0), 1);
    setFilled(c, readFlattenedShape(c, 0), value ? value.values?.[0] : 0, value ? value.dtype : "float32");
  },
});

export const Range = defineOp({
  name: "Range",
  example: { inputs: { start: { values: "a" }, limit: { values: "b" }, delta: { values: "s" } } },
  infer: (c) => setRange(c, readRange(c, { start: 0, limit: 1, delta: 2 })),
});

export const OneHot = defineOp({
  name: "OneHot",
  attrs: { axis: int(-1) },
  example: {
    inputs: { indices: { shape: ["N", "L"], dtype: "int64" }, depth: { values: "D" }, values: [2] },
  },
  infer(c, { axis }) {
    const depth = roundToInteger(c, getOnlyElement(c, 1)) ?? c.sizeFrom(1);
    requireAtLeast(c, depth, 1, "the depth must be at least 1", { operand: 1 });
    c.withValue(readVectorLength(c, 2), 2, "values axis 0 must be 2");
    c.setOutput(0, computeStackShape(c, c.input(0), depth, axis), c.dtype(2) ?? null);
    // PyTorch's `repeat_interleave` builds the repeats of a Tile this way.
    if (!c.info(0).hasValues || !c.info(2).hasValues) return;
    c.setValues(0, (sizes) => {
      const read = createElementReader(c, 0), [off, on] = c.values(2) ?? [];
      const along = c.axis(axis, sizes.length);
      return read && tabulate(sizes, (index) => {
        const element = read(index.toSpliced(along, 1)),
          hot = element instanceof Dim ? element.value : undefined;
        // Before opset 11 an index could not count from the end.
        if (hot === undefined || hot < 0 && c.opset < 11) return undefined;
        return hot === index[along] || hot === index[along]! - sizes[along]! ? on : off;
      });
    });
  },
});

const LIKE = { dtype: optional(elementType()) };

/** A matrix like its input, with ones on a diagonal. */
export const EyeLike = defineOp({
  name: "EyeLike",
  attrs: LIKE,
  infer: (c, { dtype }) => c.setOutput(0, c.withRank(c.input(0), 2), dtype),
});

export const RandomNormalLike = defineOp({
  name: "RandomNormalLike",
  attrs: LIKE,
  infer: (c, { dtype }) => c.setOutput(0, c.input(0), dtype),
});

export const RandomUniformLike = { ...RandomNormalLike, name: "RandomUniformLike" };
/** 0 or 1 for each probability. */
export const Bernoulli = { ...RandomNormalLike, name: "Bernoulli" };

export const RandomNormal = defineOp({
  name: "RandomNormal",
  attrs: { shape: sizes(), dtype: elementType("float32") },
  example: { inputs: {}, attrs: { shape: ["N", "C"] } },
  infer: (c, { shape, dtype }) => c.setOutput(0, shape, dtype),
});

export const RandomUniform = { ...RandomNormal, name: "RandomUniform" };

/** Classes drawn from each row of log-probabilities. */
export const Multinomial = defineOp({
  name: "Multinomial",
  attrs: { sample_size: count(1), dtype: elementType("int32") },
  example: { inputs: { input: ["N", "C"] }, attrs: { sample_size: "S" } },
  infer(c, { sample_size, dtype }) {
    const { dims } = c.withRank(c.input(0), 2);
    requireNonEmptyAxes(c, 0, [0, 1], "the batch size and the number of classes must be at least 1");
    c.setOutput(0, [dims[0], sample_size], dtype);
  },
});
