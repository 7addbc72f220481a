/** Runs an op's shape function on its `example`, with the user's overrides. */

import { InputError, quote, suggestName, SymshapeError } from "../../base/mod.ts";
import { type Bindings, Dim, ge, printCondition } from "../../dim/mod.ts";
import { type Constraint, type Inference, runRule } from "../../infer/mod.ts";
import type { Op, PartialShape, RuleInput } from "../../rule/mod.ts";
import type { ValuesLike } from "../../shape/mod.ts";

/** Overrides for an op's `example`. */
export interface DescribeOptions {
  /** Shapes for some inputs by name, or for all in order. */
  readonly inputs?: Readonly<Record<string, PartialShape>>;
  /** Attributes, and the elements of constant inputs such as a Reshape's `shape`. */
  readonly attrs?: Readonly<Record<string, unknown>>;
  /** As for `infer`. */
  readonly assume?: readonly string[];
  /** Values for some symbols. */
  readonly bindings?: Bindings;
}

type Inputs = Record<string, RuleInput>;
export type Given = Record<string, unknown>;

const normalizeInput = (input: RuleInput): { shape?: PartialShape; dtype?: string; values?: unknown } =>
  !input || Array.isArray(input) || "dims" in input ? { shape: input as PartialShape } : input as object;

function getRank(input: RuleInput): number | undefined {
  const { shape } = normalizeInput(input);
  return shape && "dims" in shape ? shape.rank : shape?.length;
}

const sortLetters = (word: string): string => [...word].sort().join("");

/**
 * The example with its axes permuted to a layout attribute in `overrides`, such as `NHWC` to `NCHW`. A layout
 * that starts with `N` applies to the data and the attributes; any other applies to the filter.
 */
function permuteExample(op: Op, overrides: Given): { inputs: Inputs; attrs: Given } {
  const inputs: Inputs = { ...op.example?.inputs }, attrs: Given = { ...op.example?.attrs };
  for (const [name, layout] of Object.entries(overrides)) {
    const to = typeof layout === "string" ? layout.split("_")[0] : undefined;
    const from = attrs[name] ?? op.attrs[name]?.defaultValue;
    if (typeof from !== "string" || typeof to !== "string" || sortLetters(from) !== sortLetters(to)) continue;
    const hasLayoutRank = (list: unknown): list is unknown[] =>
      Array.isArray(list) && list.length === from.length;
    const permuteList = <T>(list: readonly T[]): T[] => [...to].map((letter) => list[from.indexOf(letter)]!);
    const isDataLayout = from.startsWith("N");
    for (const [key, input] of Object.entries(inputs)) {
      const { values, dtype } = normalizeInput(input), list = values ?? input;
      if (!hasLayoutRank(list) || (list[0] === "N" || list[0] === 1) !== isDataLayout) continue;
      inputs[key] = (values ? { dtype, values: permuteList(list) } : permuteList(list)) as RuleInput;
    }
    for (const [key, list] of Object.entries(attrs)) {
      if (isDataLayout && hasLayoutRank(list)) attrs[key] = permuteList(list);
    }
  }
  return { inputs, attrs };
}

/** The example, valid for the attributes in `overrides`. */
function adaptExample(op: Op, overrides: Given): { inputs: Inputs; attrs: Given } {
  let { inputs, attrs } = permuteExample(op, overrides);
  for (const [name, value] of Object.entries(overrides)) {
    const changes = op.attrs[name]?.adaptExample?.(value, { inputs, attrs: { ...attrs, ...overrides } });
    if (!changes) continue;
    inputs = { ...!changes.dropsInputs && inputs, ...changes.inputs };
    attrs = { ...attrs, ...changes.attrs };
  }
  return { inputs, attrs };
}

function overrideInputs(op: Op, example: Inputs, overrides: NonNullable<DescribeOptions["inputs"]>): Inputs {
  const inputs = { ...example }, names = Object.keys(inputs), given = Object.keys(overrides);
  const findInputName = (name: string): string | undefined =>
    names.find((x) => x === name) ?? names.find((x) => x.toLowerCase() === name.toLowerCase());
  const unknownName = given.find((name) => !findInputName(name));
  if (unknownName !== undefined && given.length >= names.length) return { ...overrides };
  for (const name of given) {
    const fail = (detail: string): never => {
      throw new InputError(detail, { context: `Cannot give ${op.name} a shape for ${quote(name)}` });
    };
    const target = findInputName(name) ??
      fail(`its inputs are ${names.join(", ")}${suggestName(name, names)}`);
    const { dtype, values } = normalizeInput(inputs[target]);
    if (values !== undefined) fail("it is a constant, whose elements are set like an attribute");
    inputs[target] = { shape: overrides[name], dtype };
  }
  return inputs;
}

/** The constraints, except the lower bounds that come from attribute declarations. */
export const getExampleConstraints = ({ constraints, symbols }: Inference): Constraint[] =>
  constraints.filter(({ condition }) =>
    !symbols.some(({ name, kind, min }) =>
      kind === "attribute" && min && printCondition(condition) === printCondition(ge(Dim.symbol(name), min))
    )
  );

/** Runs the shape function, without the example's attributes that the overrides make redundant or invalid. */
export function runExample(op: Op, { inputs: shapes = {}, attrs = {}, assume }: DescribeOptions): Inference {
  const example = adaptExample(op, attrs),
    inputs = overrideInputs(op, example.inputs, shapes),
    overrides: Given = {};
  for (const [name, value] of Object.entries(attrs)) {
    const { dtype, values } = normalizeInput(Object.hasOwn(inputs, name) ? inputs[name] : undefined);
    // A constant input takes precedence over the attribute that it replaced in a later opset.
    if (values === undefined) overrides[name] = value;
    else inputs[name] = { dtype, values: (Array.isArray(values) ? [value].flat() : value) as ValuesLike };
  }
  const runWithAttributes = (own: Given): Inference =>
    runRule(op, inputs, { ...own, ...overrides }, { assume, outputs: op.example?.outputs, name: op.name })
      .inference;
  const computeFingerprint = (own: Given): string | undefined => {
    try {
      const inference = runWithAttributes(own),
        shapes = inference.graph.outputs.map((tensor) => inference.of(tensor));
      const conditions = getExampleConstraints(inference).map(({ condition }) => printCondition(condition));
      return JSON.stringify([shapes, conditions]);
    } catch (error) {
      if (!(error instanceof SymshapeError)) throw error;
    }
  };

  let own = example.attrs;
  const isRankChanged = Object.values(inputs).some((input, i) =>
    getRank(input) !== getRank(Object.values(example.inputs)[i] ?? input)
  );
  if (!isRankChanged && Object.keys(overrides).length === 0) return runWithAttributes(own);
  for (const name of Object.keys(own).filter((name) => op.attrs[name]!.optional)) {
    const { [name]: value, ...rest } = own,
      before = computeFingerprint(own),
      after = computeFingerprint(rest);
    const isRedundant = after !== undefined && (before ?? after) === after;
    if (isRedundant || isRankChanged && before === undefined && Array.isArray(value)) own = rest;
  }
  return runWithAttributes(own);
}
