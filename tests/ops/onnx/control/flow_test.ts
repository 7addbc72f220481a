import assert from "node:assert/strict";
import { infer, onnx, ShapeError } from "../../../../mod.ts";
import { assertTensor, inferError, inferOk } from "../../../support.ts";
import {
  addConcat,
  addDimension,
  addReshape,
  createGraphWithInput,
  createSubgraph,
  getMessages,
} from "../../control_support.ts";

const addIf = (g, test, yes, no) =>
  g.add(onnx.If, [test], { then_branch: createSubgraph(g, 0, yes), else_branch: createSubgraph(g, 0, no) });
const isLong = (g, x) => g.add(onnx.Greater, [addDimension(g, x, 1), g.constant(6)]);
const reshapeToFours = (g, x) => addReshape(g, x, [0, -1, 4]);
const addReduceAny = (g, x) =>
  g.add(onnx.Cast, [g.add(onnx.ReduceMax, [x], { keepdims: 0 })], { to: "bool" });

/** A Loop that carries one tensor. `write` gives the flag, the state and any slices. */
const addLoop = (g, count, x, write) =>
  g.addNode(onnx.Loop, [count, undefined, x], { body: createSubgraph(g, 3, write) }).outputs;

Deno.test("an If whose condition is known runs one branch", () => {
  const [g, x] = createGraphWithInput(),
    y = addIf(g, g.constant(false), (g) => reshapeToFours(g, x), () => x);
  assertTensor(infer(g), y, "[N, L]");
  assert.deepEqual(infer(g).constraints, []);
});

Deno.test("a branch's constraints apply only to the bindings that select it", () => {
  const [g, x] = createGraphWithInput();
  const y = addIf(g, isLong(g, x), (g) => reshapeToFours(g, x), (g) => addReshape(g, x, [0, -1, 1])),
    shapes = infer(g);
  assertTensor(shapes.bind({ N: 1, L: 5 }), y, "[1, 5, 1]");
  assertTensor(shapes.bind({ N: 1, L: 8 }), y, "[1, 2, 4]");
  assert.throws(() => shapes.bind({ N: 1, L: 9 }), /Reshape/);
});

Deno.test("under a data-dependent guard, only the constraints of both branches are recorded", () => {
  const [g, x] = createGraphWithInput();
  addIf(
    g,
    addReduceAny(g, x),
    (g) => addReshape(g, addReshape(g, reshapeToFours(g, x), [3, -1]), [-1]),
    (g) => addReshape(g, reshapeToFours(g, x), [-1]),
  );
  const shapes = infer(g);
  assert.equal(shapes.constraints.length, 1);
  assert.deepEqual(shapes.bind({ N: 1, L: 4 }).errors, []);
  assert.throws(() => shapes.bind({ N: 1, L: 3 }), ShapeError);
});

Deno.test("dimensions that differ between data-dependent branches become one bounded symbol", () => {
  const [g, x] = createGraphWithInput(),
    y = addIf(g, addReduceAny(g, x), (g) => addConcat(g, x, x), () => x),
    shapes = infer(g);
  assertTensor(shapes, y, "float32[N, ?]");
  const { min, max } = shapes.symbols.at(-1);
  assert.deepEqual([`${min}`, `${max}`], ["L", "2*L"]);
  assert.deepEqual(getMessages(shapes), []);
});

Deno.test("an If on an input warns that its shapes need the input's value, and uses one that is given", () => {
  const [g, x] = createGraphWithInput(),
    y = addIf(g, g.input("use_cache", [1], "bool"), (g) => addConcat(g, x, x), () => x);
  assert.match(getMessages(infer(g)).join(), /^warning: .*"use_cache".*--value use_cache=true/);
  const settled = infer(g, { values: { use_cache: true } });
  assertTensor(settled, y, "[N, 2*L]");
  assert.deepEqual(getMessages(settled), []);
});

Deno.test("one failing data-dependent branch is a warning, and two are an error", () => {
  for (const [count, expected] of [[1, /^warning: A branch fails/], [2, /^error: .*no branch can run/]]) {
    const [g, x] = createGraphWithInput(), broken = (g) => g.add(onnx.Transpose, [x], { perm: [0, 1, 2] });
    addIf(g, addReduceAny(g, x), broken, count === 2 ? broken : () => x);
    assert.match(getMessages(infer(g)).join(), expected);
  }
});

Deno.test("If accepts unknown ranks, and rejects a condition of several elements", () => {
  const branch = createSubgraph(undefined, 0, (g) => g.weight("w", [3])),
    attrs = { then_branch: branch, else_branch: branch };
  inferOk(onnx.If, ["bool ?"], attrs, "float32[3]");
  inferError(onnx.If, ["bool[2]"], attrs, /one element/);
});

Deno.test("a loop's body is reported with dimensions that hold at every iteration", () => {
  const [g, x] = createGraphWithInput();
  addLoop(
    g,
    g.constant(3),
    x,
    (g, _, go, y) => [go, g.add(onnx.Concat, [y, x], { axis: 1 }, { name: "longer" })],
  );
  const shapes = infer(g);
  assertTensor(shapes, "longer", "[N, L*(iteration_1 + 2)]");
  assert.equal(shapes.toJSON().symbols.iteration_1.max, 2);
});

Deno.test("a loop with invariant dimensions creates no symbol", () => {
  const [g, x] = createGraphWithInput();
  addLoop(
    g,
    addDimension(g, x, 0),
    x,
    (g, i, go, y) => [go, g.add(onnx.Add, [y, g.add(onnx.Gather, [x, i])])],
  );
  assert.deepEqual(infer(g).symbols.map(({ name }) => name), ["N", "L"]);
});

Deno.test("a loop that never runs has no constraints and forwards its inputs", () => {
  const [g, x] = createGraphWithInput(), count = g.add(onnx.Sub, [addDimension(g, x, 0), g.constant(1)]);
  const [y] = addLoop(g, count, x, (g, _, go, y) => [go, addReshape(g, reshapeToFours(g, y), [0, -1])]),
    shapes = infer(g);
  assertTensor(shapes.bind({ N: 1, L: 3 }), y, "[1, 3]");
  assert.throws(() => shapes.bind({ N: 2, L: 3 }), ShapeError);
});

Deno.test("a failing body is an error if the loop must run", () => {
  const [g, x] = createGraphWithInput();
  addLoop(
    g,
    addDimension(g, x, 0),
    x,
    (g, _, go, y) => [go, g.add(onnx.Transpose, [y], { perm: [0, 1, 2] })],
  );
  assert.match(getMessages(infer(g)).join(), /^error: .*Transpose/);
});

Deno.test("a data-dependent exit gives a bounded trip count that later dimensions use", () => {
  const [g, x] = createGraphWithInput();
  const [y, stack] = addLoop(
      g,
      g.constant(10),
      x,
      (g, _, __, y) => [addReduceAny(g, y), addConcat(g, y, x), x],
    ),
    shapes = infer(g);
  assertTensor(shapes, y, "[N, L*(trips_1 + 1)]");
  assertTensor(shapes, stack, "[trips_1, N, L]");
  const { min, max } = shapes.toJSON().symbols.trips_1;
  assert.deepEqual([min, max], [1, 10]);
});

Deno.test("a data-dependent dimension is not assumed to be the same in each iteration", () => {
  const [g, x] = createGraphWithInput(), start = g.weight("start", [2, 0], "int64");
  const [y] = addLoop(
    g,
    addDimension(g, x, 0),
    start,
    (g, _, go, y) => [go, addConcat(g, y, g.add(onnx.NonZero, [x]))],
  );
  assert.match(infer(g).of(y).at(1).toString(), /^(nonzero_\d+ \+ )?carried_\d+( \+ nonzero_\d+)?$/);
});

Deno.test("a count too large to unroll gives a closed form or an unknown dimension, never a wrong one", () => {
  const [g, x] = createGraphWithInput(), count = g.constant(1e12);
  const [longer] = addLoop(g, count, x, (g, _, go, y) => [go, addConcat(g, y, x)]);
  const [turned] = addLoop(g, count, x, (g, _, go, y) => [go, g.add(onnx.Transpose, [y])]);
  assertTensor(infer(g), longer, "[N, 1000000000001*L]");
  assertTensor(infer(g), turned, "[?, ?]");
});

Deno.test("deeply nested loops keep their closed form", () => {
  const [g, x] = createGraphWithInput();
  const nest = (g, y, depth) =>
    depth === 0
      ? addConcat(g, y, x)
      : addLoop(g, g.constant(100), y, (g, _, go, z) => [go, nest(g, z, depth - 1)])[0];
  const y = nest(g, x, 5);
  assertTensor(infer(g), y, "[N, 10000000001*L]");
});

const SUM_BODY = createSubgraph(undefined, 2, (g, sum, row) => [g.add(onnx.Add, [sum, row]), row]);

Deno.test("Loop accepts unknown counts and ranks, and rejects a body with other inputs", () => {
  const body = createSubgraph(undefined, 3, (_, __, go, y) => [go, y]);
  inferOk(onnx.Loop, ["int64[]", "bool[]", "[N, 3]"], { body }, "[N, 3]");
  inferOk(onnx.Loop, ["[] = 4", undefined, "?"], { body }, "float32 ?");
  inferError(onnx.Loop, ["[] = 4", undefined, "[3]"], { body: SUM_BODY }, /must take 3 inputs/);
});

Deno.test("Scan stacks one slice for each step", () => {
  const attrs = { body: SUM_BODY, num_scan_inputs: 1 };
  inferOk(onnx.Scan, ["[C]", "[T, C]"], attrs, ["[C]", "[T, C]"]);
  inferOk(onnx.Scan, ["[2]", "[2, 5]"], { ...attrs, scan_input_axes: [1] }, ["[2]", "[5, 2]"]);
  inferOk(onnx.Scan, ["[2]", "[0, 2]"], attrs, ["[2]", "[0, 2]"]);
  inferOk(onnx.Scan, ["?", "?"], attrs, ["?", "?"]);
  inferOk(onnx.Scan, [undefined, "[B, C]", "[B, T, C]"], attrs, ["[B, C]", "[B, T, C]"], { opset: 8 });
  inferError(onnx.Scan, ["[3, 2]", "[4, 2]"], { ...attrs, num_scan_inputs: 2 }, /match on their scan axes/);
});
