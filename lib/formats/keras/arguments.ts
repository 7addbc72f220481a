/** Turns the arguments of a call into the inputs and attributes of a node. */

import { getBuilder, type Graph, type Tensor } from "../../graph/mod.ts";
import { type DType, Shape, TensorInfo, type ValuesLike } from "../../shape/mod.ts";
import { MODEL_LIMITS } from "../shared/limits.ts";
import type { CallSite } from "./functional.ts";
import { sortKeys } from "./layer_config.ts";
import { listReferences, Literal, stripLiterals, TensorReference } from "./serialization.ts";

export interface Operands {
  readonly inputs: (Tensor | undefined)[];
  readonly attrs: Record<string, unknown>;
}

/** The constant for a Python scalar, list or array. A scalar has a weak type if `isWeak`. */
export function createConstant(value: unknown, isWeak: boolean): TensorInfo {
  const plain = stripLiterals(value), dims: number[] = [];
  for (let row = plain; Array.isArray(row); row = row[0]) dims.push(row.length);
  const elements = [plain].flat(Infinity), shape = Shape.of(dims);
  const isFloating = [value].flat(Infinity).some((x) =>
    x instanceof Literal || typeof x === "number" && !Number.isInteger(x)
  );
  const numberKind = isFloating ? "float" : "int", [first] = elements;
  const kind = typeof first === "boolean" ? "bool" : typeof first === "string" ? "string" : numberKind;
  const declared: DType = value instanceof Literal ? value.dtype : kind;
  const dtype = /^(int|float)$/.test(declared) && !(isWeak && dims.length === 0) ? `${declared}32` : declared;
  const hasValues = elements.length <= MODEL_LIMITS.constantElements &&
    elements.length === dims.reduce((a, b) => a * b, 1) &&
    elements.every((x) =>
      typeof x === "boolean" || (dtype.includes("float") ? typeof x === "number" : Number.isSafeInteger(x))
    );
  return hasValues ? TensorInfo.constant(elements as ValuesLike, dtype, shape) : new TensorInfo(dtype, shape);
}

/** Adds `info` to `graph` as a constant whose name starts with `name`. */
export const addConstant = (graph: Graph, name: string, info: TensorInfo): Tensor =>
  getBuilder(graph).define(graph.createUniqueName(name), info);

/** The tensors in an argument, in order. Numbers become constants, and `None` is an omitted input. */
export function flattenTensors(
  graph: Graph,
  name: string,
  site: CallSite,
  value: unknown,
): (Tensor | undefined)[] {
  if (value instanceof TensorReference) return [site.resolve(value)];
  if (value === null || value === undefined) return [undefined];
  const isSequence = listReferences(value).length > 0 ||
    Array.isArray(value) && value.some((x) => x instanceof Literal && Array.isArray(x.value));
  if (!isSequence) return [addConstant(graph, `${name}/constant`, createConstant(value, true))];
  return Object.values(sortKeys(value) as object).flatMap((item) => flattenTensors(graph, name, site, item));
}

/** Keras adds these to calls, and they do not affect the shapes of a layer that does not list them. */
const IMPLICIT_ARGUMENTS = ["mask", "training", "name"];

/** Binds the arguments of `site` to `signature`, which has the syntax of `KERAS_SIGNATURES`. */
export function bindArguments(
  site: CallSite,
  signature: string | undefined,
  toInputs: (value: unknown, parameter: string) => (Tensor | undefined)[],
): Operands {
  const parameters = signature?.split(" ") ?? site.args.map((_, i) => `${i}`);
  const keywords = new Map(Object.entries(site.kwargs)),
    inputs: Operands["inputs"] = [],
    attributes: [string, unknown][] = [];
  parameters.forEach((parameter, i) => {
    const [, prefix, name, defaultText] = parameter.match(/^(@|\*\*|\.*)([^=]*)(?:=(.*))?$/)!;
    const value = (i < site.args.length ? site.args[i] : keywords.get(name!)) ??
      (defaultText && JSON.parse(defaultText));
    keywords.delete(name!);
    if (prefix === "**") attributes.push([name!, Object.fromEntries(keywords)]);
    else if (prefix === "@") attributes.push([name!, value]);
    else for (const input of toInputs(value, parameter)) inputs.push(input);
  });
  for (const [name, value] of keywords) {
    if (IMPLICIT_ARGUMENTS.includes(name)) continue;
    const isInput = !signature &&
      (listReferences(value).length > 0 || value instanceof Literal && Array.isArray(value.value));
    if (isInput) toInputs(value, name).forEach((input) => inputs.push(input));
    else attributes.push([name, value]);
  }
  const appendInput = (reference: TensorReference): object => ({
    input: inputs.push(site.resolve(reference)) - 1,
  });
  const plain = attributes.map(([name, value]) => [name, stripLiterals(value, appendInput)]);
  const attrs = Object.fromEntries(plain.filter(([, value]) => value !== undefined));
  while (inputs.length > 0 && !inputs.at(-1)) inputs.pop();
  return { inputs, attrs };
}
