import assert from "node:assert/strict";
import { encode } from "../../../lib/formats/shared/protobuf/reader.ts";
import { infer, onnx, readModel } from "../../../mod.ts";
import { assertRejects, formatShape, getMessages, inferModel } from "../support.ts";
import { float, graph, localFunction, model, node, reference, tensor, type } from "./build.ts";

const call = (name, inputs, outputs, attrs, overload) =>
  node(name, inputs, outputs, attrs, { domain: "local", overload });
const branching = (output, branch) => node("If", ["c"], output, { then_branch: branch, else_branch: branch });

Deno.test("A node has its attributes, its opset, its notes and gaps for what it leaves out", async () => {
  const attrs = { i: -1, big: 2n ** 62n, f: float(2), s: "é", is: [1, 2], fs: [0.5], ss: ["a"], none: [] };
  const more = { t: tensor("", "int64", [], [4]), tp: type("int32[2]") };
  const properties = {
    "pkg.torch.onnx.name_scopes": "['', 'stem', 'relu']",
    "pkg.torch.onnx.class_hierarchy": "['Net', 'torch.nn.ReLU', 'aten.relu.default']",
    "pkg.torch.onnx.stack_trace": 'File "/src/net.py", line 12, in forward\n    x = self.stem(x)\n' +
      '  File "/lib/torch/nn/modules/activation.py", line 565, in forward\n    return F.relu(x)',
  };
  const options = { name: "n", domain: "ai.onnx", metadata: properties };
  const bytes = model({
    opset: 13,
    inputs: ["x: [1]"],
    nodes: [node("Relu", ["", "x"], ["", "y"], { ...attrs, ...more }, options)],
  });
  const [{ op, opset, inputs, outputs, metadata, attrs: { t, tp, ...plain } }] =
    (await readModel(bytes)).nodes;
  assert.deepEqual(plain, { ...attrs, f: 2 });
  assert.deepEqual([String(t.values), tp.dtype, tp.shape.toNumbers()], ["4", "int32", [2]]);
  assert.deepEqual([op.name, opset], ["Relu", 13]);
  assert.deepEqual(metadata(), {
    modules: [{ name: "", className: "Net" }, { name: "stem", className: "torch.nn.ReLU" }],
    localName: "relu",
    source: { file: "/src/net.py", line: 12 },
  });
  assert.deepEqual([...inputs, ...outputs].map((tensor) => tensor?.name), [undefined, "x", undefined, "y"]);
});

Deno.test("An attribute whose zero is not written is zero", async () => {
  const flatten = encode([1, "x"], [2, "y"], [4, "Flatten"], [5, encode([1, "axis"], [20, 2])]);
  assert.equal(
    formatShape(await inferModel(model({ inputs: ["x: [2, 3]"], nodes: [flatten] })), "y"),
    "[1, 6]",
  );
});

Deno.test("An opset outside the rules' range gives one warning", async () => {
  const warnings = async (opset) => getMessages(await inferModel(model({ opset })));
  assert.deepEqual([await warnings(1), await warnings(29)], [[], []]);
  assert.match(String(await warnings(30)), /^[^;]*opset 30, which is newer[^,]*$/);
});

Deno.test("The tensors of a sequence share a shape only if it is fixed; an optional has one", async () => {
  const inputs = ["a: sequence<int64[2]>", "b: sequence<[N]>", "c: optional<[N, 2]>"];
  const inference = await inferModel(model({ inputs }));
  const held = ["a", "b", "c"].map((name) => inference.info(name)).map(({ dtype, details: { contents } }) =>
    `${dtype} ${contents.common.dtype} ${contents.common.shape.toString(String)}`
  );
  assert.deepEqual(held, ["sequence int64 [2]", "sequence float32 ?", "optional float32 [N, 2]"]);
});

Deno.test("A subgraph reads tensors from around it, even where the nodes are out of order", async () => {
  const inner = graph({ nodes: [node("Relu", ["late"], "deep")], outputs: ["deep"] });
  const outer = graph({
    nodes: [node("Relu", ["middle"], "out"), branching("middle", inner)],
    outputs: ["out"],
  });
  const inference = await inferModel(model({
    inputs: ["c: bool[]", "x: [N, 2]"],
    nodes: [branching("y", outer), node("Transpose", ["x"], "late")],
  }));
  assert.deepEqual([formatShape(inference, "y"), getMessages(inference)], ["[2, N]", []]);
});

Deno.test("A function takes its attributes from the call or its defaults, and has overloads", async () => {
  const body = { name: "F", inputs: ["a"], outputs: ["b"] };
  const inference = await inferModel(model({
    inputs: ["x: [2, 3, 4]"],
    functions: [
      localFunction({
        ...body,
        nodes: [node("Flatten", ["a"], "b", { axis: reference("at") })],
        defaults: { at: 2 },
      }),
      localFunction({
        ...body,
        overload: "turn",
        nodes: [node("Transpose", ["a"], "b", { perm: reference("p") })],
      }),
      localFunction({ ...body, name: "G", nodes: [call("F", ["a"], "b", { at: reference("cut") })] }),
    ],
    nodes: [
      call("F", ["x"], "p"),
      call("F", ["x"], "q", { at: 1 }),
      call("F", ["x"], "r", {}, "turn"),
      call("G", ["x"], "s", { cut: 0 }),
      call("G", ["x"], "t"),
    ],
  }));
  assert.deepEqual([..."pqrst"].map((name) => formatShape(inference, name)), [
    "[6, 4]",
    "[2, 12]",
    "[4, 3, 2]",
    "[1, 24]",
    "[6, 4]",
  ]);
});

Deno.test("A function has its own opset, and an input that the call leaves out is absent in it", async () => {
  const squeeze = localFunction({
    name: "F",
    inputs: ["a", "axes"],
    outputs: ["b"],
    opset: 13,
    nodes: [node("Squeeze", ["a", "axes"], "b")],
  });
  const inference = await inferModel(model({
    inputs: ["x: [1, 3, 1]"],
    initializers: [tensor("first", "int64", [1], [0])],
    functions: [squeeze],
    nodes: [call("F", ["x", "first"], "y"), call("F", ["x"], "z")],
  }));
  assert.deepEqual([formatShape(inference, "y"), formatShape(inference, "z")], ["[3, 1]", "[3]"]);
  assert.equal(inference.graph.nodes[0].attrs.body.nodes[0].opset, 13);
});

Deno.test("Recursion, deep nesting and functions that expand without end are refused", async () => {
  const named = (name, nodes) => localFunction({ name, inputs: ["a"], outputs: ["a"], nodes });
  const read = (functions) => () =>
    readModel(model({ inputs: ["a: [1]"], functions, nodes: [call("F0", ["a"], "b")] }));
  await assertRejects(
    read([named("F0", [call("F1", ["a"], "b")]), named("F1", [call("F0", ["a"], "b")])]),
    "ModelError",
    /"F0" calls itself/,
  );

  const unshared = { t: tensor("", "uint8", [4096], Array(4096).fill(0)) };
  const doubling = Array.from(
    { length: 40 },
    (_, i) => named(`F${i}`, [..."bc"].map((out) => call(`F${i + 1}`, ["a"], out, unshared))),
  );
  await assertRejects(read(doubling), "LimitError", /functions expand to more than/);

  let nested = graph({});
  for (let depth = 0; depth < 70; depth++) {
    nested = graph({ nodes: [node("If", ["c"], "y", { then_branch: nested })] });
  }
  await assertRejects(
    () => readModel(model({ nodes: [branching("y", nested)] })),
    "LimitError",
    /more than 64 deep/,
  );
});

Deno.test("an update follows an edit inside a local function", async () => {
  const f = localFunction({ name: "F", inputs: ["a"], outputs: ["b"], nodes: [node("Relu", ["a"], "b")] });
  const nodes = [call("F", ["x"], "y")];
  const graph = await readModel(model({ inputs: ["x: [N, 6]"], nodes, outputs: ["y"], functions: [f] }));
  const before = infer(graph);
  graph.nodes[0].attrs.body.edit("b", { op: onnx.Shape });
  assert.deepEqual([before, before.update({ override: true })].map((x) => `${x.of("y")}`), ["[N, 6]", "[2]"]);
  // At 0 the rules run again, on the function as it was.
  assert.equal(`${before.bind({ N: 0 }).of("y")}`, "[0, 6]");
});

Deno.test("Names resolve when a node has more outputs than the table of names holds", async () => {
  const parts = Array.from({ length: 100 }, (_, index) => `part${index}`);
  const inference = await inferModel(model({
    opset: 13,
    inputs: ["x: [200]"],
    nodes: [node("Split", ["x"], parts), node("Concat", parts, "y", { axis: 0 })],
    outputs: ["y", "part99"],
  }));
  assert.deepEqual([inference.diagnostics, inference.graph.tensors.length], [[], 102]);
  assert.deepEqual(["y", "part99"].map((name) => inference.of(name).toNumbers()), [[200], [2]]);
});

Deno.test("Two invalid UTF-8 names that decode to the same text are one tensor", async () => {
  const nodes = [0xfe, 0xff].map((byte) => node("Relu", ["x"], [Uint8Array.of(byte)]));
  const { errors } = await inferModel(model({ inputs: ["x: [1]"], nodes }));
  assert.deepEqual(errors.map(({ detail }) => detail), ["it is defined twice"]);
});
