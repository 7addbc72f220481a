/** Finding the ranks that a node accepts for its inputs of unknown rank, by running its shape function on each. */

import { ShapeError, SymshapeError } from "../../base/mod.ts";
import type { Node, Tensor } from "../../graph/mod.ts";
import { readAttributes } from "../../rule/mod.ts";
import { MAX_RANK, TensorInfo } from "../../shape/mod.ts";
import { Driver, lookUpTensor } from "./driver.ts";
import type { Run } from "./initialize.ts";

type Ranks = ReadonlyMap<Tensor, number>;

/** Ranks are tried up to this many past the least that works plus the output rank, and once at MAX_RANK. */
const RANKS_TRIED = 8;
/** With more unranked inputs than this, their ranks are not tried in combination. */
const MAX_COMBINED_INPUTS = 3;

/** The nodes that have an error or a warning. */
export function getReportedNodes({ driver }: Run): Set<Node | undefined> {
  return new Set(driver.constraints.getPayloads("diagnostic").map(({ node }) => node));
}

/** The distinct inputs of `node` that are tensors of unknown rank. */
export function getUnrankedInputs({ frame }: Run, node: Node): Tensor[] {
  return [...new Set(node.inputs)].filter((input): input is Tensor => {
    const info = input && lookUpTensor(frame, input);
    return !!info && !info.shape.dims && !info.details.contents && !info.details.failed;
  });
}

/** Whether `node` can give the outputs that it has, if tensors of unknown rank have the ranks from `getRank`. */
function acceptsRanks(run: Run, node: Node, getRank: (tensor: Tensor) => number | undefined): boolean {
  const reserved = new Map([[-1, [...run.driver.symbols.all.values()]]]);
  const driver = new Driver(run.driver.scopes.current.createChild(), run.settings.bindings, reserved);
  const inputs: (TensorInfo | undefined)[] = [], outputs = node.outputs.map(() => TensorInfo.UNKNOWN);
  const c = driver.createContext(node, inputs, outputs);
  const getInfo = (tensor: Tensor): TensorInfo => {
    const info = lookUpTensor(run.frame, tensor);
    return info.shape.dims ? info : info.reshaped(c.unknownShapeOfRank(getRank(tensor)));
  };
  inputs.push(...node.inputs.map((tensor) => tensor && getInfo(tensor)));
  try {
    node.op.infer!(c, readAttributes(node.op.attrs, node.attrs, driver.symbols.declareAttribute));
    node.outputs.forEach((tensor, i) => tensor && c.merge(c.output(i), getInfo(tensor).shape));
    return true;
  } catch (error) {
    if (!(error instanceof SymshapeError)) throw error;
    // Exceeding a limit excludes no rank.
    return !(error instanceof ShapeError);
  }
}

/** The ranks of `input` that `node` accepts, in increasing order, where other tensors have the ranks in `fixed`. */
function* generateRanks(run: Run, node: Node, input: Tensor, fixed: Ranks): Generator<number> {
  const outputRank = Math.max(
    0,
    ...node.outputs.map((output) => output && lookUpTensor(run.frame, output).shape.rank || 0),
  );
  let last = MAX_RANK;
  const accepts = (rank: number): boolean =>
    acceptsRanks(run, node, (tensor) => tensor === input ? rank : fixed.get(tensor));
  for (let rank = 0; rank <= last; rank++) {
    if (!accepts(rank)) continue;
    last = Math.min(last, rank + outputRank + RANKS_TRIED);
    yield rank;
  }
  if (last < MAX_RANK && accepts(MAX_RANK)) yield MAX_RANK;
}

/** Whether `node` accepts some ranks for `inputs`. True if there are too many inputs to tell. */
export function hasFeasibleRanks(run: Run, node: Node, inputs: readonly Tensor[]): boolean {
  const candidates = inputs.length === 1
    ? [generateRanks(run, node, inputs[0]!, new Map()).take(1).toArray()]
    : inputs.map((input) => [...generateRanks(run, node, input, new Map())]);
  if (inputs.length > MAX_COMBINED_INPUTS) return candidates.every((ranks) => ranks.length > 0);
  const search = (chosen: readonly number[]): boolean =>
    chosen.length === inputs.length
      ? acceptsRanks(run, node, (tensor) => chosen[inputs.indexOf(tensor)])
      : candidates[chosen.length]!.some((rank) => search([...chosen, rank]));
  return search([]);
}

/** The tensors for which their consumers accept one rank only. It walks backward, so that one rank leads to the next. */
export function findCertainRanks(run: Run): Ranks {
  const ranks = new Map<Tensor, number>(), reported = getReportedNodes(run);
  for (const node of run.frame.graph.nodes.toReversed()) {
    if (!node.op.infer || reported.has(node)) continue;
    for (const input of getUnrankedInputs(run, node)) {
      if (ranks.has(input) || run.settings.knownShapes.has(input)) continue;
      const accepted = generateRanks(run, node, input, ranks).take(2).toArray();
      if (accepted.length === 1) ranks.set(input, accepted[0]!);
    }
  }
  return ranks;
}
