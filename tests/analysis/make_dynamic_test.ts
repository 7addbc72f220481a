import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { runCommandLine } from "../../lib/cli/main.ts";
import { formatDynamicModel, makeDynamic } from "../../mod.ts";
import { assertFails } from "../cli/support.ts";
import { runModel } from "../differential/runtime.ts";
import { localFunction, model, node, rawData, tensor } from "../formats/onnx/build.ts";
import { assertRejects, inferModel, testInDirectory } from "../formats/support.ts";

const countElements = (dims) => dims.reduce((a, b) => a * b, 1);
const createValues = (dims, seed) =>
  Array.from({ length: countElements(dims) }, (_, i) => Math.sin(seed + i * i));

/**
 * The static export at input shape `dims` of `define(op, dims)`, which returns the output's name. In `op.Add(a, b)`
 * an array is an int64 constant, and a trailing object holds the attributes.
 */
function exportModel(define, dims, { opset = 17, functions } = {}) {
  const nodes = [], initializers = [];
  const addConstant = (dtype, shape, values, name = `c${initializers.length}`) => {
    initializers.push(tensor(name, dtype, shape, values));
    return name;
  };
  const helpers = {
    constant: addConstant,
    weight: (shape, name) => addConstant("float32", shape, createValues(shape, initializers.length), name),
    zeros: (shape) => addConstant("float32", shape, new Array(countElements(shape)).fill(0)),
  };
  const op = new Proxy(helpers, {
    get: (_, type) =>
      helpers[type] ?? ((...operands) => {
        const attrs = operands.at(-1).constructor === Object ? operands.pop() : {},
          name = `${type}${nodes.length}`;
        const inputs = operands.map((x) => Array.isArray(x) ? addConstant("int64", [x.length], x) : x);
        nodes.push(node(type, inputs, name, attrs, { name, domain: type === "Block" ? "local" : undefined }));
        return name;
      }),
  });
  nodes.push(node("Identity", [define(op, dims)], "y"));
  return model({ opset, functions, nodes, initializers, inputs: [`x: [${dims}]`], outputs: ["y: float32"] });
}

async function computeOutput(bytes, dims, values) {
  const [{ outputs, error }] = await runModel(bytes, [{ x: { dims, values } }], { readsValues: true });
  assert.equal(error, undefined);
  return outputs.y;
}

/** Asserts that the converted export computes, for each of 3 samples, what a batch-1 export at `sampleDims` does. */
async function assertConverts(define, dims, shape, sampleDims = dims.slice(1), options) {
  const result = await makeDynamic(exportModel(define, dims, options), { inputs: { x: shape } });
  assert.equal(result.status, "converted", formatDynamicModel(result));
  const samples = [1, 2, 3].map((seed) => createValues(sampleDims, seed));
  const actual = await computeOutput(result.bytes, [3, ...sampleDims], samples.flat());
  const reference = exportModel(define, [1, ...sampleDims], options);
  for (const [index, sample] of samples.entries()) {
    const expected = await computeOutput(reference, [1, ...sampleDims], sample), { length } = expected.values;
    assert.deepEqual(actual.dims, expected.dims.with(0, 3 * expected.dims[0]));
    const errors = expected.values.map((value, i) => Math.abs(value - actual.values[index * length + i]));
    assert.ok(Math.max(...errors) < 1e-4, `sample ${index} differs by ${Math.max(...errors)}`);
  }
  return result;
}

async function assertRefuses(define, dims, shape, cause, convertible, options) {
  const result = await makeDynamic(exportModel(define, dims, options), { inputs: { x: shape } });
  assert.deepEqual(
    [result.status, result.bytes, result.obstacles[0]?.cause, result.convertible],
    ["refused", undefined, cause, convertible],
  );
  return result;
}

const attend = (op, tokens, bias) => {
  const scores = op.MatMul(tokens, op.Transpose(tokens, { perm: [0, 2, 1] }));
  return op.MatMul(op.Softmax(bias ? op.Add(scores, bias) : scores, { axis: -1 }), tokens);
};

const defineClassifier = (op, [n, c, h, w]) =>
  op.Gemm(op.Reshape(op.GlobalAveragePool(op.Reshape("x", [n, c, h * w])), [n, c]), op.weight([c, 5]));

const defineWindowAttention = (hasBias) => (op, [n, h, w, c]) => {
  const windows = op.Transpose(op.Reshape("x", [n, h / 2, 2, w / 2, 2, c]), { perm: [0, 1, 3, 2, 4, 5] });
  const mixed = attend(op, op.Reshape(windows, [n * h * w / 4, 4, c]), hasBias && op.weight([4, 4]));
  return op.Reshape(
    op.Transpose(op.Reshape(mixed, [n, h / 2, w / 2, 2, 2, c]), { perm: [0, 1, 3, 2, 4, 5] }),
    [n, h, w, c],
  );
};

const definePositions = (op, [, t, c]) => op.Add("x", op.weight([1, t, c], "positions"));

Deno.test("Reshape targets become 0 and -1, with no Shape node", async () => {
  const { edits, bytes, outputs } = await assertConverts(defineClassifier, [1, 3, 4, 4], "N,3,H,W", [
    3,
    5,
    2,
  ]);
  assert.deepEqual(edits.map(({ replacement }) => `${replacement}`), ["0,3,-1", "0,3"]);
  assert.deepEqual(outputs, { y: ["N", 5] });
  const { graph } = await inferModel(bytes);
  assert.deepEqual([graph.nodes.length, graph.graph.find("c0")], [5, undefined]);
});

Deno.test("axes are followed through Einsum, Attention and RotaryEmbedding", async () => {
  const defineHeads = (mix) => (op, [n, t, c]) => {
    const heads = op.Transpose(op.Reshape("x", [n, t, 2, c / 2]), { perm: [0, 2, 1, 3] });
    return op.Reshape(op.Transpose(mix(op, heads, n, t), { perm: [0, 2, 1, 3] }), [n, t, c]);
  };
  const einsum = (op, x) =>
    op.Einsum(op.Einsum(x, x, { equation: "bhqd,bhkd->bhqk" }), x, { equation: "bhqk,bhkd->bhqd" });
  await assertConverts(defineHeads(einsum), [1, 5, 8], "N,T,8", [7, 8]);
  const attention = (op, x) => op.Attention(x, x, x, { is_causal: 1 });
  await assertConverts(defineHeads(attention), [1, 5, 8], "N,T,8", [7, 8], { opset: 23 });
  const rotary = (op, x, n, t) => op.RotaryEmbedding(x, op.weight([n, t, 2]), op.weight([n, t, 2]));
  await assertRefuses(defineHeads(rotary), [1, 5, 8], "1,T,8", "varying-constant", [], { opset: 23 });
});

Deno.test("a TopK of a whole dynamic axis is refused, and one of a fixed axis converts", async () => {
  const defineTop = (axis) => (op, dims) => op.TopK("x", [dims[axis]], { axis });
  await assertRefuses(defineTop(1), [1, 5, 8], "N,T,8", "suspected-size", ["N"]);
  assert.equal(
    (await makeDynamic(exportModel(defineTop(2), [1, 5, 8]), { inputs: { x: "N,T,8" } })).status,
    "converted",
  );
});

Deno.test("a batch of 2 is told from two anchors by its offset", async () => {
  await assertConverts(
    (op, [n, , h, w]) => {
      const anchors = op.Mul(op.Reshape("x", [n, 2, 2, h, w]), op.weight([2, 1, 1, 1]));
      return op.Reshape(op.Transpose(anchors, { perm: [0, 1, 4, 3, 2] }), [n, 2 * w, h, 2]);
    },
    [2, 4, 2, 2],
    "N,4,H,W",
    [4, 3, 5],
  );
});

Deno.test("a batch of 1 merged with the heads of sequence-first attention stays unmixed", async () => {
  await assertConverts(
    (op, [n, t]) => {
      const heads = op.Reshape(op.Transpose("x", { perm: [1, 0, 2] }), [t, n * 2, 4]);
      const mixed = attend(op, op.Transpose(heads, { perm: [1, 0, 2] }), op.zeros([n * 2, t, t]));
      return op.Transpose(op.Reshape(op.Transpose(mixed, { perm: [1, 0, 2] }), [t, n, 8]), {
        perm: [1, 0, 2],
      });
    },
    [1, 4, 8],
    "N,T,8",
    [7, 8],
  );
});

Deno.test("a Transpose that was folded into a Reshape at batch 1 is restored, and an initial state repeated", async () => {
  const { edits } = await assertConverts(
    (op, [, t]) => {
      const weights = [op.weight([2, 3, 4]), op.weight([2, 3, 3]), "", "", op.weight([2, 1, 3])];
      const states = op.RNN(op.Reshape("x", [t, 1, 4]), ...weights, {
        hidden_size: 3,
        direction: "bidirectional",
      });
      return op.Reshape(op.Gemm(op.Reshape(states, [t, 6]), op.weight([6, 5])), [1, t, 5]);
    },
    [1, 3, 4],
    "N,T,4",
    [5, 4],
  );
  assert.equal(edits.filter(({ insertsTranspose }) => insertsTranspose).length, 2);
});

Deno.test("a class token is repeated along the batch", async () => {
  await assertConverts(
    (op) => attend(op, op.Concat(op.weight([1, 1, 4]), "x", { axis: 1 })),
    [1, 4, 4],
    "N,T,4",
    [6, 4],
  );
});

Deno.test("an opset without Expand repeats a constant with Tile", async () => {
  await assertConverts((op) => op.Concat(op.weight([1, 2]), "x", { axis: 1 }), [1, 4], "N,4", [4], {
    opset: 7,
  });
});

Deno.test("queries that were repeated for the exported batch are repeated for any batch", async () => {
  await assertConverts(
    (op, [n]) => {
      const queries = op.Reshape(op.Tanh(op.Tile(op.weight([1, 300, 4]), [n, 1, 1])), [n * 2, 150, 4]);
      return op.MatMul(queries, op.Reshape("x", [n * 2, 4, 2]));
    },
    [2, 16],
    "N,16",
  );
});

Deno.test("a uniform constant of the exported shape can be expanded to a computed shape", async () => {
  await assertConverts((op, dims) => op.Add("x", op.Expand(op.zeros(dims), op.Shape("x"))), [2, 4], "N,T", [
    5,
  ]);
});

Deno.test("a split axis is dynamic in the part that no weight fixes, and ambiguous without one", async () => {
  const { constraints } = await assertConverts(defineWindowAttention(true), [1, 4, 4, 2], "N,H,W,2", [
    6,
    2,
    2,
  ]);
  assert.ok(constraints.length > 0);
  await assertRefuses(defineWindowAttention(false), [1, 4, 4, 2], "N,H,W,2", "ambiguous-reshape", ["N"]);
  await assertRefuses(defineWindowAttention(false), [1, 2, 2, 3], "N,H,W,3", "ambiguous-reshape", ["N"]);
});

Deno.test("a Resize follows the axis that its consumer requires, even one that is computed later", async () => {
  await assertConverts(
    (op, [n, c, h, w]) => {
      const large = op.Resize(op.MaxPool("x", { kernel_shape: [2, 2], strides: [2, 2] }), "", "", [
        n,
        c,
        h - 1,
        w - 1,
      ]);
      return op.Add(
        op.Conv(large, op.weight([c, c, 3, 3]), { pads: [1, 1, 1, 1] }),
        op.Conv("x", op.weight([c, c, 2, 2])),
      );
    },
    [1, 2, 6, 6],
    "N,2,H,W",
    [2, 9, 4],
  );
});

Deno.test("a Resize to the input's size is not assumed to follow the input", async () => {
  const define = (op, dims) =>
    op.Resize(op.MaxPool("x", { kernel_shape: [2, 2], strides: [2, 2] }), "", "", dims);
  await assertRefuses(define, [1, 2, 6, 6], "N,2,H,W", "ambiguous-size", ["N"]);
  await assertConverts(define, [2, 2, 6, 6], "N,2,6,6");
});

Deno.test("Expand, Tile and Slice follow the axis that they are joined with", async () => {
  await assertConverts(
    (op, [n, t, c]) => {
      const mean = op.ReduceMean("x", { axes: [1] });
      const trimmed = op.Slice(op.Pad("x", [0, 2, 0, 0, 0, 0]), [0, 0], [n, t], [0, 1]);
      return op.Concat(op.Expand(mean, [n, t, c]), op.Tile(mean, [1, t, 1]), trimmed, "x", { axis: 2 });
    },
    [2, 6, 6],
    "N,T,6",
    [9, 6],
  );
});

Deno.test("gather and scatter indices that were folded at the exported batch are rewritten", async () => {
  await assertConverts(
    (op, [n, t]) => {
      const indices = op.constant("int64", [n, 1, t], Array.from({ length: n * t }, (_, i) => i));
      return op.Gather(op.Flatten("x", { axis: 2 }), indices);
    },
    [1, 4],
    "N,T",
    [6],
  );
  await assertConverts(
    (op, [, t, c]) => {
      const positions = op.ArgMax(op.ReduceSum("x", [2], { keepdims: 0 }), { axis: 1, keepdims: 0 });
      return op.Gather(op.Reshape("x", [t, c]), positions);
    },
    [1, 4, 3],
    "N,T,3",
    [6, 3],
  );
  await assertConverts(
    (op, [n]) => {
      const positions = op.ArgMax(op.ReduceSum("x", [2], { keepdims: 0 }), { axis: 1 });
      const samples = op.constant("int64", [n, 1], Array.from({ length: n }, (_, i) => i));
      return op.GatherND("x", op.Concat(samples, positions, { axis: -1 }));
    },
    [2, 4, 3],
    "N,T,3",
    [6, 3],
  );
  const defineAssignment = (op, [n]) => {
    const indices = op.constant("int64", [n, 1, 2], Array.from({ length: n }, (_, i) => [i, 2]).flat());
    return op.ScatterND("x", indices, op.Neg(op.GatherND("x", indices)));
  };
  for (const n of [1, 2]) await assertConverts(defineAssignment, [n, 4, 3], "N,4,3");
});

Deno.test("axes that the file declares dynamic stay dynamic", async () => {
  const bytes = exportModel((op) => op.Reshape("x", [1, -1, 2, 2]), [1, "T", 4]);
  const { outputs } = await makeDynamic(bytes, { inputs: { x: "N,T,4" } });
  assert.deepEqual(outputs, { y: ["N", "T", 2, 2] });
});

Deno.test("a position table is refused by name, with the axes that can be made dynamic", async () => {
  const text = formatDynamicModel(
    await assertRefuses(definePositions, [1, 4, 4], "N,T,4", "varying-constant", ["N"]),
  );
  assert.match(text, /"positions" \(shape \[1, 4, 4\]\).*\nN can be made dynamic: keep T at 4\.$/);
  await assertRefuses(definePositions, [1, 1, 4], "N,T,4", "varying-constant", ["N"]);
  await assertRefuses((op) => op.MatMul("x", op.weight([4, 2])), [1, 4, 4], "N,T,C", "varying-constant", [
    "N",
    "T",
  ]);
});

Deno.test("literals that may have been computed from a size are refused", async () => {
  const refuse = (define, cause = "suspected-size") =>
    assertRefuses(define, [1, 3, 12], "N,3,T", cause, ["N"]);
  await refuse((op) => op.AveragePool("x", { kernel_shape: [12] }));
  await refuse((op) => op.AveragePool("x", { kernel_shape: [3], strides: [3] }));
  await refuse((op) => op.Conv("x", op.weight([2, 3, 3]), { strides: [2], pads: [0, 1] }));
  await refuse((op) => op.Div(op.ReduceSum("x", [2]), op.constant("float32", [], [12])));
  await refuse((op) => op.Pad("x", [0, 0, 0, 0, 0, 4]));
  await refuse((op) => op.Concat("x", op.zeros([1, 3, 12]), { axis: 2 }));
  await refuse((op) => op.Gather("x", [11], { axis: 2 }));
  await refuse((op) => op.Slice("x", [0], [12], [2]), "ambiguous-size");
});

Deno.test("a sequence that was exported at length 1 is refused where its positions interact", async () => {
  await assertRefuses((op) => attend(op, "x"), [1, 1, 4], "N,T,4", "unit-size", ["N"]);
});

Deno.test("an output with two candidate axes for a batch of 1 is refused, unless the batch is first already", async () => {
  await assertRefuses(
    (op) => op.Reshape(op.Unsqueeze("x", [0]), [1, 1, 4]),
    [1, 4],
    "N,4",
    "ambiguous-reshape",
    [],
  );
  await assertConverts((op, [n]) => op.Reshape("x", [n, 1, 2, 2]), [1, 4], "N,4");
});

Deno.test("a node that mixes samples is refused", async () => {
  await assertRefuses((op) => op.Softmax("x", { axis: 0 }), [1, 4], "N,4", "batch-mixing", []);
  await assertRefuses((op) => op.Squeeze("x", [0]), [1, 4], "N,T", "batch-mixing", ["T"]);
  await assertRefuses((op) => op.Reshape("x", [3, 2]), [2, 3], "N,3", "ambiguous-reshape", []);
  await assertRefuses((op) => op.Mystery("x"), [1, 4], "N,4", "unsupported-op", []);
});

Deno.test("axes are followed through a function, whose body is never edited", async () => {
  const defineFunction = (nodes) => ({
    opset: 18,
    functions: [localFunction({ name: "Block", inputs: ["a"], outputs: ["b"], nodes })],
  });
  const define = (op, [n]) => op.Reshape(op.Block("x"), [n, 2, 2]);
  await assertConverts(define, [1, 4], "N,4", [4], defineFunction([node("Relu", ["a"], "b")]));
  const reshaping = [node("Constant", [], "t", { value_ints: [1, 4] }), node("Reshape", ["a", "t"], "b")];
  await assertRefuses(define, [1, 4], "N,4", "unsupported-op", [], defineFunction(reshaping));
});

Deno.test("overrides other than symbols for static axes are input errors", async () => {
  const convert = (x) => () => makeDynamic(exportModel(defineClassifier, [1, 3, 4, 6]), { inputs: { x } });
  await assertRejects(convert("8,3,H,W"), "InputError", /axis 0 of "x" must be 1 or a symbol, got 8/);
  await assertRejects(convert("N,3,S,S"), "InputError", /different symbols/);
  await assertRejects(convert("1,3,4,6"), "InputError", /give a static axis of an input a symbol/);
});

testInDirectory(
  "the command writes a model and its edits, or exits with 1 and no file",
  async (writeFile, directory) => {
    const source = writeFile("static.onnx", exportModel(definePositions, [1, 4, 4])),
      output = `${directory}/dynamic.onnx`;
    const getArguments = (
      shape,
      file = output,
    ) => ["make-dynamic", source, "--input", `x=${shape}`, "-o", file];
    await assertFails(getArguments("N,T,4"), 1, /"positions"/);
    const refused = await runCommandLine([...getArguments("N,T,4"), "--format", "json"]);
    assert.deepEqual([refused.status, JSON.parse(refused.output).convertible, existsSync(output)], [
      1,
      ["N"],
      false,
    ]);
    await assertFails(getArguments("N,4,4", source), 2, /the model itself/);
    await assertFails(getArguments("N,4,4").slice(0, -2), 2, /-o FILE/);
    const converted = await runCommandLine(getArguments("N,4,4"));
    assert.deepEqual([converted.status, converted.output], [
      0,
      'Made N dynamic, with 0 edits.\n"y" is [N, 4, 4]\n',
    ]);
    assert.equal(`${(await inferModel(output)).of("y")}`, "[N, 4, 4]");
  },
);

testInDirectory("external data is read for a target, and stays external", async (writeFile, directory) => {
  const data = new Uint8Array([...rawData("int64", [1, 6]), ...rawData("float32", createValues([6, 2], 0))]);
  const weights = writeFile("weights.bin", data);
  const source = writeFile(
    "static.onnx",
    model({
      inputs: ["x: [1, 2, 3]"],
      initializers: [
        tensor("target", "int64", [2], { location: "weights.bin", offset: "0" }),
        tensor("w", "float32", [6, 2], { location: "weights.bin", offset: "16" }),
      ],
      nodes: [node("Reshape", ["x", "target"], "flat"), node("MatMul", ["flat", "w"], "y")],
      outputs: ["y: [1, 2]"],
    }),
  );
  const inputs = { x: "N,2,3" }, output = `${directory}/dynamic.onnx`;
  assert.deepEqual((await makeDynamic(source, { inputs, output })).warnings, []);
  assert.deepEqual((await inferModel(output)).info("w").values, createValues([6, 2], 0).map(Math.fround));
  await assertRejects(() => makeDynamic(source, { inputs, output: weights }), "ModelError", /weights file/);
  assert.deepEqual(new Uint8Array(readFileSync(weights)), data);
});
