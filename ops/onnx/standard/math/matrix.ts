/** Functions of matrices, which are the last two axes: https://onnx.ai/onnx/operators/ */

import { bool, defineOp } from "../../../../lib/rule/mod.ts";
import { requireOneElement } from "../../../common/shape/fill.ts";
import { createElementReader, tabulate } from "../../../common/constant_folding/indexing.ts";
import { splitSquareMatrices } from "../../../common/shape/batched_matrix.ts";
import { getZeroElement } from "../../../common/shape/pad.ts";

export const Det = defineOp({
  name: "Det",
  example: { inputs: { x: ["N", "M", "M"] } },
  infer: (c) => c.setOutput(0, splitSquareMatrices(c, c.input(0)).batch),
});

/** Keeps the upper or the lower triangle. */
export const Trilu = defineOp({
  name: "Trilu",
  attrs: { upper: bool(true) },
  infer(c, { upper }) {
    if (c.hasInput(1)) requireOneElement(c, 1);
    c.setOutput(0, c.withRankAtLeast(c.input(0), 2));
    const read = createElementReader(c, 0), diagonal = c.hasInput(1) ? c.number(1) : 0;
    if (!read || diagonal === undefined) return;
    c.setValues(0, (sizes) =>
      tabulate(sizes, (index) => {
        const distance = index.at(-1)! - index.at(-2)! - diagonal;
        return (upper ? distance >= 0 : distance <= 0) ? read(index) : getZeroElement(c.dtype(0));
      }));
  },
});
