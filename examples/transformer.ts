// deno run examples/transformer.ts
// A GPT-style decoder with L blocks of width d, h heads, a vocabulary of V tokens and P positions.

import { cost, formatDim, Graph, infer, layers } from "../mod.ts";

const { add, attention, einsum, embedding, gelu, layerNorm, linear, nameBlock, repeatBlock } = layers;

const graph = new Graph();
const tokens = graph.input("tokens", ["B", "T"], "int64");
const positions = graph.input("positions", ["T"], "int64");

let x = add(embedding(tokens, "V", "d", { name: "wte" }), embedding(positions, "P", "d", { name: "wpe" }));
x = repeatBlock(x, "L", (x) => {
  x = add(x, attention(layerNorm(x), "h", { name: "attn" }));
  return add(x, nameBlock(layerNorm(x), "mlp", (x) => linear(gelu(linear(x, "4d", { name: "up" })), "d")));
}, { name: "blocks", className: "DecoderBlock" });
// The output projection shares the token embedding's weight.
einsum("btd,vd->btv", [layerNorm(x), graph.tensor("wte.weight")], { name: "logits" });

const shapes = infer(graph), { parameters } = cost(shapes);
for (const name of ["wte", "blocks.attn.scores", "blocks.mlp.up", "blocks", "logits"]) {
  console.log(`${name}: ${shapes.of(name)}`);
}
console.log(`parameters: ${formatDim(parameters)}`);
const gpt2 = parameters.evaluate({ L: 12, d: 768, V: 50257, P: 1024 });
console.log(`GPT-2: ${gpt2.toLocaleString("en-US")}`);
