import assert from "node:assert/strict";
import { Graph, infer, tf } from "../../../mod.ts";

Deno.test("a variable's dynamic dimension may change between two gathers", () => {
  const g = new Graph(), indices = g.input("indices", ["N"], "int32");
  const variable = g.add(tf.VarHandleOp, [], { dtype: "float32", shape: [4, null, 8] });
  const outputs = [0, 1].map(() => g.add(tf.ResourceGather, [variable, indices]));
  const inference = infer(g), [first, second] = outputs.map((y) => inference.of(y).dims.map(String));
  assert.deepEqual([first[0], first[2], second[0], second[2]], ["N", "8", "N", "8"]);
  assert.notEqual(first[1], second[1]);
});
