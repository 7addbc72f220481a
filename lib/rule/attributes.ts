/** One declaration of an attribute gives its TypeScript type, its default, its validation and its docs. */

import { InputError } from "../base/mod.ts";
import { Dim } from "../dim/mod.ts";
import { dim, type DimLike } from "../formula/mod.ts";
import { type DType, TensorInfo } from "../shape/mod.ts";
import type { RuleInput } from "./op.ts";
import type { Subgraph } from "./subgraph.ts";

/**
 * Adds the symbols of an attribute to the inference, and returns it with bindings applied.
 * @internal
 */
export type DeclareSize = (size: Dim, min: number) => Dim;

/** An attribute that is given as `Given` and that a shape function sees as `Value`. */
export interface Attribute<Value = unknown, Given = never, Optional extends boolean = boolean> {
  /** What it takes, for messages and docs: "an integer". */
  readonly typeDescription: string;
  /** Whether it may be omitted. */
  readonly optional: Optional;
  /** What stands for it then, as it would be given. */
  readonly defaultValue?: Given;
  /** The value for a shape function, or undefined if `given` is not what it expects. */
  read(given: unknown, declare: DeclareSize): Value | undefined;
  /**
   * Changes an op's `example` so that it is valid with the value `given` of this attribute. With `dropsInputs`,
   * only the returned inputs remain.
   */
  adaptExample?(given: unknown, example: OpExample): Partial<OpExample> & { dropsInputs?: boolean } | false;
}

/** An op's example, with the attributes that the user gave. */
export interface OpExample {
  /** The inputs by name, in order. */
  readonly inputs: Readonly<Record<string, RuleInput>>;
  /** The attributes by name. */
  readonly attrs: Readonly<Record<string, unknown>>;
}

/** `attribute` with an `adaptExample`, which returns the inputs and attributes to replace, or false. */
export const withExample = <A extends Attribute<unknown, unknown>>(
  attribute: A,
  adaptExample: NonNullable<Attribute["adaptExample"]>,
): A => ({ ...attribute, adaptExample });

/** An `adaptExample` result in which each input that is a list of dimensions is mapped. */
export const mapExampleShapes = (
  { inputs }: OpExample,
  map: (shape: readonly (DimLike | null)[]) => readonly (DimLike | null)[],
): Pick<OpExample, "inputs"> => ({
  inputs: Object.fromEntries(
    Object.entries(inputs).map(([name, input]) => [name, Array.isArray(input) ? map(input) : input]),
  ),
});

/** An op's attributes by name. */
export type Attributes = Readonly<Record<string, Attribute<unknown, unknown>>>;

/** The attributes as a shape function sees them. */
export type AttributeValues<A extends Attributes> = {
  readonly [K in keyof A]: A[K] extends Attribute<infer Value, unknown> ? Value : never;
};

/** The attributes as a user passes them. */
export type GivenAttributes<A extends Attributes> =
  & { readonly [K in keyof A]?: A[K]["defaultValue"] }
  & {
    readonly [K in keyof A as A[K]["optional"] extends false ? K : never]: NonNullable<A[K]["defaultValue"]>;
  };

/** Declares an attribute: required without an argument, else with that default. */
export interface AttributeKind<Value, Given = Value> {
  /** It must be given. */
  (): Attribute<Value, Given, false>;
  /** It has a default. */
  (defaultValue: Given): Attribute<Value, Given, true>;
}

/** A new kind of attribute; `read` returns undefined for what it does not accept. */
export function attributeKind<Value, Given = Value>(
  typeDescription: string,
  read: Attribute<Value>["read"],
): AttributeKind<Value, Given> {
  const declare = (defaultValue?: Given): Attribute<Value, Given> => (
    { typeDescription, optional: defaultValue !== undefined, defaultValue, read }
  );
  return declare as AttributeKind<Value, Given>;
}

/** The kind that is a list of another. */
export function listOf<Value, Given>(
  item: Attribute<Value, Given>,
): AttributeKind<readonly Value[], readonly Given[]> {
  return attributeKind(`a list, each ${item.typeDescription}`, (given, declare) => {
    const values = Array.isArray(given) ? given.map((x) => item.read(x, declare)) : [undefined];
    return values.includes(undefined) ? undefined : values as Value[];
  });
}

/**
 * An attribute that a shape function sees as undefined when it is omitted.
 * @param attribute The attribute to make optional.
 */
export const optional = <Value, Given>(
  attribute: Attribute<Value, Given, false>,
): Attribute<Value | undefined, Given, true> => ({ ...attribute, optional: true });

const isIntegral = (x: unknown): x is number | bigint => Number.isInteger(x) || typeof x === "bigint";

/** An integer that cannot be symbolic, such as an axis. */
export const int: AttributeKind<number> = attributeKind(
  "an integer",
  (x) => isIntegral(x) ? Number(x) : undefined,
);
/** A list of integers. */
export const ints: AttributeKind<readonly number[]> = listOf(int());
/** A number. */
export const float: AttributeKind<number> = attributeKind(
  "a number",
  (x) => typeof x === "number" ? x : undefined,
);
/** A list of numbers. */
export const floats: AttributeKind<readonly number[]> = listOf(float());
/** A boolean, which ONNX writes as 0 or 1. */
export const bool: AttributeKind<boolean, boolean | number> = attributeKind(
  "a boolean",
  (x) => typeof x === "boolean" || isIntegral(x) ? Boolean(x) : undefined,
);
/** Any text. */
export const string: AttributeKind<string> = attributeKind(
  "a string",
  (x) => typeof x === "string" ? x : undefined,
);
/** A list of texts. */
export const strings: AttributeKind<readonly string[]> = listOf(string());
/** An element type's name. */
export const dtype: AttributeKind<DType> = attributeKind("an element type", string().read);
/** A constant tensor. */
export const tensor: AttributeKind<TensorInfo> = attributeKind(
  "a tensor",
  (x, declare) => {
    if (!(x instanceof TensorInfo)) return undefined;
    return x.hasSymbols ? x.map((e) => declare(e, -Infinity)) : x;
  },
);
/** A branch, a loop's body or a function. */
export const subgraph: AttributeKind<Subgraph> = attributeKind(
  "a graph",
  (x) => typeof x === "object" && x !== null && "outputs" in x ? x as Subgraph : undefined,
);

/**
 * One of some words; the first is the default.
 * @param words The allowed strings.
 */
export function oneOf<const Word extends string>(...words: [Word, ...Word[]]): Attribute<Word, Word, true> {
  const description = `one of ${words.map((word) => word || `""`).join(", ")}`;
  return attributeKind<Word>(description, (x) => words.find((word) => word === x))(words[0]);
}

/** The padding keywords of PyTorch, TensorFlow, Keras, ONNX, JAX and SciPy. */
const PADDING_KEYWORD =
  /^\s*(same(_?(upper|lower))?|valid|causal|full|explicit|notset|none|zeros|reflect|replicate|circular)\s*$/i;

/** Whether `value` names a kind of padding, and so must not be parsed as a symbol. */
export const isPaddingKeyword = (value: unknown): value is string =>
  typeof value === "string" && PADDING_KEYWORD.test(value);

/** The kind of integer that may be a formula, and is at least `min`: `atLeast(1)(1)` is a stride. */
export function atLeast(min: number): AttributeKind<Dim, DimLike> {
  return attributeKind(
    `an integer or formula${min > -Infinity ? ` of at least ${min}` : ""}`,
    (x, declare) => {
      if (!isIntegral(x) && typeof x !== "string" && !(x instanceof Dim)) return undefined;
      if (min < 1 && isPaddingKeyword(x)) return undefined;
      const size = dim(x);
      return size.isConstant ? (size.constantTerm >= min ? size : undefined) : declare(size, min);
    },
  );
}

/** A formula of any sign, such as a slice bound. */
export const offset: AttributeKind<Dim, DimLike> = atLeast(-Infinity);
/** A list of formulas of any sign. */
export const offsets: AttributeKind<readonly Dim[], readonly DimLike[]> = listOf(offset());
/** A formula that is at least 0, such as a padding. */
export const size: AttributeKind<Dim, DimLike> = atLeast(0);
/** A list of formulas that are at least 0. */
export const sizes: AttributeKind<readonly Dim[], readonly DimLike[]> = listOf(size());
/** A formula that is at least 1, such as a stride. */
export const count: AttributeKind<Dim, DimLike> = atLeast(1);
/** A list of formulas that are at least 1. */
export const counts: AttributeKind<readonly Dim[], readonly DimLike[]> = listOf(count());

/** A shape as TensorFlow's attributes hold one: `null` is an unknown dimension, and "unknown" an unknown rank. */
export const partialShape: AttributeKind<
  { readonly dims: readonly (Dim | undefined)[] | undefined },
  readonly (DimLike | null)[] | "unknown"
> = attributeKind("a shape", (x, declare) => {
  if (x === "unknown") return { dims: undefined };
  const dims = Array.isArray(x)
    ? x.map((item) => item === null ? null : size().read(item, declare))
    : [undefined];
  return dims.includes(undefined) ? undefined : { dims: dims.map((item) => item ?? undefined) };
});

/** Validates what was given against the declarations, and fills in the defaults. */
export function readAttributes<A extends Attributes>(
  declared: A,
  given: Readonly<Record<string, unknown>>,
  declare: DeclareSize,
): AttributeValues<A> {
  const values: Record<string, unknown> = {};
  for (const name in declared) {
    const attribute = declared[name]!, raw = given[name] ?? attribute.defaultValue;
    const value = values[name] = raw === undefined ? undefined : attribute.read(raw, declare);
    if (value !== undefined || raw === undefined && attribute.optional) continue;
    const found = raw === undefined ? "missing" : JSON.stringify(String(raw).slice(0, 80));
    throw new InputError(`attribute ${name} must be ${attribute.typeDescription}, but is ${found}`, {
      code: "invalid-attribute",
      fields: { attribute: name },
    });
  }
  return values as AttributeValues<A>;
}
