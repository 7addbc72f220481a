/** Matrix products over groups of rows, as the experts of a mixture use. */

import { dtype, optional } from "../../../lib/rule/mod.ts";
import { expectDim } from "../../common/shape/input_axes.ts";
import { defineAtenOp } from "../shared/define.ts";
import { getDims, requireRank } from "../shared/operands.ts";

/** An operand of rank 3 has a matrix for each group. One of rank 2 is split into groups at the indices in `offs`. */
export const _grouped_mm = defineAtenOp({
  names: "_grouped_mm",
  operands: "self|input, mat2|weight, offs, bias",
  attrs: { out_dtype: optional(dtype()) },
  example: { inputs: { self: ["M", "K"], mat2: ["G", "K", "N"], offs: { shape: ["G"], dtype: "int32" } } },
  infer(c, { out_dtype }) {
    const left = requireRank(c, 0, 2, 3), right = requireRank(c, 1, 2, 3);
    const isBatched = left.length === 3 && right.length === 3;
    if (c.hasInput(2) === isBatched) c.fail("offs must be given if and only if an operand has rank 2");
    const groupCount = isBatched ? left[0]! : requireRank(c, 2, 1)[0]!;
    [left, right].forEach((dims, index) => {
      if (dims.length === 3) expectDim(c, index, 0, groupCount, "the group counts must match");
    });
    if (left.length === 3 || right.length === 3) {
      expectDim(c, 1, -2, left.at(-1)!, "the inner dimensions must match");
    }
    const groupAxes = left.length === right.length ? [groupCount] : [];
    c.setOutput(0, [...groupAxes, left.at(-2), right.at(-1)], out_dtype);
  },
  cost(c) {
    const left = getDims(c), right = getDims(c, 1);
    return c.numElements([...left.slice(right.length === 3 ? 0 : -2), right.at(-1)!]);
  },
});
