/** Variables, as v1 references and as resources: https://www.tensorflow.org/api_docs/python/tf/raw_ops. */

import {
  and,
  bool,
  defineOp,
  dtype,
  eq,
  type InferenceContext,
  optional,
  partialShape,
  type Shape,
} from "../../../lib/rule/mod.ts";
import { explicitShape, unchangedShape } from "../../common/builders/standard_rules.ts";
import { handleTo, readHandle } from "../../common/containers/resource_handle.ts";
import { setSizes } from "../../common/shape/shape_of.ts";
import { defineEffectOp, defineScalarOp } from "../shared/builders.ts";

const DECLARATION = { dtype: dtype(), shape: partialShape() };

const mergeValue = (c: InferenceContext, variable: Shape): Shape =>
  c.merge(variable, c.input(1), "value (input 1) must have the shape of its variable");

/** A v1 variable. */
export const VariableV2 = defineOp({ name: "VariableV2", attrs: DECLARATION, infer: explicitShape });

/** The first version of `VariableV2`, which encodes an unknown rank as a scalar shape. */
export const Variable = defineOp({
  name: "Variable",
  attrs: DECLARATION,
  infer: (c, { dtype, shape }) =>
    explicitShape(c, { dtype, shape: shape.dims?.length ? shape : { dims: undefined } }),
});

export const TemporaryVariable = { ...VariableV2, name: "TemporaryVariable" };
/** The last value of a temporary variable. */
export const DestroyTemporaryVariable = defineOp({ name: "DestroyTemporaryVariable", infer: unchangedShape });

/** Assigns a v1 variable a value, which may have another shape unless `validate_shape` is set. */
export const Assign = defineOp({
  name: "Assign",
  attrs: { validate_shape: bool(true) },
  infer: (c, { validate_shape }) => c.setOutput(0, validate_shape ? mergeValue(c, c.input(0)) : c.input(1)),
});

export const AssignAdd = defineOp({
  name: "AssignAdd",
  infer: (c) => c.setOutput(0, mergeValue(c, c.input(0))),
});
export const AssignSub = { ...AssignAdd, name: "AssignSub" };
export const IsVariableInitialized = defineScalarOp("IsVariableInitialized", "bool");

/** A handle to a variable, which carries the variable's shape and type. */
export const VarHandleOp = defineOp({
  name: "VarHandleOp",
  attrs: DECLARATION,
  infer: (c, { dtype, shape }) => c.setInfo(0, handleTo(c, shape, dtype)),
});

export const ReadVariableOp = defineOp({
  name: "ReadVariableOp",
  attrs: { dtype: optional(dtype()) },
  infer(c, { dtype }) {
    const variable = readHandle(c, 0);
    c.setOutput(0, variable.shape, dtype ?? variable.dtype ?? null);
  },
});

export const AssignVariableOp = defineOp({
  name: "AssignVariableOp",
  attrs: { validate_shape: bool(false) },
  outputs: () => 0,
  infer(c, { validate_shape }) {
    const { shape } = readHandle(c, 0), value = c.input(1);
    // Without `validate_shape`, TensorFlow compares only the static dimensions.
    const dims = !validate_shape && shape.rank === value.rank ? shape.dims : undefined;
    const isStatic = c.info(0).details.contents?.items !== undefined;
    const keepsShape = and(
      ...dims?.map((n, axis) => !isStatic && !n.isConstant || eq(n, value.at(axis)!)) ?? [false],
    );
    if (!c.presume(keepsShape, "a variable is assumed to keep its declared shape")) mergeValue(c, shape);
  },
});

export const AssignAddVariableOp = defineOp({
  name: "AssignAddVariableOp",
  outputs: () => 0,
  infer: (c) => void mergeValue(c, readHandle(c, 0).shape),
});
export const AssignSubVariableOp = { ...AssignAddVariableOp, name: "AssignSubVariableOp" };
export const VarIsInitializedOp = defineScalarOp("VarIsInitializedOp", "bool");
export const DestroyResourceOp = defineEffectOp("DestroyResourceOp");
export const DisableCopyOnRead = defineEffectOp("DisableCopyOnRead");

export const VariableShape = defineOp({
  name: "VariableShape",
  attrs: { out_type: dtype("int32") },
  infer: (c, { out_type }) => setSizes(c, 0, readHandle(c, 0).shape.dims, out_type),
});
