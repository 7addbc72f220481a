/** Resource variables. A `VAR_HANDLE` has only a name, so the variable's type is taken from the operators that read it. */

import type { Table } from "./flatbuffer.ts";
import { getItem, type Model, type OperatorDef } from "./model.ts";
import { OPERATOR } from "./schema.ts";

/** The container and the name of the variable of the `VAR_HANDLE` operator `handle`. */
export function getVariableKey(handle: OperatorDef): string {
  const options = handle.table.readTable(OPERATOR.options);
  return JSON.stringify([options?.readString(0), options?.readString(1)]);
}

/** By variable key, the tensor that declares its type: the result of a read, else an assigned value. */
export function findVariableDeclarations(model: Model): Map<string, Table> {
  const reads = new Map<string, Table>(), assignments = new Map<string, Table>();
  for (let index = 0; index < model.subgraphCount; index++) {
    const { operators, tensors } = model.getSubgraph(index), keys = new Map<number | undefined, string>();
    for (const operator of operators) {
      const { name, inputs, outputs } = operator, key = keys.get(inputs[0]);
      if (name === "VAR_HANDLE") keys.set(outputs[0], getVariableKey(operator));
      else if (key && name === "READ_VARIABLE") {
        reads.getOrInsert(key, getItem(tensors, outputs[0]!, "tensor"));
      } else if (key && name === "ASSIGN_VARIABLE") {
        assignments.set(key, getItem(tensors, inputs[1]!, "tensor"));
      }
    }
  }
  return new Map([...assignments, ...reads]);
}
