import assert from "node:assert/strict";
import { Graph, infer, onnx, render } from "../../mod.ts";
import { inferResnet, inferTransformer } from "./networks.ts";
import { inferDecoder, inferUnet } from "./support.ts";

const MODELS = [
  inferResnet("metadata"),
  inferResnet("none"),
  inferTransformer(2),
  inferDecoder(3),
  inferUnet(),
];

Deno.test("no edge contradicts the nodes that it joins", () => {
  for (const inference of MODELS) {
    const { graph } = inference.graph;
    const getShapes = (tensors) => tensors.map((tensor) => String(inference.of(tensor)));
    for (const depth of [undefined, 1, 2, 3, 9]) {
      const modules = graph.toGraphology({ depth });
      assert(modules.size >= modules.order - 1);
      modules.forEachEdge((_, { tensor, shape, targetShape }, from, to, source, target) => {
        const written = source.role === "input"
          ? graph.inputs
          : source.nodes.flatMap(({ outputs }) => outputs);
        const read = target.role === "output" ? graph.outputs : target.nodes.flatMap(({ inputs }) => inputs);
        assert(written.some(({ name }) => name === tensor), `${from} does not compute ${tensor}`);
        assert.equal(String(shape), String(inference.of(tensor)));
        const isRead = getShapes(read).includes(String(targetShape));
        assert(isRead, `${to} reads no ${targetShape}`);
      });
    }
  }
});

Deno.test("the module graph has the diagram's layers, with their types and parameters", () => {
  const modules = inferResnet("metadata").graph.graph.toGraphology();
  assert.deepEqual(modules.outNeighbors("layer1"), ["layer2"]);
  const { type, parameters } = modules.getNodeAttributes("layer2");
  assert.deepEqual([type, parameters.value], ["BasicBlock × 2", 9216]);
});

Deno.test("an arrow shows both shapes where a hidden step reshapes its tensor", async () => {
  assert.match(
    await render(inferResnet("metadata"), { format: "mermaid" }),
    /\|"\[N, 32, 1, 1\] → \[N, 32\]"\|/,
  );
});

Deno.test("a flowchart stays within Mermaid's 50,000 characters", async () => {
  const inferChain = (nameLength) => {
    const g = new Graph();
    let x = g.input("x", ["batch_size", "channel_count", "image_height", "image_width"]);
    for (let i = 0; i < 450; i++) x = g.add(onnx.Relu, [x], {}, { name: `${i}`.padStart(nameLength, "a") });
    return infer(g);
  };
  assert((await render(inferChain(50), { format: "mermaid", all: true })).length <= 50_000);
  await assert.rejects(render(inferChain(120), { format: "mermaid", all: true }), /over 50000 characters/);
});
