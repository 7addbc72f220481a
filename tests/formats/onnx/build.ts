/**
 * Small ONNX files for tests. A value is written `x: float32[N, 3, ?]`; its type or shape may be left
 * out, and `sequence<...>` or `optional<...>` may stand around them.
 *
 *     model({
 *       inputs: ["x: [N, 6]"],
 *       initializers: [tensor("shape", "int64", [3], [0, 2, 3])],
 *       nodes: [node("Reshape", ["x", "shape"], "y", { allowzero: 0 })],
 *       outputs: ["y"],
 *     })
 */

import { encode } from "../../../lib/formats/shared/protobuf/reader.ts";
import { ONNX_DTYPES } from "../../../lib/schemas/onnx_dtypes.ts";

const ARRAYS = {
  bool: Uint8Array,
  uint8: Uint8Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
  float16: Uint16Array,
  bfloat16: Uint16Array,
  float32: Float32Array,
  float64: Float64Array,
};

/** Bytes that know which kind of attribute they make. */
const tagged = (kind, bytes) => Object.assign(bytes, { kind });
const entries = (record = {}) =>
  Object.entries(record).map(([key, value]) => encode([1, key], [2, String(value)]));
const encodeOpsets = (opsets) =>
  Object.entries(opsets).map(([domain, version]) => encode([1, domain], [2, version]));

/** The little-endian bytes of some elements; floats of 16 bits are given as bit patterns. */
export function rawData(dtype, values) {
  return new Uint8Array(ARRAYS[dtype].from(values, dtype.endsWith("int64") ? BigInt : Number).buffer);
}

/** A constant. `data` is its elements, `{ location, offset }` for external data, or raw `{ fields }`. */
export function tensor(name, dtype, dims, data = []) {
  const fields = Array.isArray(data)
    ? [[9, rawData(dtype, data)]]
    : data.fields ?? [[13, entries(data)], [14, 1]];
  return tagged("tensor", encode([1, dims], [2, ONNX_DTYPES.indexOf(dtype)], [8, name], ...fields));
}

export const sparseTensor = (values, indices, dims) => encode([1, values], [2, indices], [3, dims]);

function encodeType(text) {
  const [, container, inner] = text.match(/^(sequence|optional)<(.*)>$/) ?? [];
  if (container) return encode([container === "sequence" ? 4 : 9, encode([1, encodeType(inner)])]);
  const [, dtype, sizes] = text.match(/^(\w*)(?:\[(.*)\])?$/);
  const dims = sizes?.split(",").map((size) => size.trim()).filter(Boolean).map((size) =>
    size === "?"
      ? encode()
      : /^-?\d+$/.test(size)
      ? encode([1, BigInt(size)])
      : encode([2, size.replace(/"/g, "")])
  );
  return encode([1, encode([1, ONNX_DTYPES.indexOf(dtype || "float32")], [2, dims && encode([1, dims])])]);
}

/** A declared value. A size in double quotes is a name, whatever it reads like. */
export function value(text) {
  if (typeof text !== "string") return text;
  const [name, type] = text.split(": ");
  return encode([1, name], [2, type && encodeType(type)]);
}

/** An attribute that is a float although it is whole. */
export const float = (x) => ({ float: x });
/** An attribute that takes its value from the call of the function that it is in. */
export const reference = (name) => ({ reference: name });
/** An attribute that is a type. */
export const type = (text) => tagged("type", encodeType(text));

/** By kind: the field and the type code of one value, then of a list. */
const ATTRIBUTES = {
  float: [2, 1, 7, 6],
  int: [3, 2, 8, 7],
  string: [4, 3, 9, 8],
  tensor: [5, 4, 10, 9],
  graph: [6, 5, 11, 10],
  type: [14, 13, 15, 14],
};

function attribute([name, given]) {
  if (given.reference) return encode([1, name], [21, given.reference]);
  const items = [given].flat(),
    isFloat = items.some((x) => x.float !== undefined || typeof x === "number" && x % 1);
  const kind = isFloat ? "float" : items[0]?.kind ?? (typeof items[0] === "string" ? "string" : "int");
  const [field, code] = ATTRIBUTES[kind].slice(Array.isArray(given) ? 2 : 0);
  return encode([1, name], [field, isFloat ? items.map((x) => float(x.float ?? x)) : items], [20, code]);
}

/** A node. An input named "" is left out. */
export function node(op, inputs, outputs, attrs = {}, { name, domain, overload, metadata } = {}) {
  return encode(
    [1, inputs],
    [2, outputs],
    [3, name],
    [4, op],
    [5, Object.entries(attrs).map(attribute)],
    [7, domain],
    [8, overload],
    [9, entries(metadata)],
  );
}

/** A graph, as an attribute holds one. */
export function graph({ nodes, inputs = [], outputs = [], initializers, sparse, valueInfo = [] }) {
  return tagged(
    "graph",
    encode(
      [1, nodes],
      [2, "graph"],
      [5, initializers],
      [11, inputs.map(value)],
      [12, outputs.map(value)],
      [13, valueInfo.map(value)],
      [15, sparse],
    ),
  );
}

/** A function of the domain "local". Its inputs and outputs are bare names. */
export function localFunction({ name, inputs, outputs, nodes, defaults = {}, opset = 18, overload }) {
  return encode(
    [1, name],
    [4, inputs],
    [5, outputs],
    [7, nodes],
    [9, encodeOpsets({ "": opset })],
    [10, "local"],
    [11, Object.entries(defaults).map(attribute)],
    [13, overload],
  );
}

/** A model's bytes, from the parts of its graph. */
export function model({ opset = 18, opsets = { "": opset }, functions, ...parts }) {
  const all = functions ? { ...opsets, local: 1 } : opsets;
  return encode([1, 10], [7, graph(parts)], [8, encodeOpsets(all)], [25, functions]).slice();
}
