/** Fills, ranges, random tensors and transforms: https://www.tensorflow.org/mlir/tfl_ops */

import { defineOp, dtype, int } from "../../lib/rule/mod.ts";
import { renameOp } from "../common/builders/standard_rules.ts";
import { computeOneSidedLength } from "../common/nn/fourier.ts";
import { expectInput } from "../common/shape/constraints.ts";
import { computeStackShape } from "../common/shape/concat.ts";
import { requireOneElement } from "../common/shape/fill.ts";
import { readShapeVector } from "../common/shape/operands.ts";
import { BroadcastArgs, Fill, OneHot, Range, ZerosLike } from "../tf/math/generate.ts";

// These have the meaning of TensorFlow's ops.
export const FILL = renameOp("FILL", Fill);
export const ZEROS_LIKE = renameOp("ZEROS_LIKE", ZerosLike);
export const RANGE = renameOp("RANGE", Range);
export const BROADCAST_ARGS = renameOp("BROADCAST_ARGS", BroadcastArgs);

export const ONE_HOT = defineOp({
  name: "ONE_HOT",
  attrs: { axis: int(-1) },
  infer(c, { axis }) {
    if (axis < -1) c.fail(`axis must be at least -1, but is ${axis}`);
    for (const i of [1, 2, 3]) requireOneElement(c, i);
    c.setOutput(0, computeStackShape(c, c.input(0), c.sizeFrom(1), axis), c.dtype(2) ?? null);
  },
  example: OneHot.example,
});

export const RANDOM_UNIFORM = defineOp({
  name: "RANDOM_UNIFORM",
  infer: (c) => c.setOutput(0, readShapeVector(c, 0), "float32"),
  example: { inputs: { shape: { values: ["N", "C"] } } },
});
export const RANDOM_STANDARD_NORMAL = renameOp("RANDOM_STANDARD_NORMAL", RANDOM_UNIFORM);

/** Samples of class indices for each row of logits. */
export const MULTINOMIAL = defineOp({
  name: "MULTINOMIAL",
  attrs: { output_dtype: dtype("int64") },
  infer(c, { output_dtype }) {
    requireOneElement(c, 1);
    c.setOutput(0, [c.dim(c.withRank(c.input(0), 2), 0), c.sizeFrom(1)], output_dtype);
  },
  example: { inputs: { logits: ["N", "C"], num_samples: { values: "S" } } },
});

/** The Fourier transform of the last two axes, which are cropped or padded to `fft_length`. */
export const RFFT2D = defineOp({
  name: "RFFT2D",
  infer(c) {
    expectInput(c, 1, [2], "fft_length must be a height and a width");
    const lengths = [c.sizeFrom(1, 0), c.sizeFrom(1, 1)] as const;
    for (const { value } of lengths) {
      if (value !== undefined && !Number.isInteger(Math.log2(value))) {
        c.fail(`each fft_length must be a power of 2, but one is ${value}`);
      }
    }
    const batch = c.subshape(c.withRankAtLeast(c.input(0), 2), 0, -2);
    c.setOutput(0, c.concatenate(batch, [lengths[0], computeOneSidedLength(lengths[1])]), "complex64");
  },
  example: { inputs: { input: ["N", "H", "W"], fft_length: { values: [8, 16] } } },
});
