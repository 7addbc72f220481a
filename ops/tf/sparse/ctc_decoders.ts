/** Connectionist temporal classification: https://www.tensorflow.org/api_docs/python/tf/raw_ops. */

import { defineOp, type InferenceContext, int } from "../../../lib/rule/mod.ts";
import { expectInput } from "../../common/shape/constraints.ts";
import { setSparseRows } from "../shared/rows.ts";

/** Sets a sparse matrix of labels for each path, all indices first, and then the paths' log probabilities. */
function setPaths(c: InferenceContext, paths: number): void {
  const [steps, batch] = c.withRank(c.input(0), 3).dims;
  expectInput(c, 1, [batch!], "sequence_length axis 0 must equal the batch size (inputs axis 1)");
  const longest = { name: "longest", reason: "it is the maximum number of labels in a sequence", max: steps };
  for (let i = 0; i < Math.min(paths, c.outputs.length); i++) {
    setSparseRows(c, [batch!], longest, "int64", [i, paths + i, 2 * paths + i]);
  }
  c.setOutput(3 * paths, [batch, paths]);
}

const example = { inputs: { inputs: ["T", "N", "C"], sequence_length: ["N"] } };

/** The most probable label at each step. */
export const CTCGreedyDecoder = defineOp({
  name: "CTCGreedyDecoder",
  outputs: () => 4,
  example,
  infer: (c) => setPaths(c, 1),
});

/** The most probable paths that a beam search finds. */
export const CTCBeamSearchDecoder = defineOp({
  name: "CTCBeamSearchDecoder",
  attrs: { top_paths: int() },
  outputs: ({ top_paths }) => 3 * top_paths + 1,
  example: { ...example, attrs: { top_paths: 1 } },
  infer: (c, { top_paths }) => setPaths(c, top_paths),
});
