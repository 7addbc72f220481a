/** Turns a model's functions into graphs, and finds each node's op and attributes. */

import { quote, unlessFailed } from "../../base/mod.ts";
import { Graph } from "../../graph/mod.ts";
import { type Op, readAttributes, type Registry } from "../../rule/mod.ts";
import { createLimitError } from "../shared/errors.ts";
import { checkNesting } from "../shared/limits.ts";
import {
  FunctionAttribute,
  type FunctionDef,
  type ModelDef,
  type NodeDef,
  UNRESOLVED,
} from "./definitions.ts";
import { getOutputArguments } from "./output_arguments.ts";

/** The outputs that a model's nodes may have, in all, past the few that any op has. */
const MAX_LISTED_OUTPUTS = 200_000;
const FEW_OUTPUTS = 8;

export interface Operation {
  readonly op: Op;
  readonly attrs: Readonly<Record<string, unknown>>;
}

type FunctionFinder = (target: string | FunctionDef) => Graph | undefined;

/** The state that the graphs of one model share. */
export class OpResolver {
  readonly warnings = new Set<string>();
  readonly model: ModelDef;
  readonly #registry: Registry;
  readonly #build: (definition: FunctionDef, graph: Graph) => void;
  /** Undefined while a function is being built. */
  readonly #graphs = new Map<string | FunctionDef, Graph | undefined>();
  #depth = 0;
  #listedOutputs = 0;

  /** `build` fills a function's graph. */
  constructor(model: ModelDef, registry: Registry, build: (definition: FunctionDef, graph: Graph) => void) {
    this.model = model;
    this.#registry = registry;
    this.#build = build;
  }

  /** Like `resolveOperation`, but a node may also name a function of the library as its op. */
  resolve(node: NodeDef): Operation {
    const isCall = this.model.library.has(node.op) && !this.#registry.find("tf", node.op);
    const body = isCall && this.#getFunctionGraph(node.op);
    if (body) {
      return { op: { ...this.#registry.resolve("symshape", "Call"), name: node.op }, attrs: { body } };
    }
    return resolveOperation(node, this.#registry, this.#getFunctionGraph);
  }

  /** The output arguments of a node's op or function, in order, if they are known. */
  getOutputArguments({ op }: NodeDef): readonly string[] | undefined {
    return this.model.outputArguments.get(op) ?? getOutputArguments(op);
  }

  /** Counts the growth of a node's outputs from `previousCount` to `count` against `MAX_LISTED_OUTPUTS`. */
  checkOutputCount(count: number, previousCount: number): void {
    if (count > FEW_OUTPUTS && (this.#listedOutputs += count - previousCount) > MAX_LISTED_OUTPUTS) {
      throw createLimitError(`its nodes list more than ${MAX_LISTED_OUTPUTS} outputs`);
    }
  }

  readonly #getFunctionGraph: FunctionFinder = (target) => {
    if (this.#graphs.has(target)) {
      return this.#graphs.get(target) ?? this.#warnSkipped(target, "calls itself");
    }
    const definition = typeof target === "string" ? this.model.library.get(target)?.() : target;
    if (!definition) return this.#warnSkipped(target, "is not in the file");
    checkNesting(++this.#depth, "functions");
    this.#graphs.set(target, undefined);
    const graph = new Graph();
    this.#build(definition, graph);
    this.#graphs.set(target, graph);
    this.#depth--;
    return graph;
  };

  #warnSkipped(target: string | FunctionDef, reason: string): undefined {
    const name = typeof target === "string" ? `The function ${quote(target)}` : "A loop";
    this.warnings.add(`${name} ${reason}, so what it gives is unknown`);
  }
}

const createUnsupportedOperation = (name: string): Operation => ({ op: { name, attrs: {} }, attrs: {} });

/** `value` with a graph for each function. Other lists are not copied. */
function resolveFunctions(value: unknown, findFunction: FunctionFinder): unknown {
  if (value instanceof FunctionAttribute) return findFunction(value.target) ?? UNRESOLVED;
  const hasFunctions = Array.isArray(value) && value[0] instanceof FunctionAttribute;
  return hasFunctions ? value.map((item) => resolveFunctions(item, findFunction)) : value;
}

/** A node with an unresolvable attribute gets an op with no shape function, so that its outputs are unknown. */
export function resolveOperation(
  node: NodeDef,
  registry: Registry,
  findFunction: FunctionFinder,
): Operation {
  const op = registry.find("tf", node.op), attrs: Record<string, unknown> = {};
  if (!op) return createUnsupportedOperation(node.op);
  for (const name in op.attrs) {
    const stored = node.attribute(name);
    if (stored === undefined) continue;
    const value = attrs[name] = resolveFunctions(stored, findFunction);
    if (Array.isArray(value) ? value.includes(UNRESOLVED) : value === UNRESOLVED) {
      return createUnsupportedOperation(node.op);
    }
  }
  return { op, attrs };
}

/** The number of an op's outputs; undefined if only their consumers show it. */
export function countOutputs({ op, attrs }: Operation): number | undefined {
  if (!op.outputs) return op.infer ? 1 : undefined;
  // The driver reports a bad attribute, with its node.
  return unlessFailed(() => op.outputs!(readAttributes(op.attrs, attrs, (size) => size)));
}
