/** Control flow, variables and hash tables: https://www.tensorflow.org/mlir/tfl_ops */

import { defineOp, dtype, optional, partialShape, string, subgraph } from "../../lib/rule/mod.ts";
import { renameOp, renameOpAndAttributes } from "../common/builders/standard_rules.ts";
import { handleTo, readHandle } from "../common/containers/resource_handle.ts";
import { runIf } from "../common/control_flow/branch.ts";
import { Call, callSubgraph } from "../common/control_flow/call.ts";
import { requireOneElement } from "../common/shape/fill.ts";
import { Case, While } from "../tf/control/flow.ts";
import { defineEffectOp } from "../tf/shared/builders.ts";
import { OUTPUT_DTYPE } from "./shared.ts";

export const IF = defineOp({
  name: "IF",
  controlFlow: "branch",
  attrs: { then_subgraph: subgraph(), else_subgraph: subgraph() },
  outputs: ({ then_subgraph }) => then_subgraph.outputs.length,
  infer(c, { then_subgraph, else_subgraph }) {
    requireOneElement(c, 0);
    runIf(c, { selector: c.info(0), branches: [then_subgraph, else_subgraph], inputs: c.inputs.slice(1) });
  },
});

export const WHILE = renameOpAndAttributes("WHILE", While, { cond: "cond_subgraph", body: "body_subgraph" });
export const STABLEHLO_WHILE = renameOp("STABLEHLO_WHILE", WHILE);

export const STABLEHLO_CASE = renameOpAndAttributes("STABLEHLO_CASE", Case, { branches: "branch_subgraphs" });

export const CALL = renameOpAndAttributes("CALL", Call, { body: "subgraph" });

/** A named op, such as `odml.rms_norm`, that its decomposition defines. */
export const STABLEHLO_COMPOSITE = defineOp({
  name: "STABLEHLO_COMPOSITE",
  attrs: { name: string(""), decomposition_subgraph: subgraph() },
  outputs: ({ decomposition_subgraph }) => decomposition_subgraph.outputs.length,
  infer: (c, { decomposition_subgraph }) => callSubgraph(c, decomposition_subgraph),
});

/** Initializes variables and tables. Its subgraph has no inputs, so it constrains no dimension. */
export const CALL_ONCE = defineEffectOp("CALL_ONCE");

export const VAR_HANDLE = defineOp({
  name: "VAR_HANDLE",
  attrs: { output_shape: partialShape("unknown"), ...OUTPUT_DTYPE },
  infer: (c, { output_shape, output_dtype }) => c.setInfo(0, handleTo(c, output_shape, output_dtype)),
});

/** The value of a variable. The reader adds input 1, the value that the same subgraph assigned before, if there is one. */
export const READ_VARIABLE = defineOp({
  name: "READ_VARIABLE",
  attrs: { output_dtype: optional(dtype()) },
  infer(c, { output_dtype }) {
    if (c.hasInput(1)) return c.forward(0, 1);
    const variable = readHandle(c, 0);
    c.setOutput(0, variable.shape, output_dtype ?? variable.dtype ?? null);
  },
});

/** Assigns a variable a value of any shape. */
export const ASSIGN_VARIABLE = defineEffectOp("ASSIGN_VARIABLE");

export const HASHTABLE = defineOp({ name: "HASHTABLE", infer: (c) => c.setOutput(0, [1], "resource") });
/** The value of each key in input 1, or the default in input 2. */
export const HASHTABLE_FIND = defineOp({
  name: "HASHTABLE_FIND",
  infer: (c) => c.setOutput(0, c.input(1), c.dtype(2) ?? null),
});
export const HASHTABLE_SIZE = defineOp({
  name: "HASHTABLE_SIZE",
  infer: (c) => c.setOutput(0, [1], "int64"),
});
export const HASHTABLE_IMPORT = defineOp({
  name: "HASHTABLE_IMPORT",
  outputs: () => 0,
  infer: (c) => void c.merge(c.input(1), c.input(2), "each key must have a value", { operand: 2 }),
});
