/** Ops that query the runtime or call out of the graph: https://www.tensorflow.org/api_docs/python/tf/raw_ops. */

import { defineOp, Dim, ge, listOf, ne, partialShape, strings } from "../../../lib/rule/mod.ts";
import {
  createDeclaredShape,
  explicitShapes,
  renameOpAndAttributes,
} from "../../common/builders/standard_rules.ts";
import { toBooleanElement } from "../../common/constant_folding/logic.ts";
import { PartitionedCall } from "../control/flow.ts";
import { defineEffectOp, defineScalarOp } from "../shared/builders.ts";

export const Timestamp = defineScalarOp("Timestamp", "float64");
/** The index in `device_names` of the device that runs the op. */
export const DeviceIndex = defineScalarOp("DeviceIndex", "int32");
export const ReadFile = defineScalarOp("ReadFile", "string", 0);
/** Writes a checkpoint. */
export const SaveV2 = defineEffectOp("SaveV2");

/** Calls a Python function, which determines the output shapes. */
export const PyFunc = defineOp({
  name: "PyFunc",
  attrs: { Tout: strings() },
  outputs: ({ Tout }) => Tout.length,
  infer: (c, { Tout }) => Tout.forEach((type, i) => c.setOutput(i, c.unknownShape(), type)),
});

export const PyFuncStateless = { ...PyFunc, name: "PyFuncStateless" };
export const EagerPyFunc = { ...PyFunc, name: "EagerPyFunc" };

/** Reads tensors from a checkpoint, which determines their shapes. */
export const RestoreV2 = renameOpAndAttributes("RestoreV2", PyFunc, { Tout: "dtypes" });

/** Runs a function on a batch of requests, and returns each request's own rows. */
export const BatchFunction = { ...PartitionedCall, name: "BatchFunction" };

export const IteratorGetNext = defineOp({
  name: "IteratorGetNext",
  attrs: { output_types: strings(), output_shapes: listOf(partialShape())() },
  outputs: ({ output_types }) => output_types.length,
  infer: (c, attrs) => explicitShapes(c, { shapes: attrs.output_shapes, dtypes: attrs.output_types }),
});

/** Runs a StableHLO module, as JAX exports it. `Sout` declares the static output dimensions. */
export const XlaCallModule = defineOp({
  name: "XlaCallModule",
  attrs: { Tout: strings(), Sout: listOf(partialShape())() },
  outputs: ({ Tout }) => Tout.length,
  infer: (c, { Tout, Sout }) =>
    Sout.forEach((shape, i) => c.setOutput(i, createDeclaredShape(c, shape), Tout[i] ?? null)),
});

export const OptionalGetValue = { ...IteratorGetNext, name: "OptionalGetValue" };
export const OptionalFromValue = defineScalarOp("OptionalFromValue", "variant");
export const OptionalNone = defineScalarOp("OptionalNone", "variant");
export const OptionalHasValue = defineScalarOp("OptionalHasValue", "bool", 0);

/** Python's truth value: whether a scalar is not 0, or any other tensor is not empty. */
export const ToBool = defineOp({
  name: "ToBool",
  infer(c) {
    const shape = c.input(0);
    c.setOutput(0, [], "bool");
    c.setValues(0, () => {
      if (shape.dims?.length) return [toBooleanElement(c, ge(c.numElements(shape), 1))];
      const [value] = c.values(0) ?? [];
      return value instanceof Dim ? [toBooleanElement(c, ne(value, 0))] : undefined;
    });
  },
});
