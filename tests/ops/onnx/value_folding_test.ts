/** Sizes that pass through long ranges, overflowing integers, logarithms and less common ops. */

import assert from "node:assert/strict";
import { dim, Graph, infer, onnx } from "../../../mod.ts";
import { graph, model, node, tensor } from "../../formats/onnx/build.ts";
import { inferModel } from "../../formats/support.ts";
import { assertTensor, inferOk } from "../../support.ts";

/** Infers `ConstantOfShape(build(...))` in a graph with the symbols `P` and `T`. */
function inferSize(build) {
  const g = new Graph();
  g.input("x", ["P", "T"]);
  const toTensor = (x) => x?.graph ? x : g.constant(x);
  const add = (name, inputs, attrs = {}) => g.add(onnx[name], inputs.map(toTensor), attrs);
  const cast = (x, to) => add("Cast", [x], { to });
  const target = add("Reshape", [cast(build(add, cast), "int64"), [1]]), y = add("ConstantOfShape", [target]);
  const inference = infer(g);
  assert.deepEqual(inference.errors, []);
  return { formula: inference.of(y).at(0), bind: (bindings) => inference.bind(bindings).of(y).at(0).value };
}

function assertFormula(build, expected) {
  const { formula } = inferSize(build);
  assert(formula.equals(dim(expected)), `expected ${expected}, got ${formula}`);
}

Deno.test("an element of a range is a formula at any length", () => {
  const range = (add) => add("Range", ["P", "P + T", 1]);
  assertFormula((add) => add("Gather", [range(add), -1]), "P + T - 1");
  assertFormula((add) => add("Gather", [add("Unsqueeze", [range(add), [0]]), 0], { axis: 1 }), "P");
  assertFormula((add) => add("Slice", [range(add), [-1], [2 ** 31 - 1]]), "P + T - 1");
  assertFormula(
    (add, cast) => add("Gather", [cast(add("Mul", [range(add), 3]), "int32"), -1]),
    "3P + 3T - 3",
  );
  assertFormula((add) => add("Gather", [add("Sub", ["P + T", range(add)]), 0]), "T");
  assertFormula((add) => add("Gather", [add("CumSum", [add("Expand", [[1], ["T"]]), 0]), -1]), "T");
  assert.equal(
    inferSize((add) => add("ReduceSum", [range(add)])).formula.evaluate({ P: 2, T: 1000 }),
    501500,
  );
});

Deno.test("strided slices and gathers of a long range agree with the array", () => {
  const array = Array.from({ length: 1000 }, (_, i) => 5000 - 3 * i);
  for (const index of [0, 1, -1, -2]) {
    const sliced = inferSize((add) =>
      add("Gather", [add("Slice", [add("Range", [5000, "5000 - 3T", -3]), [-2], [6], [0], [-2]]), index])
    );
    const expected = array.filter((_, i) => i > 6 && i % 2 === 0).reverse().at(index);
    assert.deepEqual([sliced.formula.evaluate({ T: 1000 }), sliced.bind({ P: 1, T: 1000 })], [
      expected,
      expected,
    ]);
    const gathered = inferSize((add) =>
      add("Gather", [add("Gather", [add("Range", [5000, 2000, -3]), add("Range", [1, "T", 2])]), index])
    );
    assert.equal(gathered.bind({ P: 1, T: 1000 }), array.filter((_, i) => i % 2 === 1).at(index));
  }
});

Deno.test("a range that is reordered or broadcast is no progression", () => {
  const { formula } = inferSize((add) => {
    const matrix = add("Add", [add("Range", [0, "T", 1]), add("Expand", [[1], ["P", 1]])]);
    return add("Gather", [add("Reshape", [matrix, [-1]]), "T"]);
  });
  assert.match(String(formula), /^size/);
});

Deno.test("an element of a long integer constant is read", () => {
  const table = Array.from({ length: 1000 }, (_, i) => i * i);
  assert.equal(inferSize((add) => add("Gather", [table, "T"])).bind({ P: 1, T: 700 }), 490000);
});

Deno.test("a mask that spans decide has a known count", () => {
  const countMask = (name, threshold) => (add) => {
    const mask = add(name, [[0, 1], add("Expand", [[threshold], ["T", 1]])]);
    return add("Gather", [add("Shape", [add("NonZero", [mask])]), 1]);
  };
  assertFormula(countMask("Less", 2), "2T");
  assertFormula(countMask("Equal", 2), 0);
  assertFormula(countMask("LessOrEqual", 1), "2T");
  assert.match(String(inferSize(countMask("Less", 1)).formula), /^nonzero/);
});

Deno.test("integer arithmetic on sizes wraps as its type does", () => {
  const squared = inferSize((add, cast) => {
    const size = cast("T", "int32");
    return add("Div", [add("Mul", [size, size]), size]);
  });
  assert.deepEqual([46340, 70000].map((T) => squared.bind({ P: 1, T })), [46340, 8643]);
  const hashed = inferSize((add) => add("Mod", [add("Mul", ["T", 2 ** 52 + 1]), 1000]));
  assert.equal(hashed.bind({ P: 1, T: 4097 }), Number(BigInt.asIntN(64, 4097n * (2n ** 52n + 1n)) % 1000n));
  const greatest = inferSize((add, cast) =>
    add("ReduceMax", [add("Mul", [cast(add("Range", [0, "T", 1]), "int32"), cast(2 ** 20, "int32")])])
  );
  assert.equal(greatest.bind({ P: 1, T: 2000 }), 1999 * 2 ** 20);
  assert.equal(greatest.bind({ P: 1, T: 5000 }), undefined);
});

Deno.test("a size through Log and Pow is exact once bound, unless runtimes may round it differently", () => {
  const padded = inferSize((add, cast) => {
    const two = cast(2, "float32"), log = add("Div", [add("Log", [cast("T", "float32")]), add("Log", [two])]);
    return add("Pow", [two, add("Ceil", [log])]);
  });
  const sizes = [1, 7, 8, 9, 100, 1024, 8192].map((T) => padded.bind({ P: 1, T }));
  assert.deepEqual(sizes, [1, 8, 8, 16, 128, 1024, undefined]);
  assert.equal(inferSize((add, cast) => add("Exp", [cast("T", "float32")])).bind({ P: 1, T: 3 }), 20);
  const cubeRoot = inferSize((add, cast) => add("Pow", [cast("T", "float32"), 1 / 3]));
  assert.deepEqual([30, 64].map((T) => cubeRoot.bind({ P: 1, T })), [3, undefined]);
  const roundTrip = inferSize((add, cast) => add("Exp", [add("Log", [cast("T", "float32")])]));
  assert.equal(roundTrip.bind({ P: 1, T: 13 }), undefined);
});

Deno.test("sizes pass through means, norms, products and orderings", () => {
  const sizes = "[2] = H, W";
  inferOk(onnx.ReduceMean, [sizes], {}, "[1] = floor((H + W)/2)");
  inferOk(onnx.ReduceL1, ["[2] = H, -W"], {}, "[1] = H + W");
  inferOk(onnx.ReduceSumSquare, [sizes], {}, "[1] = H^2 + W^2");
  inferOk(onnx.Mean, ["float32[1] = 3", "float32[1] = 4"], {}, "[1] = 3.5");
  inferOk(onnx.MatMul, [sizes, "[2, 2] = 0, 1, 2, 1"], {}, "[2] = 2W, H + W");
  inferOk(onnx.Trilu, ["[2, 2] = A, B, C, D"], { upper: false }, "[2, 2] = A, 0, C, D");
  inferOk(onnx.TopK, [sizes, "[1] = 2"], {}, ["[2] = max(H, W), min(H, W)", "[2]"]);
  inferOk(onnx.TopK, ["[3] = 5, 2, 2", "[1] = 2"], { largest: false }, ["[2] = 2, 2", "[2] = 1, 2"]);
  inferOk(onnx.ArgMax, ["[3] = 5, 5, 2"], { select_last_index: true }, "[1] = 1");
  const { formula } = inferSize((add) => add("ArgMin", [["P", "T"]]));
  assert.deepEqual([2, 3, 4].map((P) => formula.evaluate({ P, T: 3 })), [0, 0, 1]);
});

Deno.test("the stacked output of a short loop holds the sizes that its iterations compute", async () => {
  const body = graph({
    inputs: ["i: int64[]", "condition: bool[]", "total: int64[]"],
    nodes: [node("Gather", ["sizes", "i"], "size"), node("Add", ["total", "size"], "next")],
    outputs: ["condition", "next", "next"],
  });
  const inference = await inferModel(model({
    inputs: ["x: [B, T, 4]"],
    initializers: [tensor("count", "int64", [], [3]), tensor("zero", "int64", [], [0])],
    nodes: [
      node("Shape", ["x"], "sizes"),
      node("Loop", ["count", "", "zero"], ["sum", "sums"], { body }),
      node("ConstantOfShape", ["sums"], "y"),
    ],
  }));
  assertTensor(inference, "y", "[B, B + T, B + T + 4]");
});
