import { getBuilder } from "../../lib/graph/mod.ts";
import { Graph, infer, onnx, render } from "../../mod.ts";

/** The body rows of the layer table, as `name | cell | cell`. */
export async function renderLayerRows(inference, options = {}) {
  const markdown = await render(inference, { format: "markdown", math: "unicode", omit: ["io"], ...options });
  return markdown.split("\n").filter((line) => line.startsWith("|")).slice(2)
    .map((line) => line.slice(1, -1).replaceAll("`", "").replace(/\s+/g, " ").trim());
}

/** A ResNet whose module paths are in its nodes' `metadata`, in the names of its `nodes` or `weights`, or in `none`. */
export function inferResnet(naming, options) {
  const g = new Graph(), builder = getBuilder(g);
  let count = 0;
  function addNode(modules, op, inputs, attrs = {}, weightShape) {
    const path = modules.map(([name]) => name), id = ++count;
    const weightName = naming === "weights" ? `${path.join(".")}.weight` : `val_${id}`;
    const name = naming === "nodes" ? `/${[...path, op.name].join("/")}_${id}` : `${op.name}_${id}`;
    const weights = weightShape ? [g.weight(weightName, weightShape)] : [];
    const node = g.addNode(op, [...inputs, ...weights], attrs, { name });
    const metadata = () => ({ modules: modules.map(([name, className]) => ({ name, className })) });
    if (naming === "metadata") builder.replaceNode(node.id, { ...node, metadata });
    return node.outputs[0];
  }
  const addConv = (modules, name, x, from, to, stride) =>
    addNode([...modules, [name, "nn.Conv2d"]], onnx.Conv, [x], {
      pads: [1, 1, 1, 1],
      strides: [stride, stride],
    }, [to, from, 3, 3]);
  const addRelu = (modules, x) => addNode([...modules, ["relu", "nn.ReLU"]], onnx.Relu, [x]);

  let x = addRelu([], addConv([], "conv1", g.input("x", ["N", 3, "H", "W"]), 3, 8, 2)), from = 8;
  for (const [stage, to] of [8, 16, 32].entries()) {
    for (const index of [0, 1]) {
      const block = [[`layer${stage + 1}`, "nn.Sequential"], [`${index}`, "BasicBlock"]], stride = to / from;
      const y = addConv(
        block,
        "conv2",
        addRelu(block, addConv(block, "conv1", x, from, to, stride)),
        to,
        to,
        1,
      );
      const shortcut = stride === 1 ? x : addConv(block, "downsample", x, from, to, stride);
      [x, from] = [addRelu(block, addNode(block, onnx.Add, [y, shortcut])), to];
    }
  }
  x = addNode([], onnx.Flatten, [
    addNode([["avgpool", "nn.AdaptiveAvgPool2d"]], onnx.GlobalAveragePool, [x]),
  ]);
  addNode([["fc", "nn.Linear"]], onnx.MatMul, [x], {}, [32, 10]);
  return infer(g, options);
}

/** A pre-norm transformer of single ops, with only generated names. */
export function inferTransformer(layerCount, { delaysFirstValue = false } = {}) {
  const g = new Graph(), createWeight = (...shape) => g.weight(g.createUniqueName("val"), shape);
  const addLinear = (x, from, to) => g.add(onnx.MatMul, [x, createWeight(from, to)]);
  const addNorm = (x) => g.add(onnx.LayerNormalization, [x, createWeight(16)]);
  const addReshape = (x, shape) => g.add(onnx.Reshape, [x, g.constant(shape)]);
  const splitHeads = (x, perm) =>
    g.add(onnx.Transpose, [addReshape(addLinear(x, 16, 16), [0, 0, 2, 8])], { perm });
  let x = g.add(onnx.Gather, [createWeight(100, 16), g.input("tokens", ["N", "T"], "int64")]);
  for (let i = 0; i < layerCount; i++) {
    const normalized = addNorm(x);
    const [query, key] = [[0, 2, 1, 3], [0, 2, 3, 1]].map((perm) => splitHeads(normalized, perm));
    const addValue = () => splitHeads(normalized, [0, 2, 1, 3]);
    const value = delaysFirstValue && i === 0 ? undefined : addValue();
    const weights = g.add(onnx.Softmax, [g.add(onnx.MatMul, [query, key])]);
    const heads = g.add(onnx.MatMul, [weights, value ?? addValue()]);
    const merged = addReshape(g.add(onnx.Transpose, [heads], { perm: [0, 2, 1, 3] }), [0, 0, 16]);
    x = g.add(onnx.Add, [x, addLinear(merged, 16, 16)]);
    x = g.add(onnx.Add, [x, addLinear(g.add(onnx.Relu, [addLinear(addNorm(x), 16, 64)]), 64, 16)]);
  }
  addLinear(x, 16, 100);
  return infer(g);
}
