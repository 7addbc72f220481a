/** The run-time assertions of an exported program. */

import { offset, optional, sizes } from "../../../lib/rule/mod.ts";
import { getTruthCondition } from "../../common/constant_folding/logic.ts";
import { requireAtLeast, requireAtMost } from "../../common/shape/constraints.ts";
import { defineAtenOp } from "../shared/define.ts";
import { requireShape } from "../shared/operands.ts";

/** An assertion on sizes is a constraint. One on data is not checked. */
export const _assert_scalar = defineAtenOp({
  names: "_assert_scalar _assert_async",
  outputs: () => 0,
  infer: (c) =>
    c.require(getTruthCondition(c, c.info(0)) ?? true, "the graph's run-time assertion must hold"),
});

export const _assert_tensor_metadata = defineAtenOp({
  names: "_assert_tensor_metadata",
  operands: "a",
  attrs: { size: optional(sizes()) },
  acceptsUnknownRank: true,
  outputs: () => 0,
  infer: (c, { size }) => size && requireShape(c, 0, size, "a"),
});

export const sym_constrain_range = defineAtenOp({
  names: "sym_constrain_range sym_constrain_range_for_size",
  operands: "size",
  attrs: { min: optional(offset()), max: optional(offset()) },
  outputs: () => 0,
  infer(c, { min, max }) {
    const value = c.scalarDim(0), reason = "the size must be in the range that the graph asserts";
    if (value && min) requireAtLeast(c, value, min, reason, { operand: 0 });
    if (value && max) requireAtMost(c, value, max, reason, { operand: 0 });
  },
});
