import {
  defineOp,
  type InferenceContext,
  type Subgraph,
  subgraph,
  type SubgraphInputs,
} from "../../../lib/rule/mod.ts";

/** Sets the outputs to those of `body`, which runs exactly once on `inputs`. */
export function callSubgraph(c: InferenceContext, body: Subgraph, inputs: SubgraphInputs = c.inputs): void {
  c.inferSubgraph(body, inputs, { keepsVariants: true }).outputs.forEach((info, i) => c.setInfo(i, info));
}

/** Calls a function. A reader renames the op after the function. */
export const Call = defineOp({
  name: "Call",
  attrs: { body: subgraph() },
  outputs: ({ body }) => body.outputs.length,
  infer: (c, { body }) => callSubgraph(c, body),
});
