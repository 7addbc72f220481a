/** Hyper-connections: ops on several residual streams, `[..., C, H]` or flattened to `[..., C * H]`. */

import { defineOp, type Dim, type InferenceContext, size } from "../../../lib/rule/mod.ts";
import { expectShape, requirePositive } from "./operands.ts";

const ATTRS = { num_branches: size(0) };

interface StreamDims {
  readonly leading: readonly Dim[];
  readonly branches: Dim;
  readonly hidden: Dim;
  readonly isFlattened: boolean;
}

/** The dimensions of input 0, which is flattened unless `branchCount` is 0; undefined for an unknown rank. */
function getStreamDims(c: InferenceContext, branchCount: Dim): StreamDims | undefined {
  const isFlattened = branchCount.value !== 0, { dims } = c.withRankAtLeast(c.input(0), isFlattened ? 1 : 2);
  if (!dims) return undefined;
  const branches = isFlattened ? branchCount : dims.at(-2)!;
  const hidden = isFlattened
    ? c.divide(dims.at(-1)!, branches, "input axis -1 must be a multiple of num_branches")
    : dims.at(-1)!;
  requirePositive(c, { num_branches: branches, hidden_size: hidden }, 0);
  return { leading: dims.slice(0, isFlattened ? -1 : -2), branches, hidden, isFlattened };
}

/** Requires input `i` to hold a gate for each branch or for each feature. */
function checkGate(c: InferenceContext, i: number, name: string, streams: StreamDims): void {
  const { leading, branches, hidden, isFlattened } = streams;
  const suffixes = [[branches], [branches, 1], [branches, hidden]];
  if (isFlattened) suffixes.push([branches.mul(hidden)]);
  expectShape(c, i, name, ...suffixes.map((suffix) => [...leading, ...suffix]));
}

/** Mixes several streams into one. */
export const HyperConnectionPreMix = defineOp({
  name: "HyperConnectionPreMix",
  requiredInputs: [0, 1],
  attrs: ATTRS,
  infer(c, { num_branches }) {
    const streams = getStreamDims(c, num_branches);
    if (streams) checkGate(c, 1, "pre_mix", streams);
    c.setOutput(0, streams ? [...streams.leading, streams.hidden] : c.unknownShape());
  },
  example: { inputs: { streams: ["B", "T", "C", "D"] } },
});

/** Mixes a block's output back into the streams. */
export const HyperConnectionPostMix = defineOp({
  name: "HyperConnectionPostMix",
  requiredInputs: [0, 1, 2],
  attrs: ATTRS,
  infer(c, { num_branches }) {
    const streams = getStreamDims(c, num_branches);
    c.setOutput(0, c.input(0));
    if (!streams) return;
    const { leading, branches, hidden } = streams;
    expectShape(c, 1, "block_output", [...leading, hidden]);
    checkGate(c, 2, "post_mix", streams);
    expectShape(c, 3, "stream_mix", [...leading, branches, branches]);
  },
});

/** Normalizes each stream by its root mean square. */
export const BranchwiseRMSNorm = defineOp({
  name: "BranchwiseRMSNorm",
  attrs: ATTRS,
  infer(c, { num_branches }) {
    const streams = getStreamDims(c, num_branches);
    c.setOutput(0, c.input(0));
    if (!streams) return;
    const { branches, hidden } = streams;
    expectShape(c, 1, "scale", [hidden], [branches.mul(hidden)], [branches, hidden]);
  },
});

/** Gates a value for each stream, and optionally normalizes the result too. */
export const EngramGate = defineOp({
  name: "EngramGate",
  requiredInputs: [0, 1, 2, 3, 4],
  infer(c) {
    const gated = c.merge(c.withRank(c.input(0), 4), c.input(1), "key and query must have the same shape");
    const [batch, length, branches, hidden] = gated.dims as [Dim, Dim, Dim, Dim];
    expectShape(c, 2, "value", [batch, length, hidden]);
    for (const i of [3, 4, 5]) expectShape(c, i, "a normalization scale", [branches, hidden]);
    for (const i of [0, 1]) c.setOutput(i, gated);
  },
});
