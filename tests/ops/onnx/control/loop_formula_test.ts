/** Formulas through loops, each compared with the same loop written in JavaScript. */

import assert from "node:assert/strict";
import { defineOp, Graph, infer, onnx, ShapeError, validSizes } from "../../../../mod.ts";
import { assertTensor } from "../../../support.ts";
import {
  addConcat,
  addDimension,
  createGraphWithInput,
  createSubgraph,
  getMessages,
} from "../../control_support.ts";

const LENGTHS = Array.from({ length: 30 }, (_, i) => i + 1);

const toTensor = (g, operand) => typeof operand === "number" ? g.constant(operand) : operand;
const apply = (g, op, ...operands) => g.add(onnx[op], operands.map((operand) => toTensor(g, operand)));
const toVector = (g, operand) => g.add(onnx.Unsqueeze, [toTensor(g, operand), g.constant([0])]);
const sliceColumns = (g, x, start, end) =>
  g.add(onnx.Slice, [x, toVector(g, start), toVector(g, end), g.constant([1])]);
const concatSequence = (g, list) => g.add(onnx.ConcatFromSequence, [list], { axis: 1 });

/** `while (test(...state)) state = update(...state)`, as tf2onnx and TorchScript write it. */
function addWhile(g, state, test, update) {
  const initial = state.map((operand) => toTensor(g, operand));
  const body = createSubgraph(g, initial.length + 2, (g, _, __, ...current) => {
    const next = update(g, ...current);
    return [test(g, ...next), ...next];
  });
  return g.addNode(onnx.Loop, [undefined, test(g, ...initial), ...initial], { body }).outputs;
}

/** `for (i = 0; i < count; i++) state = update(i, state)`. */
function addFor(g, count, state, update) {
  const body = createSubgraph(g, 3, (g, i, flag, current) => [flag, update(g, i, current)]);
  return g.add(onnx.Loop, [toTensor(g, count), undefined, state], { body });
}

/** Asserts that axis 1 of `y` is `expected(L)` after `bind`, and by its formula unless `hasFormula` is false. */
function assertColumns(g, y, expected, { lengths = [...LENGTHS, 3001], hasFormula = true } = {}) {
  const inference = infer(g), definitions = inference.symbols.filter(({ formula }) => formula);
  assert.deepEqual(getMessages(inference), []);
  const formula = definitions.reduceRight(
    (e, { name, formula }) => e.substitute({ [name]: formula }),
    inference.of(y).at(1),
  );
  for (const L of lengths) {
    if (hasFormula) {
      assert.equal(formula.substitute({ N: 2, L }).value, expected(L), `${formula} at L = ${L}`);
    }
    if (L % 3 === 1) {
      assert.equal(inference.bind({ N: 2, L }).of(y).at(1).value, expected(L), `bind at L = ${L}`);
    }
  }
}

/** Each has the counter's start and step, its test as a graph, and its test as JavaScript. */
const COUNTERS = {
  "i < L": [0, 3, (g, i, L) => apply(g, "Less", i, L), (i, L) => i < L],
  "i <= L": [2, 4, (g, i, L) => apply(g, "LessOrEqual", i, L), (i, L) => i <= L],
  "i > 0 counting down": ["L", -2, (g, i) => apply(g, "Greater", i, 0), (i) => i > 0],
  "i >= 5 counting down": ["L", -3, (g, i) => apply(g, "GreaterOrEqual", i, 5), (i) => i >= 5],
  "i != 2L": [
    0,
    2,
    (g, i, L) => apply(g, "Not", apply(g, "Equal", i, apply(g, "Mul", L, 2))),
    (i, L) => i !== 2 * L,
  ],
  "i < L and i < 20": [
    0,
    3,
    (g, i, L) => apply(g, "And", apply(g, "Less", i, L), apply(g, "Less", i, 20)),
    (i, L) => i < L && i < 20,
  ],
  "i < L or i < 10": [
    0,
    2,
    (g, i, L) => apply(g, "Or", apply(g, "Less", i, L), apply(g, "Less", i, 10)),
    (i, L) => i < L || i < 10,
  ],
  "i/3 < L": [0, 2, (g, i, L) => apply(g, "Less", apply(g, "Div", i, 3), L), (i, L) => Math.floor(i / 3) < L],
  "i mod 8 != 0": [
    "L",
    1,
    (g, i) => apply(g, "Not", apply(g, "Equal", apply(g, "Mod", i, 8), 0)),
    (i) => i % 8 !== 0,
  ],
};

for (const [name, [start, step, test, holds]] of Object.entries(COUNTERS)) {
  Deno.test(`the trip count of a loop while ${name} has a formula`, () => {
    const [g, x] = createGraphWithInput(), length = addDimension(g, x, 1);
    const [, y] = addWhile(
      g,
      [start === "L" ? length : start, x],
      (g, i) => test(g, i, length),
      (g, i, y) => [apply(g, "Add", i, step), addConcat(g, y, sliceColumns(g, x, 0, 1))],
    );
    assertColumns(g, y, (L) => {
      let columns = L;
      for (let i = start === "L" ? L : start; holds(i, L); i += step) columns++;
      return columns;
    });
  });
}

Deno.test("a loop that is infinite at some sizes has a formula for the others only", () => {
  const [g, x] = createGraphWithInput(), length = addDimension(g, x, 1);
  const [, y] = addWhile(
    g,
    [0, x],
    (g, i) => apply(g, "Not", apply(g, "Equal", i, length)),
    (g, i, y) => [apply(g, "Add", i, 2), addConcat(g, y, sliceColumns(g, x, 0, 1))],
  );
  assertColumns(g, y, (L) => L * 1.5, { lengths: [2, 4, 10] });
  assert.match(infer(g).assumptions.map(({ reason }) => reason).join(), /infinite/);
});

Deno.test("an index constraint in the body leaves the trip count a formula", () => {
  const [g, x] = createGraphWithInput();
  const body = createSubgraph(g, 2, (g, i) => [
    apply(g, "Less", apply(g, "Add", i, 1), addDimension(g, x, 1)),
    g.add(onnx.Gather, [x, i], { axis: 1 }),
  ]);
  const y = g.add(onnx.Loop, [undefined, g.constant(true)], { body });
  assertTensor(infer(g), y, "[L, N]");
});

for (const [size, stride] of [[4, 4], [5, 3], [2, 5], [25, 2]]) {
  for (const container of ["tensor", "sequence"]) {
    Deno.test(`windows of ${size} in steps of ${stride}, cut at the end, add up in a ${container}`, () => {
      const [g, x] = createGraphWithInput(), isSequence = container === "sequence";
      const [, result] = addWhile(
        g,
        [0, isSequence ? g.add(onnx.SequenceEmpty, []) : sliceColumns(g, x, 0, 0)],
        (g, i) => apply(g, "Less", i, addDimension(g, x, 1)),
        (g, i, result) => {
          const window = sliceColumns(g, x, i, apply(g, "Add", i, size));
          return [
            apply(g, "Add", i, stride),
            isSequence ? apply(g, "SequenceInsert", result, window) : addConcat(g, result, window),
          ];
        },
      );
      assertColumns(g, isSequence ? concatSequence(g, result) : result, (L) => {
        let columns = 0;
        for (let i = 0; i < L; i += stride) columns += Math.min(size, L - i);
        return columns;
      });
    });
  }
}

Deno.test("a counter that is clamped in the last iteration ends at the bound", () => {
  const [g, x] = createGraphWithInput(), length = addDimension(g, x, 1);
  const [end] = addWhile(
    g,
    [0],
    (g, i) => apply(g, "Less", i, length),
    (g, i) => [apply(g, "Min", apply(g, "Add", i, 4), length)],
  );
  assertTensor(infer(g), end, "int64[] = L");
});

Deno.test("a cache that keeps its last columns saturates", () => {
  const [g, x] = createGraphWithInput();
  const y = addFor(
    g,
    addDimension(g, x, 1),
    sliceColumns(g, x, 0, 0),
    (g, _, cache) =>
      sliceColumns(g, addConcat(g, cache, sliceColumns(g, x, 0, 1)), -16, Number.MAX_SAFE_INTEGER),
  );
  assertColumns(g, y, (L) => Math.min(L, 16));
});

Deno.test("a state that grows in every third iteration has a formula", () => {
  const [g, x] = createGraphWithInput();
  const y = addFor(
    g,
    addDimension(g, x, 1),
    x,
    (g, i, y) =>
      g.add(onnx.If, [apply(g, "Equal", apply(g, "Mod", i, 3), 0)], {
        then_branch: createSubgraph(g, 0, (g) => addConcat(g, y, sliceColumns(g, x, 0, 1))),
        else_branch: createSubgraph(g, 0, () => y),
      }),
  );
  assertColumns(g, y, (L) => L + Math.ceil(L / 3));
});

Deno.test("a test of the state's shape through a float sum, as tf2onnx writes `all`, has a formula", () => {
  const [g, x] = createGraphWithInput();
  const isBelowLimit = (g, y) => {
    const exceeds = g.add(onnx.Cast, [apply(g, "GreaterOrEqual", apply(g, "Shape", y), 12)], {
      to: "float32",
    });
    return apply(g, "Less", g.add(onnx.ReduceSum, [exceeds], { keepdims: 0 }), 0.5);
  };
  const [y] = addWhile(g, [x], isBelowLimit, (g, y) => [addConcat(g, y, sliceColumns(g, y, 0, 1))]);
  assertColumns(g, y, (L) => Math.max(L, 12));
});

for (const position of [undefined, 0]) {
  Deno.test(`items of different sizes inserted at ${position ?? "the end"} have a total`, () => {
    const [g, x] = createGraphWithInput(), seed = apply(g, "SequenceConstruct", x, addConcat(g, x, x));
    const list = addFor(
      g,
      addDimension(g, x, 1),
      seed,
      (g, _, list) => apply(g, "SequenceInsert", list, sliceColumns(g, x, 0, 1), position),
    );
    assertColumns(g, concatSequence(g, list), (L) => 4 * L);
    assertColumns(g, concatSequence(g, apply(g, "SequenceInsert", list, x)), (L) => 5 * L, {
      lengths: [1, 7],
    });
  });
}

Deno.test("the total of chunks that a loop maps stays known at every length", () => {
  const [g, x] = createGraphWithInput(),
    chunks = g.add(onnx.SplitToSequence, [x, g.constant(4)], { axis: 1 });
  const list = addFor(
    g,
    apply(g, "SequenceLength", chunks),
    g.add(onnx.SequenceEmpty, []),
    (g, i, list) => apply(g, "SequenceInsert", list, apply(g, "SequenceAt", chunks, i)),
  );
  assertColumns(g, concatSequence(g, list), (L) => L);
});

Deno.test("sizes from a table without a formula are exact once bound", () => {
  const [g, x] = createGraphWithInput(), table = [3, 1, 4, 1, 5, 9, 2];
  const list = addFor(
    g,
    addDimension(g, x, 1),
    g.add(onnx.SequenceEmpty, []),
    (g, i, list) =>
      apply(
        g,
        "SequenceInsert",
        list,
        sliceColumns(g, x, 0, apply(g, "Gather", g.constant(table), apply(g, "Mod", i, 7))),
      ),
  );
  const expected = (L) =>
    Array.from({ length: L }, (_, i) => Math.min(table[i % 7], L)).reduce((a, b) => a + b);
  assertColumns(g, concatSequence(g, list), expected, { hasFormula: false });
});

Deno.test("a table of evenly spaced bounds, indexed by the iteration, gives a formula", () => {
  const tables = [
    (g, x, start) => apply(g, "Range", start, apply(g, "Add", addDimension(g, x, 1), start), 2),
    (g, _, start) => g.constant(Array.from({ length: 2000 }, (_, i) => start + 2 * i)),
  ];
  for (const addTable of tables) {
    const [g, x] = createGraphWithInput(), starts = addTable(g, x, 0), ends = addTable(g, x, 2);
    const y = addFor(
      g,
      apply(g, "Div", addDimension(g, x, 1), 2),
      x,
      (g, i, y) =>
        addConcat(g, y, sliceColumns(g, x, apply(g, "Gather", starts, i), apply(g, "Gather", ends, i))),
    );
    assertColumns(g, y, (L) => L + 2 * Math.floor(L / 2));
  }
});

Deno.test("items that a loop appends keep their sizes apart from those before", () => {
  const [g, x] = createGraphWithInput();
  const list = addFor(
    g,
    addDimension(g, x, 1),
    apply(g, "SequenceConstruct", x),
    (g, _, list) => apply(g, "SequenceInsert", list, sliceColumns(g, x, 0, 1)),
  );
  assertColumns(g, apply(g, "SequenceAt", list, 0), (L) => L, { lengths: [1, 7] });
  assertColumns(g, apply(g, "SequenceAt", list, -1), () => 1, { lengths: [1, 7] });
  g.add(onnx.ConcatFromSequence, [list], { axis: 0 });
  assertTensor(infer(g).bind({ N: 2, L: 1 }), x, "[2, 1]");
  assert.throws(() => infer(g).bind({ N: 2, L: 3 }), /same shape/);
});

Deno.test("a loop that takes chunks from the front of a sequence has their total", () => {
  const [g, x] = createGraphWithInput();
  const [, y] = addWhile(
    g,
    [g.add(onnx.SplitToSequence, [x, g.constant(4)], { axis: 1 }), x],
    (g, list) => apply(g, "Greater", apply(g, "SequenceLength", list), 0),
    (g, list, y) => [apply(g, "SequenceErase", list, 0), addConcat(g, y, apply(g, "SequenceAt", list, 0))],
  );
  assertColumns(g, y, (L) => 2 * L);
});

Deno.test("a loop whose last index is out of range at every size is an error", () => {
  const [g, x] = createGraphWithInput();
  addWhile(g, [0], (g, i) => apply(g, "LessOrEqual", i, addDimension(g, x, 1)), (g, i) => {
    g.add(onnx.Gather, [x, i], { axis: 1 });
    return [apply(g, "Add", i, 1)];
  });
  assert.match(getMessages(infer(g)).join(), /^error: .*index must be in range/);
});

Deno.test("Scan requires its body to keep the shape of the state", () => {
  const g = new Graph(), body = createSubgraph(g, 2, (g, sum, row) => apply(g, "Add", sum, row));
  const y = g.add(onnx.Scan, [g.input("sum", ["K"]), g.input("x", ["T", "D"])], { body, num_scan_inputs: 1 });
  const inference = infer(g);
  assertTensor(inference, y, "[K]");
  for (const T of [1, 4]) {
    assertTensor(inference.bind({ K: 3, T, D: 1 }), y, "[3]");
    assert.throws(() => inference.bind({ K: 1, T, D: 3 }), ShapeError);
  }
});

/** Each adds a loop around `body`, a function from a graph and a tensor to a tensor. */
const NESTINGS = {
  "for loops": (g, x, y, body) => addFor(g, addDimension(g, x, 1), y, (g, _, y) => body(g, y)),
  "loops of one iteration": (g, _, y, body) => addFor(g, 1, y, (g, _, y) => body(g, y)),
  "while loops": (g, x, y, body) =>
    addWhile(
      g,
      [0, y],
      (g, i) => apply(g, "Less", i, addDimension(g, x, 1)),
      (g, i, y) => [apply(g, "Add", i, 1), body(g, y)],
    )[1],
};

for (const [name, addLoop] of Object.entries(NESTINGS)) {
  Deno.test(`the innermost body of nested ${name} runs a number of times that is linear in the depth`, () => {
    let runCount = 0;
    const Probe = defineOp({ name: "Probe", infer: (c) => (runCount++, c.forward(0, 0)) });
    const [g, x] = createGraphWithInput(), depth = 30;
    const nest = (g, y, level) =>
      level === 0 ? g.add(Probe, [y]) : addLoop(g, x, y, (g, y) => nest(g, y, level - 1));
    const y = nest(g, x, depth);
    assertTensor(infer(g), y, "[N, L]");
    assert(runCount <= 6 * depth, `the body ran ${runCount} times`);
  });
}

const addBlock = (g, i) =>
  apply(g, "Range", apply(g, "Mul", i, 300), apply(g, "Mul", apply(g, "Add", i, 1), 300), 1);

function addStacked(g, count, createSlice) {
  const body = createSubgraph(g, 2, (g, i, flag) => [flag, createSlice(g, i)]);
  return g.add(onnx.Loop, [count, undefined], { body });
}

function addScanned(g, count, createSlice) {
  const body = createSubgraph(g, 1, (g, position) => [createSlice(g, position)]);
  return g.add(onnx.Scan, [apply(g, "Range", 0, count, 1)], { body, num_scan_inputs: 1 });
}

function addCollected(g, count, createItem) {
  const empty = g.add(onnx.SequenceEmpty, [], { dtype: "int64" });
  const list = addFor(g, count, empty, (g, i, list) => apply(g, "SequenceInsert", list, createItem(g, i)));
  return g.add(onnx.ConcatFromSequence, [list], { axis: 0, new_axis: true });
}

Deno.test("a lookup with data that is collected in a list is valid", () => {
  const [g, x] = createGraphWithInput(), ids = g.input("ids", [2], "int64");
  const indices = addCollected(g, addDimension(g, x, 1), (g) => apply(g, "Abs", ids));
  apply(g, "Gather", g.input("table", [1000]), indices);
  assert.deepEqual(validSizes(infer(g)).unchecked, []);
});

/** Each passes indices that grow with `L` to `lookUp`. */
const GROWING_INDICES = {
  "a state that the body replaces": (g, L, lookUp) => lookUp(g, addFor(g, L, addBlock(g, 0), addBlock)),
  "a state that the body shifts": (g, L, lookUp) =>
    addFor(g, L, addBlock(g, 0), (g, _, block) => (lookUp(g, block), apply(g, "Add", block, 300))),
  "stacked ranges": (g, L, lookUp) => lookUp(g, addStacked(g, L, addBlock)),
  "stacked iteration numbers": (g, L, lookUp) => lookUp(g, addStacked(g, L, (g, i) => apply(g, "Add", i, 1))),
  "a scalar state without a formula": (g, L, lookUp) =>
    lookUp(g, addFor(g, L, g.constant(0), (g, i, sum) => apply(g, "Add", apply(g, "Mul", sum, i), 1))),
  "ranges that are collected in a list": (g, L, lookUp) => lookUp(g, addCollected(g, L, addBlock)),
  "iteration numbers that are collected in a list": (g, L, lookUp) =>
    lookUp(g, addCollected(g, L, (_, i) => i)),
  "an item of a split range": (g, L, lookUp) =>
    lookUp(g, apply(g, "SequenceAt", apply(g, "SplitToSequence", apply(g, "Range", 0, L, 1)), -1)),
  "a range that data selects": (g, L, lookUp) => {
    const [then_branch, else_branch] = [1, 2].map((start) =>
      createSubgraph(g, 0, (g) => [apply(g, "Range", start, apply(g, "Add", L, start), 1)])
    );
    lookUp(g, g.add(onnx.If, [g.input("flag", [], "bool")], { then_branch, else_branch }));
  },
  "the slices of a scanned range": addScanned,
  "a scanned range, stacked again": (g, L, lookUp) =>
    lookUp(g, addScanned(g, L, (g, i) => apply(g, "Add", i, 1))),
};

for (const [name, addLoop] of Object.entries(GROWING_INDICES)) {
  Deno.test(`a lookup with ${name} is unchecked`, () => {
    const [g, x] = createGraphWithInput(), table = g.input("table", [1000]);
    addLoop(g, addDimension(g, x, 1), (g, indices) => apply(g, "Gather", table, indices));
    const inference = infer(g);
    assert.deepEqual(getMessages(inference), []);
    assert.equal(validSizes(inference).status, "unknown");
  });
}
