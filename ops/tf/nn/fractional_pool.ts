/** Fractional pools: https://www.tensorflow.org/api_docs/python/tf/raw_ops/FractionalMaxPool */

import { defineOp, floats } from "../../../lib/rule/mod.ts";
import { requireLength } from "../../common/constant_folding/data_movement.ts";
import { applyFloatOp } from "../../common/constant_folding/float/arithmetic.ts";
import { roundToInteger } from "../../common/constant_folding/float/to_integer.ts";
import { requireAtLeast } from "../../common/shape/constraints.ts";

/** The greatest element of each of some uneven regions, and the rows and columns that bound them. */
export const FractionalMaxPool = defineOp({
  name: "FractionalMaxPool",
  attrs: { pooling_ratio: floats() },
  outputs: () => 3,
  infer(c, { pooling_ratio }) {
    const ratios = requireLength(c, pooling_ratio, 4, "pooling_ratio").map(Math.fround);
    if (ratios[0] !== 1 || ratios[3] !== 1 || !ratios.every((ratio) => ratio >= 1)) {
      c.fail(`pooling_ratio must be [1, at least 1, at least 1, 1], but is [${pooling_ratio.join(", ")}]`);
    }
    const y = c.withRank(c.input(0), 4).map((size, axis) => {
      const ratio = ratios[axis];
      const pooled = ratio === 1
        ? size
        : roundToInteger(c, applyFloatOp("div", [size, ratio], "float32")) ?? c.unknownDim();
      requireAtLeast(c, pooled, 1, "an input axis must be at least as long as its pooling ratio", {
        operand: "output",
        axis,
      });
      return pooled;
    });
    c.setOutput(0, y);
    for (const axis of [1, 2]) c.setOutput(axis, [c.dim(y, axis).add(1)], "int64");
  },
  example: { inputs: { value: ["N", "H", "W", "C"] }, attrs: { pooling_ratio: [1, 1.5, 1.5, 1] } },
});

/** The mean of each of some uneven regions, and the rows and columns that bound them. */
export const FractionalAvgPool = { ...FractionalMaxPool, name: "FractionalAvgPool" };
