import assert from "node:assert/strict";
import { getBuilder } from "../../lib/graph/mod.ts";
import { Graph, infer, InputError, onnx } from "../../mod.ts";

const getMessages = (graph) => infer(graph).diagnostics.map(({ message }) => message);

Deno.test("nodes may be added in any order", () => {
  const graph = new Graph();
  const y = graph.add(onnx.Relu, ["hidden"]);
  graph.add(onnx.Relu, [graph.input("x", ["N"])], {}, { name: "hidden" });
  assert.equal(`${infer(graph).of(y)}`, "[N]");
  assert.deepEqual(graph.outputs, [y]);
});

Deno.test("a cycle is one error that names its nodes, and the rest is inferred", () => {
  const graph = new Graph(), x = graph.input("x", ["N"]);
  graph.add(onnx.Add, [x, "b"], {}, { name: "a" });
  graph.add(onnx.Relu, ["a"], {}, { name: "b" });
  graph.add(onnx.Relu, ["b"], {}, { name: "behind" });
  const apart = graph.add(onnx.Relu, [x]);
  assert.deepEqual(getMessages(graph), ['Cannot order the graph: it has a cycle, "a" -> "b" -> "a"']);
  assert.equal(`${infer(graph).of(apart)}`, "[N]");
});

Deno.test("a missing tensor and one defined twice are errors that name the node", () => {
  const graph = new Graph();
  graph.add(onnx.Relu, ["ghost"], {}, { name: "r" });
  assert.deepEqual(getMessages(graph), ['Cannot run Relu "r": its input "ghost" is not defined anywhere']);
  graph.input("ghost", [1]);
  graph.add(onnx.Relu, ["ghost"], {}, { name: "r" });
  assert.deepEqual(getMessages(graph), ['Cannot compute "r": it is defined twice']);
});

Deno.test("an axis without a name gets a symbol of its own", () => {
  const graph = new Graph();
  const [a, b] = [graph.input("a", ["image_0"]), graph.input("image", [null, null])];
  assert.equal(`${infer(graph).of(a)} ${infer(graph).of(b)}`, "[image_0] [image_0_2, image_1]");
});

Deno.test("the builder rejects invalid arguments", () => {
  const graph = new Graph();
  graph.input("image", [1]);
  assert.throws(() => graph.input("image", [1]), /has it already/);
  assert.throws(() => graph.input("y", [-1]), /size of -1/);
  assert.throws(() => graph.input("z", [1.5]), InputError);
  assert.throws(() => graph.tensor("imagee"), /did you mean "image"/);
  assert.throws(() => graph.constant([[1], [1, 2]]), /differ in length/);
  assert.throws(() => new Graph().add(onnx.Relu, [graph.tensor("image")]), /not a tensor of this graph/);
});

Deno.test("a snapshot knows descendants, and outlives edits", () => {
  const graph = new Graph(), x = graph.input("x", ["N"]);
  const [a, b] = ["a", "b"].map((name) => graph.addNode(onnx.Relu, [x], {}, { name }));
  const sum = graph.addNode(onnx.Add, ["a", "b"]), snapshot = graph.snapshot();
  graph.remove(sum);
  assert.deepEqual(snapshot.topology.getDescendants(b), [sum]);
  assert.deepEqual(snapshot.topology.getDescendants(a), [sum]);
  assert.deepEqual(graph.nodes, [a, b]);
});

Deno.test("a chain of 100,000 nodes needs no stack", () => {
  const graph = new Graph();
  let x = graph.input("x", ["N"]);
  for (let i = 0; i < 100_000; i++) x = graph.add(onnx.Relu, [x]);
  assert.equal(`${infer(graph).of(x)}`, "[N]");
});

Deno.test("a snapshot after edits finds the order and the errors that a first one would", () => {
  const edits = [
    (g) => g.edit("b", { inputs: ["c"] }),
    (g) => g.edit("c", { inputs: ["a"] }) && g.edit("b", { inputs: ["c"] }),
    (g) => g.remove("b"),
    (g) => g.remove("c"),
    (g) => g.weight("a", [2]),
    (g) => g.add(onnx.Neg, ["x"], {}, { name: "a" }),
    (g) => g.add(onnx.Neg, [g.weight("w", [2])], {}, { name: "d" }),
  ];
  for (const edit of edits) {
    const [first, later] = [false, true].map((isLater) => {
      const g = new Graph();
      ["a", "b", "c"].reduce((x, name) => g.add(onnx.Relu, [x], {}, { name }), g.input("x", [2]));
      if (isLater) g.snapshot();
      edit(g);
      const snapshot = g.snapshot(), producers = snapshot.tensors.map((t) => snapshot.getProducer(t)?.id);
      return [
        snapshot.nodes.map(({ id }) => id),
        snapshot.validationErrors.map(({ context, detail }) => [context, detail]),
        producers,
      ];
    });
    assert.deepEqual(later, first, String(edit));
  }
});

Deno.test("a node keeps its attributes when the caller changes them for the next one", () => {
  const graph = new Graph(), x = graph.input("x", [1, 1, 64]), attrs = { kernel_shape: [2], strides: [2] };
  const first = graph.add(onnx.MaxPool, [x], attrs);
  attrs.strides[0] = 4;
  const second = graph.add(onnx.MaxPool, [x], attrs), shapes = infer(graph);
  assert.deepEqual([first, second].map((y) => shapes.of(y).at(2).value), [32, 16]);
});

Deno.test("a node or an input of another graph cannot be edited", () => {
  const [ours, theirs] = [new Graph(), new Graph()];
  for (const graph of [ours, theirs]) graph.add(onnx.Relu, [graph.input("x", [1])]);
  assert.throws(() => ours.remove(theirs.nodes[0]), /the graph has no such node/);
  assert.throws(() => ours.setShape(theirs.inputs[0], [2]), /not a tensor of this graph/);
});

Deno.test("an alias finds a tensor unless another has that name, and prefixes its axis symbols", () => {
  const g = new Graph();
  getBuilder(g).getAlias = (name) => name.replace(/^p_/, "");
  const weight = g.input("p_weight", [null]);
  assert.deepEqual([g.tensor("weight"), `${infer(g).of("weight")}`], [weight, "[weight_0]"]);
  const bias = g.input("p_bias", [2]), shadowing = g.input("weight", [3]);
  assert.equal(g.tensor("bias"), bias);
  assert.equal(g.tensor("weight"), shadowing);
});
