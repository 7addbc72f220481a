/** The JSON encoding of `torch/_export/serde/schema.py`. */

import { checkRankLimit, type DType } from "../../shape/mod.ts";
import { DamagedError } from "../shared/errors.ts";
import { asList, asObject, asString } from "../shared/json.ts";

/** The major version of the schema that this reader implements. */
export const SCHEMA_VERSION = 8;

const DTYPES: Readonly<Record<number, DType>> = {
  1: "uint8",
  2: "int8",
  3: "int16",
  4: "int32",
  5: "int64",
  6: "float16",
  7: "float32",
  8: "float64",
  9: "complex32",
  10: "complex64",
  11: "complex128",
  12: "bool",
  13: "bfloat16",
  28: "uint16",
  29: "float8_e4m3fn",
  30: "float8_e5m2",
  31: "float8_e4m3fnuz",
  32: "float8_e5m2fnuz",
  33: "float8_e8m0fnu",
  34: "uint32",
  35: "uint64",
};

const decodeDType = (code: unknown): DType | undefined => typeof code === "number" ? DTYPES[code] : undefined;

/** The tag and the value of a union, which is an object with one key. */
export const decodeUnion = (union: unknown): [tag: string, value: unknown] =>
  Object.entries(asObject(union))[0] ?? ["as_none", true];

/** A stored size: a number, or SymPy text. */
export type StoredSize = number | string;

export function decodeSize(size: unknown): StoredSize {
  const [tag, value] = decodeUnion(size);
  if (tag === "as_expr") return asString(asObject(value).expr_str);
  if (Number.isSafeInteger(value) && value as number >= 0) return value as number;
  throw new DamagedError("a size is neither a non-negative integer nor an expression");
}

/** A tensor's stored type. */
export interface TensorMeta {
  readonly dtype: DType | undefined;
  readonly sizes: readonly StoredSize[] | undefined;
}

export function decodeTensorMeta(meta: unknown): TensorMeta {
  const { dtype, sizes } = asObject(meta);
  checkRankLimit(asList(sizes).length);
  return { dtype: decodeDType(dtype), sizes: Array.isArray(sizes) ? sizes.map(decodeSize) : undefined };
}

/** An argument that names a value of the graph. */
export class ValueName {
  readonly name: string;
  /** Whether the value is a Python number, and not a tensor. */
  readonly isScalar: boolean;

  constructor(name: unknown, isScalar: boolean) {
    if (typeof name !== "string" || name === "") throw new DamagedError("a value has no name");
    this.name = name;
    this.isScalar = isScalar;
  }
}

/** A literal Python number. JavaScript's numbers do not tell `2` from `2.0`. */
export class Literal {
  readonly value: number | bigint | boolean | undefined;
  readonly dtype: DType;

  constructor(value: Literal["value"], dtype: DType) {
    this.value = value;
    this.dtype = dtype;
  }
}

/** An argument that is a graph, still in JSON. */
export class EmbeddedGraph {
  readonly json: unknown;

  constructor(json: unknown) {
    this.json = json;
  }
}

/** One argument, or an entry of a list. Undefined is `None`, or a value that affects no shape. */
export type Item = ValueName | Literal | EmbeddedGraph | string | undefined;
export type Argument = Item | Item[];

const INT64_MAX = 2n ** 63n - 1n;

function decodeInteger(value: unknown): Literal {
  if (!Number.isInteger(value)) throw new DamagedError("an integer argument is not an integer");
  const number = value as number;
  // `JSON.parse` rounds the end of an open slice, INT64_MAX, up.
  return new Literal(
    Number.isSafeInteger(number) ? number : number >= 2 ** 63 ? INT64_MAX : BigInt(number),
    "int64",
  );
}

function decodeItem(tag: string, value: unknown): Item {
  // These are unions of a name and a literal.
  if (/^as_(sym_|optional_tensor)/.test(tag)) [tag, value] = decodeUnion(value);
  switch (tag) {
    case "as_tensor":
      return new ValueName(asObject(value).name, false);
    case "as_name":
      return new ValueName(value, true);
    case "as_int":
      return decodeInteger(value);
    case "as_float":
      // Infinities and NaN are written as text.
      return new Literal(typeof value === "number" ? value : Number(asString(value)), "float64");
    case "as_bool":
      return new Literal(value === true, "bool");
    case "as_complex":
      return new Literal(undefined, "complex128");
    case "as_string":
    case "as_operator":
      return asString(value);
    case "as_scalar_type":
      return decodeDType(value) ?? "unknown";
    case "as_graph":
      return new EmbeddedGraph(asObject(value).graph);
  }
}

export function decodeArgument(argument: unknown): Argument {
  const [tag, value] = decodeUnion(argument);
  if (!Array.isArray(value)) return decodeItem(tag, value);
  return value.map((item) => decodeItem(tag.slice(0, -1), item));
}

/** The items of the arguments in `list`, with lists flattened. */
export const decodeItems = (list: unknown): Item[] => asList(list).flatMap(decodeArgument);
