/** The one import of mathjs. It is slow to load, so nothing of it is run until it is first used. */

import type { MathJsInstance } from "npm:mathjs@15.3.0";
// The one-file build: merely resolving the hundreds of modules of `mathjs/number` slows every start.
import defer * as bundle from "npm:mathjs@15.3.0/lib/browser/math.js";

export type {
  ConstantNode,
  FunctionNode,
  MathNode,
  OperatorNode,
  ParenthesisNode,
  RelationalNode,
  SymbolNode,
} from "npm:mathjs@15.3.0";

/** The simplifier, for rule functions only, and the node classes of an integer formula. */
export type MathjsSimplifier = Pick<
  MathJsInstance,
  "simplify" | "ConstantNode" | "FunctionNode" | "OperatorNode" | "SymbolNode"
>;

/** `MathjsSimplifier` with the parser, so that rules may be patterns. */
export type MathjsCore = MathjsSimplifier & Pick<MathJsInstance, "parse">;

/** All of mathjs, for nodes that are returned to users, who may evaluate them. */
export const getMathjs = (): MathJsInstance => bundle.default as MathJsInstance;

/** A factory of mathjs, which creates the function or class named `fn`. */
interface Factory {
  (instance: object): unknown;
  readonly fn: string;
  readonly dependencies: readonly string[];
}

const getNodePath = (kind: string): string => `expression/node/${kind}Node`;

/** Both lists are in dependency order. */
const SIMPLIFIER_FACTORIES = [
  "core/function/typed",
  ...["", "Constant", "Operator", "Symbol", "Function"].map(getNodePath),
];
const PARSER_FACTORIES = [
  ...["Accessor", "Array", "Assignment", "Block", "Conditional", "FunctionAssignment"].map(getNodePath),
  ...["Index", "Object", "Parenthesis", "Range", "Relational"].map(getNodePath),
  "expression/parse",
];

/** Parsing and pattern matching need only numbers, and no function that evaluates. */
const BASE_DEPENDENCIES = {
  config: { number: "number" },
  math: {},
  mathWithTransform: {},
  numeric: Number,
  isBounded: Number.isFinite,
  equal: (a: unknown, b: unknown) => a === b,
  resolve: (node: unknown) => node,
};

/**
 * Adds the factories at `paths` and a simplifier to `dependencies`, which takes a fraction of the time of
 * `getMathjs`. The package does not export their files, so the paths are those of the pinned version.
 */
function instantiateFactories(dependencies: object, paths: readonly string[]): MathjsCore {
  // Only the source, run by Deno, can resolve the package's files.
  if (!("Deno" in globalThis && import.meta.url.endsWith(".ts"))) return getMathjs();
  const { createRequire } = process.getBuiltinModule("node:module");
  const require = createRequire(import.meta.resolve("npm:mathjs@15.3.0/lib/browser/math.js"));
  const instance: Record<string, unknown> = { ...dependencies };
  for (const path of [...paths, "function/algebra/simplify"]) {
    const factory = Object.values(require(`../cjs/${path}.js`))[0] as Factory;
    // A factory refuses a missing dependency even if it never uses it. The prefix `?` marks an optional one.
    for (const name of factory.dependencies) if (!name.startsWith("?")) instance[name] ??= null;
    instance[factory.fn] = factory(instance);
  }
  return instance as MathjsCore;
}

let simplifier: MathjsSimplifier | undefined, core: MathjsCore | undefined;

export const getMathjsSimplifier = (): MathjsSimplifier =>
  simplifier ??= instantiateFactories(BASE_DEPENDENCIES, SIMPLIFIER_FACTORIES);

export const getMathjsCore = (): MathjsCore =>
  core ??= instantiateFactories(getMathjsSimplifier(), PARSER_FACTORIES);
