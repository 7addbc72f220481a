/** Branches: running one of several subgraphs. */

import {
  and,
  type Condition,
  getConditionSymbols,
  guardDivisors,
  implies,
  type InferenceContext,
  joinVariants,
  mapDims,
  not,
  printCondition,
  quote,
  type Subgraph,
  type SubgraphInputs,
  type SubgraphResult,
  type TensorInfo,
} from "../../../lib/rule/mod.ts";
import { callSubgraph } from "./call.ts";
import { createConditionJoiner, createDataJoiner, joinInfos } from "../containers/lattice_join.ts";
import { findVariantsWithTruth, getTruthCondition } from "../constant_folding/logic.ts";

/** A subgraph and the condition under which it runs; undefined if that depends on data. */
interface Branch {
  readonly graph: Subgraph;
  readonly when: Condition | undefined;
}

/** The operands of a branching op. */
interface BranchOperands<Branches> {
  /** The tensor whose value selects the branch. */
  readonly selector: TensorInfo;
  readonly branches: Branches;
  /** The inputs of each branch. */
  readonly inputs: SubgraphInputs;
}

/** The outputs of one branch, and the condition under which it runs. */
interface Outcome {
  readonly outputs: readonly TensorInfo[];
  readonly when: Condition | undefined;
}

/** Joins the outputs of all `outcomes`. `source` is the graph input that selects one, if any. */
export function joinOutcomes(
  c: InferenceContext,
  outcomes: readonly Outcome[],
  source?: string,
  exampleValue = "true",
): readonly TensorInfo[] {
  const last = outcomes.at(-1)!.outputs;
  const hasDifferentShapes = outcomes.some(({ outputs }) =>
    outputs.some(({ shape }, i) => !shape.structurallyEquals(last[i]!.shape))
  );
  if (source !== undefined && hasDifferentShapes) {
    const option = `--value ${/^[\w./:-]+$/.test(source) ? source : "NAME"}=${exampleValue}`;
    const cause = `The shapes depend on the input ${quote(source)}, which selects a branch`;
    c.warn(`${cause}. To resolve them, give it a value: ${option}, or \`values\` in the library`);
  }
  return outcomes.slice(0, -1).reduceRight((rest, { outputs, when }) => {
    const joiner = when === undefined ? createDataJoiner(c) : createConditionJoiner(c, when);
    return outputs.map((output, i) => joinInfos(output, rest[i]!, joiner));
  }, last);
}

/** Records the constraints that every one of `runs` has or implies. */
function requireSharedConstraints(c: InferenceContext, runs: readonly SubgraphResult[]): void {
  const conjunctions = runs.map((run) => and(...run.constraints.map(({ condition }) => condition)));
  for (const { condition, reason } of runs.flatMap((run) => run.constraints)) {
    if (getConditionSymbols(condition).some((name) => runs.some(({ locals }) => locals.has(name)))) continue;
    // The prover assumes that a divisor is not 0, which may be false where another branch runs.
    const key = printCondition(condition), safe = mapDims(condition, (e) => guardDivisors(e, c.facts));
    const isShared = runs.every((run, i) =>
      run.constraints.some((other) => printCondition(other.condition) === key) ||
      implies(conjunctions[i]!, safe, c.facts.createChild())
    );
    if (isShared) c.require(safe, reason);
  }
}

/** Sets the outputs to those of the one branch that runs. */
export function runBranches(
  c: InferenceContext,
  { selector, branches, inputs }: BranchOperands<readonly Branch[]>,
): void {
  for (const { graph: { outputs: { length } } } of branches) {
    if (length < c.outputs.length || length !== branches[0]!.graph.outputs.length) {
      c.fail(`each branch must have ${c.outputs.length} outputs, but one has ${length}`);
    }
  }
  const canRun = ({ when }: Pick<Branch, "when">): boolean => when === undefined || c.decide(when) !== false;
  const candidates = branches.filter(canRun);
  if (candidates.length === 1) return callSubgraph(c, candidates[0]!.graph, inputs);

  const runs = candidates.map(({ graph, when }) => ({
    ...c.inferSubgraph(graph, inputs, { when: when ?? "data", keepsVariants: true }),
    when,
  }));
  const validRuns = runs.filter((run) => !run.error && canRun(run));
  if (validRuns.length === 0) {
    c.fail(`no branch can run. ${runs.flatMap((run) => run.error ?? []).join(". ")}`);
  }
  for (const { error, when } of runs) {
    if (error && when === undefined) c.warn(`A branch fails if it is taken. ${error}`);
  }
  requireSharedConstraints(c, validRuns);
  const { dtype, details } = selector, source = runs[0]!.when === undefined ? details.source : undefined;
  joinOutcomes(c, validRuns, source, dtype === "bool" ? "true" : "0").forEach((info, i) => {
    const variants = validRuns.flatMap(({ when, outputs }) =>
      when === undefined ? [] : { when, info: outputs[i]! }
    );
    const hasVariants = !info.shape.dims && !info.details.contents && variants.length === validRuns.length;
    c.setInfo(i, hasVariants ? joinVariants(c, variants) : info);
  });
}

/** Runs the first branch where `condition` holds, else the second. The default condition is that `selector` is true. */
export function runIf(
  c: InferenceContext,
  operands: BranchOperands<readonly [Subgraph, Subgraph]>,
  condition: Condition | undefined = getTruthCondition(c, operands.selector),
): void {
  const { selector, branches: [thenGraph, elseGraph] } = operands;
  // The other variants' conditions are shorter than the negation of a disjunction.
  const negation = typeof condition === "object" ? findVariantsWithTruth(c, selector, false) : undefined;
  const otherwise = negation ?? (condition === undefined ? condition : not(condition));
  const branches = [{ graph: thenGraph, when: condition }, { graph: elseGraph, when: otherwise }];
  runBranches(c, { ...operands, branches });
}
