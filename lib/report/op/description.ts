/** Describes an op by running its shape function on symbols. */

import { checkOptions, createArgumentError } from "../../base/mod.ts";
import { Dim, printCondition } from "../../dim/mod.ts";
import type { Assumption } from "../../infer/mod.ts";
import type { Op } from "../../rule/mod.ts";
import { type Shape, TensorInfo } from "../../shape/mod.ts";
import { type DescribeOptions, getExampleConstraints, type Given, runExample } from "./example.ts";
import { keepsShape } from "./probe.ts";

/** A number or a formula, as the JSON report writes them. */
export type Size = number | string;

/** An input or an output of a described op. */
export interface OpTensor {
  /** An input's name; empty for an output. */
  readonly name: string;
  /** Null for an unknown rank. */
  readonly shape: readonly Size[] | null;
  /** Its elements, if they are known. */
  readonly values?: readonly Size[];
}

/** An attribute of a described op. */
export interface OpAttribute {
  /** Its name. */
  readonly name: string;
  /** Its type, such as "an integer". */
  readonly expects: string;
  /** Whether it must be given. */
  readonly required: boolean;
  /** Its default, if it has one. */
  readonly default?: unknown;
  /** The value that the formulas use, if not the default. Each formula in it is `{ formula }`. */
  readonly value?: unknown;
}

/** An op's general formula, as JSON-serializable data. */
export interface OpDescription {
  /** The op. */
  readonly name: string;
  /**
   * `formula`: the outputs are given for the inputs shown. `same`: the first output has the first input's
   * shape, whatever that is. `open`: no one formula describes it.
   */
  readonly kind: "formula" | "same" | "open";
  /** The inputs that the shape function ran on. */
  readonly inputs: readonly OpTensor[];
  /** The outputs that it inferred. */
  readonly outputs: readonly OpTensor[];
  /** The attributes that the shape function reads. */
  readonly attributes: readonly OpAttribute[];
  /** The constraints on the dimensions. */
  readonly constraints: readonly { readonly formula: string; readonly reason: string }[];
  /** Conditions that the formulas depend on, but the op does not require. */
  readonly assumptions: readonly { readonly formula: string; readonly reason: string }[];
  /** The symbols that the shape function created, each with its formula or the reason that it has none. */
  readonly symbols: readonly { name: string; formula?: string; reason?: string; atMost?: Size }[];
  /** Its multiply-accumulates, if they are counted. */
  readonly macs?: Size;
  /** The same for each element of the first output, where that is a whole number. */
  readonly macsPerElement?: Size;
}

function describeTensor(name: string, { shape, values }: TensorInfo): OpTensor {
  const known = values?.map((x) => x instanceof Dim ? x.toJSON() : x);
  const isKnown = known?.every((x) => typeof x === "number" || typeof x === "string");
  return { name, shape: shape.toJSON(), ...isKnown && { values: known as Size[] } };
}

/** Converts a parsed attribute `value` to JSON, or returns `given` if it has no JSON form. */
function toJsonValue(value: unknown, given: unknown = value): unknown {
  if (value instanceof Dim) return value.value ?? { formula: String(value) };
  if (value instanceof TensorInfo) return toJsonValue(value.values);
  if (Array.isArray(value)) return value.map((item) => toJsonValue(item));
  if (typeof value !== "object" || !value) return value;
  return "dims" in value ? toJsonValue(value.dims) : typeof given === "string" ? given : "…";
}

const describeAttributes = (op: Op, given: Given, values = given): OpAttribute[] =>
  Object.entries(op.attrs).map(([name, attribute]) => ({
    name,
    expects: attribute.typeDescription,
    required: !attribute.optional,
    default: toJsonValue(attribute.defaultValue),
    value: name in given ? toJsonValue(values[name], given[name]) : undefined,
  }));

function dividePerElement(total: Dim, { dims }: Shape): Dim | undefined {
  const count = dims?.reduce((product, size) => product.mul(size), Dim.of(1));
  const quotient = count?.value === 0 ? undefined : count && total.floorDiv(count);
  return quotient?.mul(count!).structurallyEquals(total) ? quotient : undefined;
}

/**
 * Derives an op's general formula and constraints. Throws if its shape function rejects the options.
 * @param op The op, such as `onnx.Conv`.
 * @param options Overrides for the inputs and attributes of the op's `example`.
 */
export function describeOp(op: Op, options: DescribeOptions = {}): OpDescription {
  if (!op?.attrs) throw createArgumentError("describeOp", "op", "an op, such as onnx.Conv", op);
  checkOptions("describeOp", options, ["attrs", "inputs", "bindings", "assume"]);
  const { name } = op, { inputs = {}, bindings = {} } = options;
  if (!op.example && Object.keys(inputs).length === 0) {
    const { attrs = {} } = options, kind = keepsShape(op, attrs) ? "same" : "open";
    const emptyFields = { inputs: [], outputs: [], constraints: [], assumptions: [], symbols: [] };
    return { name, kind, ...emptyFields, attributes: describeAttributes(op, attrs) };
  }

  const symbolic = runExample(op, options),
    inference = Object.keys(bindings).length > 0 ? symbolic.bind(bindings) : symbolic;
  const node = inference.graph.nodes[0]!, [c, values] = inference.createContext(node);
  const macs = op.cost?.(c, values);
  const describeCondition = ({ condition, reason }: Assumption): OpDescription["assumptions"][number] => ({
    formula: printCondition(condition),
    reason,
  });
  return {
    name,
    kind: "formula",
    inputs: node.inputs.flatMap((tensor) =>
      tensor ? describeTensor(tensor.name, inference.info(tensor)) : []
    ),
    outputs: node.outputs.map((tensor) => describeTensor("", inference.info(tensor!))),
    attributes: describeAttributes(op, node.attrs, values),
    constraints: getExampleConstraints(inference).map(describeCondition),
    assumptions: inference.assumptions.filter(({ node }) => node).map(describeCondition),
    symbols: inference.symbols.filter(({ kind }) => kind === "unknown" || kind === "defined").map((
      { name, formula, reason, max },
    ) => ({ name, formula: formula?.toString(), reason, atMost: max?.toJSON() })),
    macs: macs?.toJSON(),
    macsPerElement: macs && dividePerElement(macs, c.output(0))?.toJSON(),
  };
}
