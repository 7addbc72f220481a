/** Tests whether an op with no `example` preserves its input's shape. */

import { ShapeError } from "../../base/mod.ts";
import { runRule } from "../../infer/mod.ts";
import type { Op } from "../../rule/mod.ts";
import { TensorInfo } from "../../shape/mod.ts";

const SYMBOLS = ["A", "B", "C", "D", "E"];
/** No op has more inputs that affect its first output. */
const UNKNOWN_INPUTS = new Array(8).fill(TensorInfo.UNKNOWN);
/** Placeholders for a required attribute: the first that it accepts is used. */
const PLACEHOLDER_VALUES = [1, "float32", [1]];

/**
 * Whether output 0 has the shape of input 0 at each rank that `op` accepts. The other inputs are unknown, so
 * the result holds for any value of them.
 */
export function keepsShape(op: Op, overrides: Readonly<Record<string, unknown>>): boolean {
  const attrs = { ...overrides };
  for (const [name, attribute] of Object.entries(op.attrs)) {
    if (attribute.optional || name in attrs) continue;
    attrs[name] = PLACEHOLDER_VALUES.find((value) => attribute.read(value, (size) => size) !== undefined);
    if (attrs[name] === undefined) return false;
  }
  let isPreserved = false;
  for (let rank = 0; rank <= SYMBOLS.length; rank++) {
    try {
      const { shapes, inference } = runRule(op, [SYMBOLS.slice(0, rank), ...UNKNOWN_INPUTS], attrs);
      const input = inference.of("input0").dims!, output = shapes[0]?.dims;
      if (output?.length !== rank) return false;
      if (!output.every((size, axis) => size.is("==", input[axis]!, inference.facts))) return false;
      isPreserved ||= rank > 0;
    } catch (error) {
      if (!(error instanceof ShapeError)) throw error;
    }
  }
  return isPreserved;
}
