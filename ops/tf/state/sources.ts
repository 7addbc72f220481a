/** Placeholders, constants, and ops that run only for their effect: https://www.tensorflow.org/api_docs/python/tf/raw_ops. */

import { defineOp, Dim, dtype, partialShape, tensor } from "../../../lib/rule/mod.ts";
import { createDeclaredShape, explicitShape } from "../../common/builders/standard_rules.ts";
import { toCondition } from "../../common/constant_folding/logic.ts";
import { defineEffectOp } from "../shared/builders.ts";

/** A tensor that is fed. In a model's top graph it becomes an input. */
export const Placeholder = defineOp({
  name: "Placeholder",
  attrs: { dtype: dtype(), shape: partialShape("unknown") },
  infer: explicitShape,
});

/** A tensor that is fed, whose shape must be given. */
export const PlaceholderV2 = defineOp({
  name: "PlaceholderV2",
  attrs: { dtype: dtype(), shape: partialShape() },
  infer: explicitShape,
});

/** A branch's substitute for a tensor that only the other branch computes. */
export const FakeParam = { ...PlaceholderV2, name: "FakeParam" };

/** A constant in a file that is mapped into memory. */
export const ImmutableConst = { ...PlaceholderV2, name: "ImmutableConst" };

/** Forwards its default input. If `readModel` is given a shape for it, it becomes a graph input. */
export const PlaceholderWithDefault = defineOp({
  name: "PlaceholderWithDefault",
  attrs: { shape: partialShape() },
  infer: (c, { shape }) => c.forward(0, 0, c.input(0).dims ? c.input(0) : createDeclaredShape(c, shape)),
});

export const Const = defineOp({
  name: "Const",
  attrs: { value: tensor() },
  infer: (c, { value }) => c.setInfo(0, value),
});

export const HostConst = { ...Const, name: "HostConst" };

/** Fails at run time unless its condition holds. A condition on dimensions becomes a constraint. */
export const Assert = defineOp({
  name: "Assert",
  outputs: () => 0,
  infer(c) {
    c.withRankAtMost(c.input(0), 1);
    const [condition] = c.values(0) ?? [];
    if (condition instanceof Dim) c.require(toCondition(c, condition), "the model asserts it");
  },
});

export const NoOp = defineEffectOp("NoOp");
/** Does nothing, even downstream of a branch that is not taken. */
export const ControlTrigger = defineEffectOp("ControlTrigger");
export const PrintV2 = defineEffectOp("PrintV2");
