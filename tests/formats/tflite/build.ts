/** Builds TensorFlow Lite files. A tensor is written `name: int32[?, 3] = 1, 2, 3`, with float32 by default. */

import { Buffer } from "node:buffer";
import { BUILTIN_OPERATORS, DTYPES } from "../../../lib/formats/tflite/schema.ts";

const toBytes = (array) => new Uint8Array(array.buffer, array.byteOffset, array.byteLength);

/**
 * A flatbuffer. A table is an object by field index, whose values are numbers or bigints, strings, typed arrays,
 * tables or arrays of tables. Each field gets 8 bytes, which serves every scalar type in little-endian order.
 */
function encodeFlatBuffer(root) {
  const bytes = [0, 0, 0, 0, ...Buffer.from("TFL3")];
  const append = (array) => bytes.push(...toBytes(array));
  const link = (position, value) => {
    const offset = encode(value) - position;
    bytes.splice(position, 4, ...toBytes(Int32Array.of(offset)));
  };
  function encode(value) {
    const start = bytes.length;
    if (typeof value === "string") return encode(Buffer.from(value));
    if (value.length !== undefined) {
      append(Int32Array.of(value.length));
      append(Array.isArray(value) ? new Int32Array(value.length) : value);
      if (Array.isArray(value)) value.forEach((item, i) => link(start + 4 + 4 * i, item));
      return start;
    }
    const fields = Array.from({ length: Math.max(-1, ...Object.keys(value)) + 1 }, (_, i) => value[i]);
    const isScalar = (field) => typeof field === "number" || typeof field === "bigint";
    append(
      Int16Array.of(
        4 + 2 * fields.length,
        4 + 8 * fields.length,
        ...fields.map((x, i) => x === undefined ? 0 : 4 + 8 * i),
      ),
    );
    const position = bytes.length;
    append(Int32Array.of(position - start));
    append(BigInt64Array.from(fields, (field) => isScalar(field) ? BigInt(field) : 0n));
    fields.forEach((field, i) => field === undefined || isScalar(field) || link(position + 4 + 8 * i, field));
    return position;
  }
  link(0, root);
  return Uint8Array.from(bytes);
}

/** An operator. `options` is `[union type, table]`, or the bytes of custom options. */
export const operator = (name, inputs, outputs, options) => ({
  name,
  inputs,
  outputs: [outputs].flat(),
  options,
});

/**
 * A model of `subgraphs`, each `{ tensors, inputs, outputs, operators }` with tensors by name or index. A tensor may be
 * `[text, extra fields]`. A signature is `{ key, subgraph, inputs, outputs }`, and maps its names to tensor indices.
 */
export function model(subgraphs, { signatures = [], buffers = [{}] } = {}) {
  const codes = [];
  buffers = [...buffers];
  const encodeTensor = (entry) => {
    const [text, fields] = [entry].flat(),
      [, name, dtype, list, values] = text.match(/^(.*): (\w*)\[(.*)\](?: = (.*))?$/);
    const sizes = list ? list.split(", ").map((size) => size === "?" ? -1 : +size) : [];
    const data = values && (dtype === "int32" ? Int32Array : Float32Array).from(values.split(", "));
    return {
      0: Int32Array.from(sizes, Math.abs),
      1: DTYPES.indexOf(dtype || "float32"),
      2: data ? buffers.push({ 0: toBytes(data) }) - 1 : 0,
      3: name,
      7: sizes.includes(-1) ? Int32Array.from(sizes) : undefined,
      ...fields,
    };
  };
  const tables = [subgraphs].flat().map(({ tensors, inputs, outputs, operators = [] }) => {
    const encoded = tensors.map(encodeTensor);
    const findIndices = (names) =>
      Int32Array.from(
        names,
        (name) => typeof name === "number" ? name : encoded.findIndex((tensor) => tensor[3] === name),
      );
    const encodeOperator = ({ name, inputs, outputs, options }) => {
      const code = BUILTIN_OPERATORS.indexOf(name);
      return {
        0: codes.push(code < 0 ? { 0: 32, 1: name } : { 0: Math.min(code, 127), 3: code }) - 1,
        1: findIndices(inputs),
        2: findIndices(outputs),
        ...code < 0
          ? { 5: options }
          : name.startsWith("STABLEHLO")
          ? { 11: options?.[0], 12: options?.[1] }
          : { 3: options?.[0], 4: options?.[1] },
      };
    };
    return { 0: encoded, 1: findIndices(inputs), 2: findIndices(outputs), 3: operators.map(encodeOperator) };
  });
  const encodeMap = (map) => Object.entries(map).map(([name, index]) => ({ 0: name, 1: index }));
  return encodeFlatBuffer({
    0: 3,
    1: codes,
    2: tables,
    4: buffers,
    7: signatures.map(({ key, subgraph, inputs, outputs }) => ({
      0: encodeMap(inputs),
      1: encodeMap(outputs),
      2: key,
      4: subgraph,
    })),
  });
}

/** The FlexBuffer of a Flex operator: a vector of two strings, of which the second is a short `NodeDef`. */
export const flexOptions = (nodeDef) =>
  Uint8Array.of(
    0,
    0,
    nodeDef.length,
    ...nodeDef,
    0,
    2,
    nodeDef.length + 4,
    nodeDef.length + 3,
    20,
    20,
    4,
    40,
    1,
  );

/** A FlexBuffer map of integers below 128. */
export function flexMap(map) {
  const keys = Object.keys(map).sort(),
    bytes = [],
    starts = keys.map((key) => bytes.push(...Buffer.from(key), 0) - key.length - 1);
  const keysStart = bytes.push(keys.length);
  for (const start of starts) bytes.push(bytes.length - start);
  bytes.push(
    bytes.length - keysStart,
    1,
    keys.length,
    ...keys.map((key) => map[key]),
    ...keys.map(() => 4),
    2 * keys.length,
    36,
    1,
  );
  return Uint8Array.from(bytes);
}

/** `[?, ?, ?, 3]` through a convolution of stride 2, then a loop that doubles the batch while it is below 4. */
export const CONV_LOOP_MODEL = model([
  {
    tensors: [
      "serving_default_image:0: [?, ?, ?, 3]",
      "w: [8, 3, 3, 3]",
      "b: [8]",
      "net/conv/Relu;net/conv/Conv2D: [?, ?, ?, 8]",
      "y: [?, ?, ?, 8]",
    ],
    inputs: [0],
    outputs: ["y"],
    operators: [
      operator("CONV_2D", [0, "w", "b"], 3, [1, { 0: 1, 1: 2, 2: 1 }]),
      operator("WHILE", [3], "y", [93, { 0: 1, 1: 2 }]),
    ],
  },
  {
    tensors: [
      "x: []",
      "shape: int32[4]",
      "zero: int32[] = 0",
      "batch: int32[]",
      "four: int32[] = 4",
      "go: bool[]",
    ],
    inputs: ["x"],
    outputs: ["go"],
    operators: [
      operator("SHAPE", ["x"], "shape"),
      operator("GATHER", ["shape", "zero"], "batch"),
      operator("LESS", ["batch", "four"], "go"),
    ],
  },
  {
    tensors: ["x: []", "y: []"],
    inputs: ["x"],
    outputs: ["y"],
    operators: [operator("CONCATENATION", ["x", "x"], "y")],
  },
], { signatures: [{ key: "serving_default", subgraph: 0, inputs: { image: 0 }, outputs: { features: 4 } }] });
