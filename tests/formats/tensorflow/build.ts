/** Writes small TensorFlow files. */

import { encode } from "../../../lib/formats/shared/protobuf/reader.ts";

const CODES = { float32: 1, int32: 3, string: 7, int64: 9, bool: 10, float16: 19, resource: 20 };

const shapeProto = (sizes) =>
  sizes ? encode([2, sizes.map((size) => encode([1, size ?? -1]))]) : encode([3, 1]);
const entries = (map, write = (value) => value) =>
  Object.entries(map).map(([key, value]) => encode([1, key], [2, write(value)]));

/** Attribute values. Integers, booleans, text and lists of integers are written as they are. */
export const type = (name) => encode([6, CODES[name]]);
export const types = (...names) => encode([1, encode([6, names.map((name) => CODES[name])])]);
export const shape = (sizes) => encode([7, shapeProto(sizes)]);
export const shapes = (...list) => encode([1, encode([7, list.map(shapeProto)])]);
export const func = (name) => encode([10, encode([1, name])]);
export const funcs = (...names) => encode([1, encode([9, names.map((name) => encode([1, name]))])]);

function attrValue(value) {
  if (value instanceof Uint8Array) return value;
  if (Array.isArray(value)) return encode([1, encode([3, value])]);
  return typeof value === "boolean"
    ? encode([5, +value])
    : encode([typeof value === "string" ? 2 : 3, value]);
}

export const node = (name, op, inputs = [], attrs = {}) =>
  encode([1, name], [2, op], [3, inputs], [5, entries(attrs, attrValue)]);

export const placeholder = (name, sizes, dtype = "float32") =>
  node(name, "Placeholder", [], { dtype: type(dtype), shape: shape(sizes) });

/** `field` is the `TensorProto`'s field that holds the elements, and its value. */
export const constant = (name, dtype, sizes, field = [4, undefined], controls = []) =>
  node(name, "Const", controls, {
    value: encode([8, encode([1, CODES[dtype]], [2, shapeProto(sizes)], field)]),
  });

export const integers = (name, values, controls = []) =>
  constant(name, "int32", Array.isArray(values) ? [values.length] : [], [7, values], controls);

export const opDef = (name, inputs, outputs) =>
  encode([1, name], ...[inputs, outputs].map((names, i) => [2 + i, names.map((name) => encode([1, name]))]));

export const functionDef = (name, inputs, nodes, results, effects = {}) =>
  encode([1, opDef(name, inputs, Object.keys(results))], [3, nodes], [4, entries(results)], [
    6,
    entries(effects),
  ]);

export const graphDef = (nodes, functions = [], producer = 2000) =>
  encode([1, nodes], [2, encode([1, functions])], [4, encode([1, producer])]);

/** A signature is `{ inputs, outputs }`, each of which maps a name to a tensor, or to `[tensor, sizes]`. */
export function savedModel(graph, signatures, ops = []) {
  const info = (target) => {
    const [name, sizes] = [target].flat();
    return encode([1, name], [2, CODES.float32], [3, shapeProto(sizes)]);
  };
  const signature = ({ inputs, outputs }) => encode([1, entries(inputs, info)], [2, entries(outputs, info)]);
  const meta = encode([1, encode([2, encode([1, ops])], [4, "serve"])], [2, graph], [
    5,
    entries(signatures, signature),
  ]);
  return encode([1, 1], [2, meta]);
}

/** A variable `name/Switch:1` of a v1 loop, whose next value is `next` and whose result is `name/Exit`. */
export const loopVariable = (name, start, next, condition, T = type("float32")) => [
  node(`${name}/Enter`, "Enter", [start], { T }),
  node(`${name}/Merge`, "Merge", [`${name}/Enter`, `${name}/Next`]),
  node(`${name}/Switch`, "Switch", [`${name}/Merge`, condition], { T }),
  node(`${name}/Next`, "NextIteration", [next]),
  node(`${name}/Exit`, "Exit", [`${name}/Switch`]),
];

/** A tensor that a v1 loop only reads. */
export const invariant = (name, source, dtype = "float32") =>
  node(name, "Enter", [source], { T: type(dtype), is_constant: true });

/** The part of a v1 loop that counts up to the scalar `limit`; its LoopCond is `name/cond`. */
export const counter = (name, limit, controls = []) => [
  integers(`${name}/zero`, 0, controls),
  ...loopVariable(`${name}/i`, `${name}/zero`, `${name}/add`, `${name}/cond`, type("int32")),
  invariant(`${name}/limit`, limit, "int32"),
  node(`${name}/less`, "Less", [`${name}/i/Merge`, `${name}/limit`]),
  node(`${name}/cond`, "LoopCond", [`${name}/less`]),
  node(`${name}/pivot`, "Identity", [`${name}/i/Switch:1`]),
  integers(`${name}/one`, 1, [`^${name}/pivot`]),
  node(`${name}/add`, "AddV2", [`${name}/pivot`, `${name}/one`]),
];
