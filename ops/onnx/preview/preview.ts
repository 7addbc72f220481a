/** The `ai.onnx.preview` domain: https://onnx.ai/onnx/operators/onnx_aionnxpreview_FlexAttention.html */

import { defineOp, type InferenceContext } from "../../../lib/rule/mod.ts";
import {
  attend,
  computeAttentionCost,
  type Heads,
  joinHeads,
  splitHeads,
} from "../../common/nn/attention.ts";

const readOperands = (c: InferenceContext): [Heads, Heads, Heads] =>
  [0, 1, 2].map((i) => splitHeads(c, c.withRank(c.input(i), 4), undefined)) as [Heads, Heads, Heads];

/** Attention whose scores and probabilities pass through subgraphs that keep their shape. */
export const FlexAttention = defineOp({
  name: "FlexAttention",
  infer: (c) => c.setOutput(0, joinHeads(attend(c, ...readOperands(c)))),
  cost: (c) => computeAttentionCost(...readOperands(c)),
  heads: (c) => readOperands(c)[0].heads,
  example: { inputs: { Q: ["B", "H", "T", "D"], K: ["B", "H", "S", "D"], V: ["B", "H", "S", "E"] } },
});
