import assert from "node:assert/strict";
import { cost, formatValidSizes, readModel, SymshapeError, validSizes } from "../../../mod.ts";
import { fc, forAll } from "../../fast_check.ts";
import { assertTensor } from "../../support.ts";
import { assertRejects, formatShape, getMessages, inferModel } from "../support.ts";
import { createZip } from "../zip.ts";
import { createArchive, meta, node, subgraph, symbol, symInt, symInts, tensors } from "./build.ts";

const [S0, S1, S2] = ["s0", "s1", "s2"].map(symbol);
const SEQUENCE = { x: meta([S0, S1, 8]) };
const inferProgram = (program, options?) => inferModel(createArchive(program), options);

const CONV_NET = {
  inputs: { x: meta([S0, 3, S1, S2]) },
  parameters: { w: meta([8, 3, 3, 3]), scale: meta([8]) },
  buffers: { mean: meta([8]) },
  nodes: [
    node("conv2d.default", { input: "x", weight: "w", stride: [2, 2] }, "conv", {
      nn_module_stack: "L__self__,,app.Net;L__self__stem,stem,torch.nn.modules.conv.Conv2d",
      stack_trace: 'File "net.py", line 7, in forward\n    x = self.stem(x)',
    }),
    node(
      "batch_norm.default",
      { input: "conv", weight: "scale", running_mean: "mean", running_var: "mean" },
      "y",
    ),
  ],
  stored: {
    conv: meta([
      S0,
      8,
      `Add(FloorDiv(Add(${S1}, Integer(-3)), Integer(2)), Integer(1))`,
      `FloorDiv(Add(${S2}, Integer(-1)), Integer(2))`,
    ]),
  },
  ranges: { s0: { min_val: 2, max_val: null }, s1: { min_val: 16, max_val: 512 } },
};

Deno.test("A .pt2 has conventional symbols, module paths, and parameters without buffers", async () => {
  const inference = await inferProgram(CONV_NET);
  assert.deepEqual(getMessages(inference), []);
  assertTensor(inference, "y", "float32[N, 8, floor((H - 1)/2), floor((W - 1)/2)]");
  assert.equal(cost(inference).parameters.value, 8 * 27 + 8);
  assert.deepEqual(inference.graph.nodes[0].metadata(), {
    source: { file: "net.py", line: 7 },
    localName: "conv",
    modules: [{ name: "", className: "app.Net" }, {
      name: "stem",
      className: "torch.nn.modules.conv.Conv2d",
    }],
  });
});

Deno.test("An export's ranges are reported apart, and are not constraints", async () => {
  const inference = await inferProgram(CONV_NET), valid = validSizes(inference);
  assert.deepEqual(Object.keys(valid.declaredRanges), ["H"]);
  assert.match(formatValidSizes(valid), /export declares.*\n {2}16 <= H <= 512/);
  assert.equal(formatShape(inference.bind({ N: 1, H: 3, W: 5 }), "y"), "[1, 8, 1, 2]");
});

Deno.test("A stored size is checked, unless the inputs are overridden", async () => {
  const program = { ...CONV_NET, inputs: { x: meta([1, 3, 9, 9]) }, stored: { conv: meta([1, 8, 5, 4]) } };
  assert.match(getMessages(await inferProgram(program))[0], /declares "conv"/);
  assert.deepEqual(getMessages(await inferProgram(program, { inputs: { x: "N,3,H,W" } })), []);
});

Deno.test("A derived input size stays an expression", async () => {
  const inputs = { x: meta([1, 3, `Mul(Integer(2), ${S0})`, S1]) };
  assert.equal(formatShape(await inferProgram({ ...CONV_NET, inputs, stored: {} }), "x"), "[1, 3, 2*h, W]");
});

Deno.test("A literal target shape is a hard-coded constant", async () => {
  const nodes = [node("view.default", { self: "x", size: [1, 32] }, "y")];
  const inference = await inferProgram({ inputs: { x: meta([1, 4, 8]) }, nodes }, { inputs: { x: "N,4,8" } });
  assert.match(formatValidSizes(validSizes(inference)), /\[1, 32\]/);
});

Deno.test("Size arithmetic reaches attributes, and assertions are constraints", async () => {
  const inference = await inferProgram({
    inputs: SEQUENCE,
    nodes: [
      node("sym_size.int", { self: "x", dim: 1 }, symInt("length")),
      node("_operator.truediv", { a: symInt("length"), b: 2 }, { as_sym_float: { as_name: "half" } }),
      node("math.trunc", { x: { as_sym_float: { as_name: "half" } } }, symInt("size")),
      node("_operator.le", { a: symInt("size"), b: 9 }, { as_sym_bool: { as_name: "fits" } }),
      node("_assert_scalar.default", { self: { as_sym_bool: { as_name: "fits" } } }, []),
      node("slice.Tensor", { self: "x", dim: 1, start: 1, end: 2 ** 63 }, "tail"),
      node("upsample_nearest1d.vec", { input: "x", output_size: symInts("size") }, "y"),
    ],
  }, { inputs: { x: "N,T,8" } });
  assertTensor(inference, "tail", "[N, T - 1, 8]");
  assertTensor(inference, "y", "[N, T, floor(T/2)]");
  for (const T of [1, 20]) assert.throws(() => inference.bind({ T }), { name: "ShapeError" });
});

Deno.test("A write through a view discards the elements of its base", async () => {
  const inference = await inferProgram({
    inputs: {},
    buffers: { flags: meta([3], "int64"), constant: meta([3], "int64") },
    values: { flags: [0, 0, 0], constant: [1, 0, 1] },
    nodes: [
      node("zeros.default", { size: [4] }, "zeros"),
      node("slice.Tensor", { self: "zeros", start: 2 }, "part"),
      node("fill_.Scalar", { self: "part", value: 1 }, "filled"),
      node("nonzero.default", { self: "zeros" }, "a"),
      node("nonzero.default", { self: "flags" }, "b"),
      node("add_.Tensor", { self: "flags", other: 1 }, "incremented"),
      node("nonzero.default", { self: "constant" }, "c"),
    ],
  });
  for (const name of ["a", "b"]) assertTensor(inference, name, "int64[?, 1]");
  assertTensor(inference, "c", "int64[2, 1]");
});

Deno.test("Higher-order ops run their graphs", async () => {
  const callOp = (name, args, outputs) => node(`torch.ops.higher_order.${name}`, args, outputs);
  const sum = (dim) => subgraph(["x"], [node("sum.dim_IntList", { self: "x", dim: [dim] }, "s")], ["s"]);
  const test = subgraph(["i", "x"], [node("lt.Scalar", { self: "i", other: 3 }, "more")], ["more"]);
  const step = subgraph(["i", "x"], [node("add.Tensor", { self: "i", other: 1 }, "next")], ["next"]);
  const square = subgraph(["x"], [node("mul.Tensor", { self: "x", other: "x" }, "p")], ["p"], {
    p: meta([S0, S1, 8], "bfloat16"),
  });
  const carry = subgraph(["state", "row", "x"], [node("clone.default", { self: "row" }, "copy")], [
    "state",
    "copy",
  ]);
  const inference = await inferProgram({
    inputs: { ...SEQUENCE, flag: meta([], "bool"), start: meta([], "int64") },
    nodes: [
      callOp("cond", ["flag", sum(1), sum(1), tensors("x")], "chosen"),
      callOp("while_loop", [test, step, tensors("start"), tensors("x")], "count"),
      callOp("map_impl", [sum(0), tensors("x"), []], tensors("mapped")),
      callOp("scan", [carry, tensors("start"), tensors("x"), tensors("x")], ["last", "rows"]),
      callOp("wrap_with_set_grad_enabled", [false, sum(2), "x"], "wrapped"),
      callOp(
        "wrap_with_autocast",
        [{ as_string: "cpu" }, { as_scalar_type: 13 }, true, false, square, "x"],
        "cast",
      ),
    ],
  }, { inputs: { x: "N,T,8" } });
  assert.deepEqual(getMessages(inference), []);
  const expected = {
    chosen: "[N, 8]",
    count: "int64[]",
    mapped: "[N, 8]",
    rows: "[N, T, 8]",
    wrapped: "[N, T]",
    cast: "bfloat16[N, T, 8]",
  };
  for (const [name, text] of Object.entries(expected)) assertTensor(inference, name, text);
});

Deno.test("An unsupported op has its stored shape", async () => {
  const nodes = [node("torch.ops.custom.blur.default", { image: "x" }, "y")];
  const inference = await inferProgram({ inputs: SEQUENCE, nodes, stored: { y: meta([S1]) } }, {
    inputs: { x: "N,T,8" },
  });
  assertTensor(inference, "y", "float32[T]");
  assert.match(getMessages(inference)[0], /custom\.blur/);
});

Deno.test("A damaged program, or an unknown name of one, is refused", async () => {
  await assertRejects(
    () => readModel(createZip({ "m/models/model.json": "{" })),
    "ModelError",
    /not an exported program/,
  );
  await assertRejects(
    () => readModel(createArchive(CONV_NET), { signature: "mode" }),
    "InputError",
    /"model"/,
  );
});

Deno.test("A program with values replaced is read, or refused with one of our errors", async () => {
  const branch = subgraph(["y"], [node("cat.default", { tensors: tensors("y", "y"), dim: 1 }, "z")], ["z"]);
  const nodes = [
    ...CONV_NET.nodes,
    node("sym_size.int", { self: "x", dim: 0 }, symInt("n")),
    node("torch.ops.higher_order.cond", [symInt("n"), branch, branch, tensors("y")], "joined"),
    node("view.default", { self: "joined", size: symInts("n", -1) }, "flat"),
    node("chunk.default", { self: "flat", chunks: 2, dim: 1 }, tensors("a", "b")),
    node("add_.Tensor", { self: "a", other: "b" }, "out"),
  ];
  const seed = new TextDecoder().decode(createArchive({ ...CONV_NET, nodes })).match(
    /\{"graph_module".*?"max_val":512\}\}\}/s,
  )[0];
  const replacements = fc.constantFrom(null, -1, 0, 1.5, 1e30, "", "x", "Pow(", true, [], {}, [null]);
  const mutants = [];
  await forAll(
    fc.tuple(fc.nat(450), replacements),
    Number(Deno.env.get("FUZZ_RUNS") ?? 400),
    ([target, replacement]) => {
      let index = 0;
      mutants.push(JSON.stringify(JSON.parse(seed, (_, value) => index++ === target ? replacement : value)));
    },
  );
  let readCount = 0;
  for (const text of mutants) {
    try {
      JSON.stringify(await inferModel(createZip({ "m/models/model.json": text })));
      readCount++;
    } catch (error) {
      if (!(error instanceof SymshapeError)) throw error;
    }
  }
  assert(readCount > 0 && readCount < mutants.length);
});
