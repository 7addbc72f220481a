/** Keras's type promotion. A Python scalar has the weak type `int` or `float`, which yields to a tensor's. */

import { type DType, getBitWidth, type InferenceContext, isFloat, isInteger } from "../../../lib/rule/mod.ts";
import { getCategory } from "../../common/builders/dtypes.ts";

const WEAK_DEFAULTS: Readonly<Record<string, DType>> = { int: "int32", float: "float32" };

/** A node's `opset` is the major version of Keras. */
export const isKeras2 = (c: InferenceContext): boolean => c.opset === 2;

function promotePair(a: DType | undefined, b: DType | undefined): DType | undefined {
  if (a === b) return a;
  if (!a || !b) return undefined;
  if (getCategory(a) !== getCategory(b)) return getCategory(a) > getCategory(b) ? a : b;
  const widthA = getBitWidth(a), widthB = getBitWidth(b);
  if (!widthA || !widthB) return widthA ? a : b;
  if (isFloat(a) && widthA === widthB) return "float32";
  if (a.startsWith("u") === b.startsWith("u")) return widthA > widthB ? a : b;
  const width = a.startsWith("u") ? Math.max(2 * widthA, widthB) : Math.max(widthA, 2 * widthB);
  return width > 64 ? "float32" : `int${width}`;
}

/** Maps the promoted type of an op's inputs to the type of its output. */
export type TypeRule = (promoted: DType) => DType;

export const SAME_TYPE: TypeRule = (type) => type;
export const TO_BOOL: TypeRule = () => "bool";
export const TO_INDEX: TypeRule = () => "int32";
export const TO_FLOAT: TypeRule = (type) =>
  getCategory(type) > 1 ? type : type === "int64" ? "float64" : "float32";
/** Arithmetic converts booleans. */
export const TO_NUMBER: TypeRule = (type) => type === "bool" ? "int32" : type;
/** Sums widen narrow integers. */
export const TO_ACCUMULATOR: TypeRule = (type) =>
  getCategory(type) > 1 || getBitWidth(type)! >= 32 ? type : type.startsWith("u") ? "uint32" : "int32";

/** The output type under `rule`, from the inputs from `start` up to `end`. */
export function computeResultType(
  c: InferenceContext,
  rule: TypeRule = SAME_TYPE,
  start = 0,
  end: number = c.inputs.length,
): DType | null {
  const types = c.inputs.slice(start, end).flatMap((info) => info ? [info.dtype] : []);
  const common = types.reduce(promotePair, types[0]),
    promoted = common ? WEAK_DEFAULTS[common] ?? common : null;
  // TensorFlow's own functions, which Keras 2 calls, do not widen integers, and only some convert them to floats.
  if (isKeras2(c) && isInteger(promoted ?? undefined) && (rule === TO_FLOAT || rule === TO_ACCUMULATOR)) {
    return rule === TO_FLOAT ? null : promoted;
  }
  if (promoted) return rule(promoted);
  return rule === TO_BOOL || rule === TO_INDEX ? rule("bool") : null;
}

/** Changes the type of output `index`, which is already set. */
export function setOutputType(c: InferenceContext, type: DType | null, index = 0): void {
  if (c.outputs[index]?.dtype !== type) c.setOutput(index, c.output(index), type);
}
