/** Flex operators: TensorFlow ops, whose custom options hold a `NodeDef`. */

import type { Registry } from "../../rule/mod.ts";
import { DamagedError } from "../shared/errors.ts";
import { readNodeDef } from "../tensorflow/graph_def.ts";
import { type Operation, resolveOperation } from "../tensorflow/op_resolver.ts";
import { readFlexBytes } from "./flatbuffer.ts";

/** The op and the attributes that a Flex operator's `customOptions` describe. */
export function resolveFlexOperator(customOptions: Uint8Array, registry: Registry): Operation {
  const bytes = readFlexBytes(customOptions, 1);
  if (!bytes) throw new DamagedError("a Flex operator has no NodeDef");
  // The converter keeps no function library, so an op that calls a function is unsupported.
  return resolveOperation(readNodeDef(bytes), registry, () => undefined);
}
