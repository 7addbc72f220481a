import assert from "node:assert/strict";
import { cost, Graph, infer, keras } from "../../../mod.ts";
import { assertTensor } from "../../support.ts";

Deno.test("Keras layers can be added to a built graph", () => {
  const g = new Graph(), image = g.input("image", ["N", "H", "W", 3]);
  const features = g.add(keras.Conv2D, [image], { filters: 8, kernel_size: 3, strides: 2, padding: "same" });
  const logits = g.add(keras.Dense, [features], { units: 2 }), inference = infer(g);
  assertTensor(inference, logits, "float32[N, floor((H + 1)/2), floor((W + 1)/2), 2]");
  assert.equal(cost(inference).parameters.value, 224 + 18);
});
