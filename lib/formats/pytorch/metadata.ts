import type { NodeMetadata } from "../../graph/mod.ts";
import { asObject, asString } from "../shared/json.ts";
import { findSourceLocation } from "../shared/python_stack.ts";

/** A function that decodes the `metadata` of the node `localName`. */
export function deferMetadata(metadata: unknown, localName: string): () => NodeMetadata {
  const { stack_trace: stackTrace, nn_module_stack: moduleStack } = asObject(metadata);
  return () => {
    const source = findSourceLocation(asString(stackTrace));
    // Each entry is `key,path,class`.
    const modules = asString(moduleStack).split(";").map((entry) => entry.split(","))
      .filter((fields) => fields.length === 3 && !fields[1]!.startsWith("_empty_nn_module_stack"))
      .map(([, name, className]) => ({ name: name!, className }));
    return modules.length > 0 ? { source, localName, modules } : { source };
  };
}
