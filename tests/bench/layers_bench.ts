/** Building a transformer with `layers`. In each group, linear time is ten times the line before. */

import { Graph, layers } from "../../mod.ts";

const { add, attention, layerNorm, linear, relu } = layers;

const HIDDEN_WIDTHS = { "one hidden width": () => "4*D", "a hidden width for each block": (i) => `F${i}` };

for (const [group, getWidth] of Object.entries(HIDDEN_WIDTHS)) {
  for (const blockCount of [100, 1000, 10_000]) {
    Deno.bench(`${blockCount} blocks`, { group, baseline: blockCount === 100, n: 2, warmup: 1 }, () => {
      let x = new Graph().input("x", ["N", "T", "D"]);
      for (let i = 0; i < blockCount; i++) {
        x = add(x, attention(layerNorm(x), 8));
        x = add(x, linear(relu(linear(layerNorm(x), getWidth(i))), "D"));
      }
    });
  }
}
