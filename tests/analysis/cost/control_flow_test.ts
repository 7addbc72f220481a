import assert from "node:assert/strict";
import { cost, dim, Graph, infer, largestSize, onnx, tf } from "../../../mod.ts";
import { addDimension, createSubgraph } from "../../ops/control_support.ts";

const computeMaximum = (candidates, sizes) =>
  Math.max(...candidates.map(({ bytes }) => bytes.evaluate(sizes)));

function solveBudget(inference, symbol, budget) {
  const { peak, accuracy } = cost(inference);
  return largestSize(inference, symbol, peak.map(({ bytes }) => [bytes, budget]), {
    accuracy: accuracy.bytes,
  });
}

/** Asserts that the formulas are exact, and equal the cost of the bound graph at each value of `N`. */
function assertAgreesWithBind(inference, values = [1, 2, 3, 4, 5, 6, 9, 40]) {
  const general = cost(inference);
  assert.deepEqual(general.accuracy, {
    parameters: "exact",
    weightBytes: "exact",
    macs: "exact",
    bytes: "exact",
    total: "exact",
  });
  for (const N of values) {
    const summarize = ({ parameters, macs, peak, largest }) => ({
      N,
      parameters: parameters.value,
      macs: macs.evaluate({ N }),
      peak: computeMaximum(peak, { N }),
      largest: computeMaximum(largest, { N }),
    });
    assert.deepEqual(summarize(general), summarize(cost(inference.bind({ N }))));
  }
}

function addAttention(g, x) {
  const scores = g.add(onnx.MatMul, [x, g.add(onnx.Transpose, [x], { perm: [1, 0] })]);
  return g.add(onnx.MatMul, [g.add(onnx.Softmax, [scores]), x]);
}

function addIf(g, condition, buildThen, buildElse) {
  const [then_branch, else_branch] = [buildThen, buildElse].map((build) => createSubgraph(g, 0, build));
  return g.add(onnx.If, [condition], { then_branch, else_branch });
}

/** A loop with one carried tensor. `buildBody` takes the body, that tensor and the iteration number. */
function addLoop(g, count, initial, buildBody) {
  const body = createSubgraph(
    g,
    3,
    (inner, i, flag, state) => [inner.add(onnx.Identity, [flag]), buildBody(inner, state, i)],
  );
  return g.add(onnx.Loop, [count, g.constant(true), initial], { body });
}

function inferWithInput(build, options) {
  const g = new Graph();
  build(g, g.input("x", ["N", 64]));
  return infer(g, options);
}

Deno.test("a budget covers a branch that data selects", () => {
  const build = (g, x) =>
    addIf(g, g.input("flag", [], "bool"), (b) => addAttention(b, x), (b) => b.add(onnx.Relu, [x]));
  for (const values of [undefined, { flag: true }]) {
    const inference = inferWithInput(build, { values });
    assert.partialDeepStrictEqual(solveBudget(inference, "N", 1e9), { size: 11164, status: "exact" });
    assert(cost(inference).macs.equals(dim("128*N^2")));
    assert.equal(cost(inference).accuracy.bytes, values ? "exact" : "worst-case");
  }
});

Deno.test("a branch that sizes select counts only at those sizes", () => {
  for (const [op, expected] of [[onnx.Greater, 11164], [onnx.Less, 1953125]]) {
    const inference = inferWithInput((g, x) => {
      const condition = g.add(op, [addDimension(g, x, 0), g.constant(5)]);
      addIf(g, condition, (b) => addAttention(b, x), (b) => b.add(onnx.Mul, [x, b.weight("w", [64])]));
    });
    assertAgreesWithBind(inference);
    assert.partialDeepStrictEqual(solveBudget(inference, "N", 1e9), { size: expected, status: "exact" });
  }
});

Deno.test("a loop's body counts once in the peak, and at each iteration in the multiply-accumulates", () => {
  const inference = inferWithInput((g, x) => {
    const w = g.weight("w", [64, 64]);
    addLoop(g, g.constant(10), x, (b, state) => {
      const product = b.add(onnx.MatMul, [state, w]),
        tiled = b.add(onnx.Tile, [product, b.constant([1000, 1])]);
      return b.add(onnx.Add, [product, b.add(onnx.ReduceMax, [tiled, b.constant([0])])]);
    });
  });
  assertAgreesWithBind(inference);
  const { macs, parameters, largest } = cost(inference);
  assert.deepEqual([`${macs}`, parameters.value, `${largest[0].bytes}`], ["40960*N", 4096, "256000*N"]);
  assert.partialDeepStrictEqual(solveBudget(inference, "N", 1e6), { size: 3, status: "exact" });
});

Deno.test("a tensor that grows in a loop is summed over the iterations, and peaks in the last", () => {
  const inference = inferWithInput((g, x) => {
    const count = g.add(onnx.Sub, [addDimension(g, x, 0), g.constant(1)]);
    addLoop(g, count, x, (b, state) => b.add(onnx.Concat, [addAttention(b, state), x], { axis: 0 }));
  });
  assertAgreesWithBind(inference);
  const { macs, largest } = cost(inference);
  assert.equal(macs.evaluate({ N: 4 }), 128 * (4 ** 2 + 8 ** 2 + 12 ** 2));
  assert.equal(computeMaximum(largest, { N: 20 }), 4 * 380 ** 2);
});

Deno.test("a branch on the iteration number counts in the iterations that take it", () => {
  const inference = inferWithInput((g, x) =>
    addLoop(g, g.constant(7), x, (b, state, i) => {
      const condition = b.add(onnx.Less, [i, b.constant(2)]);
      return addIf(b, condition, (c) => addAttention(c, state), (c) => c.add(onnx.Relu, [state]));
    })
  );
  assertAgreesWithBind(inference);
  assert(cost(inference).macs.equals(dim("256*N^2")));
});

Deno.test("a size with no formula in a loop is counted from the unrolled iterations", () => {
  const inference = inferWithInput((g, x) =>
    addLoop(
      g,
      g.constant(3),
      x,
      (b, state) => b.add(onnx.Concat, [addAttention(b, state), state], { axis: 0 }),
    )
  );
  assertAgreesWithBind(inference);
  assert(cost(inference).macs.equals(dim("128*N^2*(1 + 4 + 16)")));
});

Deno.test("a weight that a TensorFlow loop passes through is a parameter, and no activation", () => {
  const inference = inferWithInput((g, x) => {
    const cond = createSubgraph(undefined, 3, (b, i) => b.add(tf.Less, [i, b.constant(5)]));
    const body = createSubgraph(undefined, 3, (b, i, state, w) => [
      b.add(tf.AddV2, [i, b.constant(1)]),
      b.add(tf.MatMul, [state, w]),
      b.add(tf.Identity, [w]),
    ]);
    g.add(tf.While, [g.constant(0), x, g.weight("w", [64, 64])], { cond, body });
  });
  const { macs, parameters, largest } = cost(inference);
  assert.deepEqual([`${macs}`, parameters.value, computeMaximum(largest, { N: 1 })], ["20480*N", 4096, 256]);
});

Deno.test("an unsupported op in a branch makes the cost a lower bound, and the largest size an upper one", () => {
  const inference = inferWithInput((g, x) =>
    addIf(
      g,
      g.input("flag", [], "bool"),
      (b) => b.add({ name: "Mystery", attrs: {} }, [x]),
      (b) => addAttention(b, x),
    )
  );
  assert.deepEqual(cost(inference).accuracy, {
    parameters: "exact",
    weightBytes: "exact",
    macs: "lower-bound",
    bytes: "lower-bound",
    total: "lower-bound",
  });
  assert.partialDeepStrictEqual(solveBudget(inference, "N", 1e9), {
    status: "upper-bound",
    size: null,
    estimate: 11164,
    complete: false,
  });
  assert.partialDeepStrictEqual(largestSize(inference, "N", []), { status: "unknown", unbounded: false });
});

Deno.test("an update keeps the cost of the branches that it does not infer again", () => {
  const g = new Graph(), x = g.input("x", ["N", 64]);
  const y = addIf(g, g.input("flag", [], "bool"), (b) => addAttention(b, x), (b) => b.add(onnx.Relu, [x]));
  const inference = infer(g);
  g.add(onnx.Relu, [y]);
  assert(cost(inference.update()).macs.equals(dim("128*N^2")));
});

const addCall = (g, x) => g.add(tf.PartitionedCall, [x], { f: createSubgraph(undefined, 1, addAttention) });

Deno.test("an update keeps the cost of the calls that it does not infer again", () => {
  const g = new Graph(), y = addCall(g, g.input("x", ["N", 64])), inference = infer(g);
  g.add(onnx.Relu, [y]);
  const { macs, accuracy } = cost(inference.update());
  assert.deepEqual([`${macs}`, accuracy.macs], [`${dim("128*N^2")}`, "exact"]);
});

Deno.test("the peak of a deep graph of nested formulas agrees with the bound graph", () => {
  const g = new Graph(),
    x = g.input("x", ["N", 1, "H"]),
    range = [1, -1, 2].map((value) => g.constant([value]));
  let y = x;
  for (let depth = 0; depth < 24; depth++) {
    const attrs = { kernel_shape: [3], strides: [2], pads: [1, 1], ceil_mode: 1 };
    const pooled = g.add(onnx.MaxPool, [g.add(onnx.Slice, [y, ...range])], attrs);
    y = g.add(onnx.Concat, [pooled, depth % 2 ? y : x], { axis: 2 });
  }
  const inference = infer(g), sizes = { N: 2, H: 77 };
  for (const { name, formula } of inference.symbols) if (formula) sizes[name] = formula.evaluate(sizes);
  const [expected] = cost(inference.bind({ N: 2, H: 77 })).peak;
  assert.equal(computeMaximum(cost(inference).peak, sizes), expected.bytes.value);
  const { size } = solveBudget(inference, "H", 1e5);
  assert(size > 1000 && cost(inference.bind({ N: 1, H: size })).peak[0].bytes.value <= 1e5);
});

Deno.test("a loop that is closed through a Merge has only an estimated cost", () => {
  const inference = inferWithInput((g, x) => {
    const state = g.add(tf.Merge, [g.add(tf.Enter, [x]), "next"]);
    const [, current] = g.addNode(tf.Switch, [state, g.input("predicate", [], "bool")]).outputs;
    g.add(tf.NextIteration, [g.add(tf.MatMul, [current, g.weight("w", [64, 64])])], {}, { name: "next" });
  });
  assert.deepEqual(cost(inference).accuracy, {
    parameters: "exact",
    weightBytes: "exact",
    macs: "unknown",
    bytes: "unknown",
    total: "unknown",
  });
});
