/** Decodes the JSON in which Keras serializes Python values. */

import type { DType } from "../../shape/mod.ts";
import { DamagedError } from "../shared/errors.ts";
import { asList, asObject, asString, type Json, parseJsonObject } from "../shared/json.ts";
import { checkNesting } from "../shared/limits.ts";

/** An output of one call of a layer. */
export class TensorReference {
  readonly layerName: string;
  readonly callIndex: number;
  readonly outputIndex: number;
  /** The `shape` and `dtype` that Keras 3 stores with it. */
  readonly declaration: Json;

  constructor([layerName, callIndex, outputIndex]: readonly unknown[], declaration: Json = {}) {
    if (typeof layerName !== "string" || !isIndex(callIndex) || !isIndex(outputIndex)) {
      throw new DamagedError("a tensor reference must be [layer name, call index, output index]");
    }
    this.layerName = layerName;
    this.callIndex = callIndex;
    this.outputIndex = outputIndex;
    this.declaration = declaration;
  }
}

/** A NumPy array, a backend tensor, or a Python float that JavaScript could not tell from an integer. */
export class Literal {
  readonly value: unknown;
  readonly dtype: DType;

  constructor(value: unknown, dtype: DType) {
    this.value = value;
    this.dtype = dtype;
  }
}

const isIndex = (value: unknown): value is number => Number.isInteger(value) && value as number >= 0;

/** Whether `value` starts `[layer name, call index, output index]`. */
export const isReferenceList = (value: unknown): value is unknown[] =>
  Array.isArray(value) && typeof value[0] === "string" && typeof value[1] === "number" &&
  typeof value[2] === "number";

/** A string, or outside one a number that `JSON.parse` refuses or reads as an integer. */
const STRING_OR_FLOAT = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?Infinity|NaN|(?<![\d.])-?\d+\.0(?![\deE])/g;

/** Parses the output of Python's `json.dumps`. */
export function parsePythonJson(text: string): Json {
  const strict = text.replace(
    STRING_OR_FLOAT,
    (token) => token[0] === '"' ? token : `{"__float__":"${token}"}`,
  );
  return parseJsonObject(strict, "its configuration is not valid JSON");
}

/** Maps the items of a list or the values of a dictionary. */
export function mapChildren(value: unknown, callback: (child: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map((child) => callback(child));
  if (typeof value !== "object" || value === null) return value;
  // A copy has `__proto__` as an own property if `value` does, so assigning to it is safe.
  const copy: Record<string, unknown> = { ...value };
  for (const key of Object.keys(copy)) copy[key] = callback(copy[key]);
  return copy;
}

/** `value` with its wrappers decoded. With `hasListReferences`, as in Keras 2's arguments, a list may be a tensor. */
export function decodeValue(value: unknown, hasListReferences = false, depth = 0): unknown {
  if (typeof value !== "object" || value === null) return value;
  checkNesting(depth, "values");
  const decodeChild = (child: unknown): unknown => decodeValue(child, hasListReferences, depth + 1);
  if (hasListReferences && isReferenceList(value)) return new TensorReference(value);
  const wrapper = asObject(value), config = asObject(wrapper.config);
  if (typeof wrapper.__float__ === "string") return new Literal(Number(wrapper.__float__), "float");
  switch (wrapper.class_name) {
    case "__keras_tensor__":
      return new TensorReference(asList(config.keras_history), config);
    case "__tuple__":
      return decodeChild(config.value ?? wrapper.items);
    case "TensorShape":
      return decodeChild(wrapper.items);
    case "__numpy__":
    case "__tensor__":
      return new Literal(stripLiterals(decodeChild(config.value)), asString(config.dtype) || "float32");
    case "__slice__":
      return decodeChild(config);
    case "__ellipsis__":
      return "...";
    default:
      return mapChildren(value, decodeChild);
  }
}

/** A decoded value with each `Literal` replaced by its value, and each reference by `mapReference`'s result. */
export function stripLiterals(
  value: unknown,
  mapReference: (reference: TensorReference) => unknown = () => null,
): unknown {
  if (value instanceof Literal) return value.value;
  if (value instanceof TensorReference) return mapReference(value);
  return mapChildren(value, (child) => stripLiterals(child, mapReference));
}

/** The tensors in a decoded value, in order. */
export function listReferences(value: unknown): TensorReference[] {
  if (value instanceof TensorReference) return [value];
  if (typeof value !== "object" || value === null || value instanceof Literal) return [];
  return Object.values(value).flatMap(listReferences);
}
