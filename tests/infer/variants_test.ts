import assert from "node:assert/strict";
import { Graph, infer, onnx, ShapeError, tf } from "../../mod.ts";
import { Substitution } from "../../lib/infer/bind.ts";
import { Call } from "../../ops/common/control_flow/call.ts";
import { fc, forAll } from "../fast_check.ts";
import { createSubgraph } from "../ops/control_support.ts";

function squeezed(shape) {
  const g = new Graph();
  return { g, x: g.add(onnx.Relu, [g.add(onnx.Squeeze, [g.input("x", shape)])]) };
}

Deno.test("a later node that needs one rank resolves a squeeze of a dimension that may be 1", () => {
  const { g, x } = squeezed([2, 4, "H", 9]),
    y = g.add(onnx.Transpose, [x], { perm: [2, 0, 1] }),
    shapes = infer(g);
  assert.equal(String(shapes.of(y)), "[9, 2, 4]");
  assert.deepEqual(shapes.errors, []);
  assert.throws(() => shapes.bind({ H: 2 }), ShapeError);
  assert.equal(String(shapes.bind({ H: 1 }).of(x)), "[2, 4, 9]");
});

Deno.test("nodes that take either rank leave it undetermined, and reject neither", () => {
  const { g, x } = squeezed(["N", 4]), y = g.add(onnx.Unsqueeze, [g.add(onnx.Add, [x, x])], { axes: [0] });
  const shapes = infer(g);
  assert.equal(String(shapes.of(y)), "?");
  assert.deepEqual([1, 3].map((N) => String(shapes.bind({ N }).of(y))), ["[1, 4]", "[1, 3, 4]"]);
});

Deno.test("a node that takes neither rank is an error", () => {
  const { g, x } = squeezed(["N", 4]);
  g.add(onnx.Transpose, [x], { perm: [2, 0, 1] });
  assert.equal(infer(g).errors.length, 1);
});

Deno.test("the squeeze that PyTorch writes as an If is resolved too", () => {
  const g = new Graph(), x = g.input("x", ["N", 4, "H", "W"]);
  const yes = createSubgraph(g, 0, (g) => g.add(onnx.Squeeze, [x], { axes: [2] })),
    no = createSubgraph(g, 0, () => x);
  const isOne = g.add(onnx.Equal, [g.constant("H"), g.constant(1)]);
  const either = g.add(onnx.If, [isOne], { then_branch: yes, else_branch: no });
  const y = g.add(onnx.Transpose, [either], { perm: [2, 0, 1] }), shapes = infer(g);
  assert.equal(String(shapes.of(y)), "[W, N, 4]");
  assert.throws(() => shapes.bind({ H: 2 }), ShapeError);
});

Deno.test("ranks that come together again give one formula", () => {
  const { g, x } = squeezed(["N", 4, 1]), y = g.add(onnx.Gemm, [x, g.weight("w", [4, 7])], {}, { opset: 13 });
  const shapes = infer(g);
  assert.equal(String(shapes.of(y)), "[N, 7]");
  assert.deepEqual(shapes.constraints, []);
});

Deno.test("what a branch downstream of a Switch requires of an undetermined rank is no constraint", () => {
  const { g, x } = squeezed(["N", 4]);
  g.add(onnx.Transpose, [g.add(tf.Switch, [x, g.input("flag", [], "bool")])], { perm: [0] });
  assert.deepEqual(infer(g).constraints, []);
});

Deno.test("a Merge of an undetermined rank ends the branches, so later nodes count", () => {
  const g = new Graph(), x = g.input("x", ["N", 4]);
  const [no, yes] = g.addNode(tf.Switch, [x, g.input("flag", [], "bool")]).outputs;
  const merged = g.add(tf.Merge, [g.add(onnx.Squeeze, [no]), yes]);
  g.add(onnx.Concat, [merged, x, g.input("z", [2, 5])], { axis: 0 });
  assert.equal(infer(g).errors.length, 1);
});

/** `x.squeeze(axis)` as PyTorch exports it: an If on `size`, the dimension at `axis`. */
function addConditionalSqueeze(g, x, size, axis) {
  return g.add(onnx.If, [g.add(onnx.Equal, [g.constant(size), g.constant(1)])], {
    then_branch: createSubgraph(g, 0, (g) => g.add(onnx.Squeeze, [x], { axes: [axis] })),
    else_branch: createSubgraph(g, 0, () => x),
  });
}

/** `x if x.dim() == 2 else x.unsqueeze(0)`, as PyTorch exports LSTMCell's test for a batch axis. */
function addRankTest(g, x) {
  const rank = g.add(onnx.Size, [g.add(onnx.Shape, [x])]);
  return g.add(onnx.If, [g.add(onnx.Equal, [rank, g.constant(2)])], {
    then_branch: createSubgraph(g, 0, () => x),
    else_branch: createSubgraph(g, 0, (g) => g.add(onnx.Unsqueeze, [x], { axes: [0] })),
  });
}

Deno.test("a rank test after a conditional squeeze selects its branch by dimension", () => {
  const g = new Graph(),
    pooled = g.add(onnx.MaxPool, [g.input("x", ["B", 3, "L"])], { kernel_shape: [4], strides: [4] });
  const features = addConditionalSqueeze(g, pooled, "floor(L/4)", 2), rows = addRankTest(g, features);
  assert.equal(String(infer(g).of(rows)), "?");
  const y = g.add(onnx.Transpose, [rows], { perm: [1, 0] }), shapes = infer(g);
  assert.deepEqual([features, rows, y].map((tensor) => String(shapes.of(tensor))), [
    "[B, 3]",
    "[B, 3]",
    "[3, B]",
  ]);
  assert.equal(String(shapes.bind({ B: 2, L: 7 }).of(y)), "[3, 2]");
  assert.throws(() => shapes.bind({ B: 2, L: 8 }), (error) => error.constraint !== undefined);
});

Deno.test("variants pass into and out of a function", () => {
  const { g, x } = squeezed(["N", 4]), f = new Graph();
  f.setOutputs(f.add(onnx.Relu, [f.input("argument")]));
  const y = g.add(onnx.Transpose, [g.add(Call, [x], { body: f })], { perm: [1, 0] }), shapes = infer(g);
  assert.deepEqual([x, y].map((tensor) => String(shapes.of(tensor))), ["[N, 4]", "[4, N]"]);
});

Deno.test("variants that agree under their conditions give one formula", () => {
  const { g, x } = squeezed(["B", "T", 1]), y = g.add(onnx.Reshape, [x, g.constant([-1])]);
  assert.equal(String(infer(g).of(y)), "[B*T]");
});

Deno.test("an excluded variant does not erase the element type", () => {
  const { g, x } = squeezed(["N", "M", "K"]), gated = g.add(onnx.Mul, [x, g.input("gate", ["N", "K"])]);
  const y = g.add(onnx.Add, [gated, g.weight("bias", [3, 2])]);
  assert.equal(infer(g).info(y).dtype, "float32");
});

Deno.test("inputs with independent variants are combined", () => {
  const { g, x } = squeezed(["N", 4]), other = g.add(onnx.Squeeze, [g.input("other", ["M", 4])]);
  const y = g.add(onnx.Einsum, [x, other], { equation: "ik,jk->ij" });
  assert.equal(String(infer(g).of(y)), "[N, M]");
});

Deno.test("a node that rejects each of many variants is one error", () => {
  const { g, x } = squeezed(["A", "B", "C"]);
  g.add(onnx.Transpose, [x], { perm: [3, 2, 1, 0] });
  assert.equal(infer(g).errors.length, 1);
});

Deno.test("an update restores a variant when the node that ruled it out is removed", () => {
  const { g, x } = squeezed(["N", 4]), y = g.add(onnx.Transpose, [x], { perm: [1, 0] }), before = infer(g);
  assert.equal(String(before.of(x)), "[N, 4]");
  g.remove(y);
  assert.equal(String(before.update().of(x)), "?");
});

Deno.test("formulas and constraints over variants agree with inference on numbers", () => {
  const steps = [
    (g, x) => g.add(onnx.Squeeze, [x]),
    (g, x) => addRankTest(g, x),
    (g, x) => g.add(onnx.Unsqueeze, [x], { axes: [0] }),
    (g, x) => g.add(onnx.Transpose, [x], { perm: [1, 0] }),
    (g, x) => g.add(onnx.Reshape, [x, g.constant([-1])]),
    (g, x) => g.add(onnx.Flatten, [x], { axis: 1 }),
    (g, x) => g.add(onnx.Shape, [x]),
    (g, x, other) => g.add(onnx.Concat, [x, other], { axis: 0 }),
    (g, x, other) => g.add(onnx.Expand, [x, g.add(onnx.Shape, [other])]),
  ];
  const build = (plan, A, B) => {
    const g = new Graph(), x = g.input("x", [A, B, 1], "int64");
    const tensors = [g.add(onnx.Squeeze, [x]), addConditionalSqueeze(g, g.input("z", [2, B], "int64"), B, 1)];
    for (const [step, i, j] of plan) {
      tensors.push(steps[step](g, tensors[i % tensors.length], tensors[j % tensors.length]));
    }
    const inference = infer(g);
    return { inference, shapes: tensors.map((tensor) => inference.of(tensor)) };
  };
  const plans = fc.array(fc.tuple(fc.nat(steps.length - 1), fc.nat(7), fc.nat(7)), {
    minLength: 1,
    maxLength: 4,
  });
  return forAll(plans, 100, (plan) => {
    const symbolic = build(plan, "A", "B"), { errors, constraints, symbols } = symbolic.inference;
    for (const [A, B] of [[1, 1], [1, 2], [2, 1], [2, 2], [3, 2]]) {
      const concrete = build(plan, A, B), substitution = new Substitution({ A, B }, symbols);
      const isAccepted = errors.length === 0 &&
        constraints.every(({ condition }) => substitution.decideCondition(condition) !== false);
      assert.equal(isAccepted, concrete.inference.errors.length === 0, `at A = ${A}, B = ${B}`);
      symbolic.shapes.forEach((shape, i) => {
        if (isAccepted && shape.dims) {
          assert.equal(`${substitution.bindShape(shape)}`, `${concrete.shapes[i]}`);
        }
      });
    }
  });
});

Deno.test("a chain of rank tests keeps one variant for each case of the squeeze", () => {
  let { g, x } = squeezed(["A", "B", "C"]);
  for (let i = 0; i < 6; i++) x = addRankTest(g, x);
  assert.equal(infer(g).info(x).details.variants.length, 8);
});
