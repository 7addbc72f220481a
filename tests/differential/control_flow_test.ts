import assert from "node:assert/strict";
import { assertTensor } from "../support.ts";
import { Builder, TO_THE_END } from "./builder.ts";
import { compareWithRuntime } from "./compare.ts";

const SIZES = [[1, 1], [1, 2], [2, 5], [3, 3], [4, 6], [7, 4], [5, 13]].map(([N, L]) => ({ N, L }));
const SEQUENCE = "sequence<float32>";

const addConcat = (g, ...parts) => g.op("Concat", parts, { axis: 1 });
const sliceColumns = (g, x, start, end, step = 1) => g.op("Slice", [x, start, end, [1], [step]]);
const toVector = (g, scalar) => g.op("Unsqueeze", [scalar, [0]]);
const createZeros = (g, scalar) => g.op("ConstantOfShape", [toVector(g, scalar)]);
const halveColumns = (g, x) => sliceColumns(g, x, [0], [TO_THE_END], 2);
const getRowCount = (g) => g.size("x", 0), length = (g, x = "x") => g.size(x, 1);
const collectItems = (g, count, item) =>
  g.loop({ count, state: [g.op("SequenceEmpty", [])], types: [SEQUENCE] }, (g, i, list) => ({
    state: [g.op("SequenceInsert", [list, item(g, i)])],
  }))[0];

/** On `x: [N, L]`: the shape of the last output, where `?` is a size with no formula, and the graph. */
const CASES = {
  "a branch on sizes gives a formula": [
    "[N, L + L*min(max(L - 3, 0), 1)]",
    (g) => g.if(g.op("Greater", [length(g), 3]), (g) => addConcat(g, "x", "x"), () => "x"),
  ],
  "what one branch needs does not refuse the sizes that avoid it": ["[N*L]", (g) =>
    g.if(
      g.op("Equal", [g.op("Mod", [length(g), 2]), 0]),
      (g) => g.op("Reshape", [g.op("Reshape", ["x", [0, 2, -1]]), [-1]]),
      (g) => g.op("Reshape", ["x", [-1]]),
    )],
  "a branch that cannot work refuses only the sizes that take it": [
    "[N, L]",
    (g) =>
      g.if(
        g.op("Less", [getRowCount(g), length(g)]),
        () => "x",
        (g) => g.op("Concat", ["x", addConcat(g, "x", "x")], { axis: 0 }),
      ),
  ],
  "branches of two ranks are settled by binding": [
    "?",
    (g) => g.if(g.op("Equal", [getRowCount(g), 1]), (g) => g.op("Squeeze", ["x", [0]]), () => "x"),
  ],
  "a size that grows by a step has a formula": [
    "[N, L + N*L]",
    (g) => g.loop({ count: getRowCount(g), state: ["x"] }, (g, _, y) => ({ state: [addConcat(g, y, "x")] })),
  ],
  "a size that shrinks by a step has a formula": [
    "[N, 1]",
    (g) =>
      g.loop({ count: g.op("Sub", [length(g), 1]), state: ["x"] }, (g, _, y) => ({
        state: [sliceColumns(g, y, [1], [TO_THE_END])],
      })),
  ],
  "a step that grows has a formula": [
    "[floor(L*(L - 1)/2) + 1]",
    (g) =>
      g.loop({ count: length(g), state: [createZeros(g, 1)] }, (g, i, y) => ({
        state: [g.op("Concat", [y, createZeros(g, i)], { axis: 0 })],
      })),
  ],
  "a size that the last iteration sets has a formula": [
    "[2*N - 2]",
    (g) =>
      g.loop(
        { count: getRowCount(g), state: [createZeros(g, 9)] },
        (g, i) => ({ state: [createZeros(g, g.op("Mul", [i, 2]))] }),
      ),
  ],
  "a size that doubles is exact once bound": [
    "[N, ?]",
    (g) => g.loop({ count: getRowCount(g), state: ["x"] }, (g, _, y) => ({ state: [addConcat(g, y, y)] })),
  ],
  "a constant count is unrolled": [
    "[N, ceil(L/8)]",
    (g) => g.loop({ count: 3, state: ["x"] }, (g, _, y) => ({ state: [halveColumns(g, y)] })),
  ],
  "sizes that swap are exact once bound": [
    "[?, ?]",
    (g) =>
      g.loop({ count: getRowCount(g), state: ["x"] }, (g, _, y) => ({ state: [g.op("Transpose", [y])] })),
  ],
  "a scalar that broadcasts in the first iteration keeps its new shape": [
    "[L]",
    (g) =>
      g.loop({ count: getRowCount(g), state: [g.constant(0, "float32")] }, (g, i, sum) => ({
        state: [g.op("Add", [sum, g.op("Gather", ["x", i])])],
      })),
  ],
  "a counter's test gives the count": [
    "[ceil(L/3), N, L]",
    (g) =>
      g.loop({ state: [g.constant(0)], types: ["int64"] }, (g, _, at) => {
        const next = g.op("Add", [at, 3]);
        return { again: g.op("Less", [next, length(g)]), state: [next], slices: ["x"] };
      })[1],
  ],
  "a count and a test both limit a loop": [
    "[min(N, L), N, L]",
    (g) =>
      g.loop({ count: getRowCount(g), state: ["x"] }, (g, i) => ({
        again: g.op("Not", [g.op("Equal", [g.op("Add", [i, 1]), length(g)])]),
        slices: ["x"],
      }))[1],
  ],
  "a test on a carried size gives the count": [
    "[N, max(L + 1, 6)]",
    (g) =>
      g.loop({ state: ["x"] }, (g, _, y) => {
        const next = g.op("Pad", [y, [0, 0, 0, 1]]);
        return { again: g.op("Less", [length(g, next), 6]), state: [next] };
      }),
  ],
  "a test with no closed form is exact once bound": [
    "[N, ?]",
    (g) =>
      g.loop(
        { state: ["x"] },
        (g, _, y) => ({ again: g.op("Greater", [length(g, y), 3]), state: [halveColumns(g, y)] }),
      ),
  ],
  "a loop that does not run needs nothing": [
    "[N, L]",
    (g) =>
      g.loop({ count: g.op("Sub", [getRowCount(g), 2]), state: ["x"] }, (g, _, y) => ({
        state: [g.op("Add", [y, g.op("ReduceSum", [g.op("Reshape", [y, [-1, 4]])])])],
      })),
  ],
  "an index that the last iteration reads must be in range": [
    "[N, N]",
    (g) =>
      g.loop(
        { count: getRowCount(g), state: ["x"] },
        (g, i) => ({ slices: [g.op("Gather", ["x", i], { axis: 1 })] }),
      )[1],
  ],
  "slices must agree": [
    "[N, 1]",
    (g) =>
      g.loop(
        { count: getRowCount(g), state: ["x"] },
        (g, i) => ({ slices: [createZeros(g, g.op("Add", [i, 1]))] }),
      )[1],
  ],
  "nested loops multiply": [
    "[N, L + N*L^2]",
    (g) =>
      g.loop({ count: getRowCount(g), state: ["x"] }, (g, _, y) => ({
        state: g.loop({ count: length(g), state: [y] }, (g, _, z) => ({ state: [addConcat(g, z, "x")] })),
      })),
  ],
  "a branch on the iteration is exact once bound": [
    "[N, ?]",
    (g) =>
      g.loop({ count: getRowCount(g), state: ["x"] }, (g, i, y) => ({
        state: [
          g.if(g.op("Equal", [g.op("Mod", [i, 3]), 1]), (g) => addConcat(g, y, y), (g) => halveColumns(g, y)),
        ],
      })),
  ],
  "items that grow add up": ["[N, floor(L*(L + 1)/2)]", (g) => {
    const list = collectItems(
      g,
      length(g),
      (g, i) => sliceColumns(g, "x", [0], toVector(g, g.op("Add", [i, 1]))),
    );
    return g.op("ConcatFromSequence", [list], { axis: 1 });
  }],
  "an item has the size of its iteration": [
    "[L + 1]",
    (g) =>
      g.op("SequenceAt", [collectItems(g, length(g), (g, i) => createZeros(g, g.op("Add", [i, 2]))), -1]),
  ],
  "chunks cut in a loop add up to the whole": ["[N, L]", (g) => {
    const list = collectItems(g, g.op("Div", [g.op("Add", [length(g), 3]), 4]), (g, i) => {
      const start = toVector(g, g.op("Mul", [i, 4]));
      return sliceColumns(g, "x", start, g.op("Add", [start, 4]));
    });
    return g.op("ConcatFromSequence", [list], { axis: 1 });
  }],
  "a sequence is mapped item by item": ["[N, 2*L]", (g) => {
    const body = g.subgraph(["float32"], (g, item) => addConcat(g, item, item), "float32");
    const list = g.op("SequenceMap", [g.op("SplitToSequence", ["x", 4], { axis: 1 })], { body });
    return g.op("ConcatFromSequence", [list], { axis: 1 });
  }],
  "a split by a scalar drops the axis without keepdims": [
    "[N]",
    (g) => g.op("SequenceAt", [g.op("SplitToSequence", ["x", 1], { axis: 1, keepdims: 0 }), 0]),
  ],
  "a scan moves its axes": ["[N, L]", (g) => {
    const body = g.subgraph(["float32", "float32"], (g, sum, column) => [g.op("Add", [sum, column]), column]);
    const attrs = { body, num_scan_inputs: 1, scan_input_axes: [-1], scan_output_axes: [1] };
    return g.ops(2, "Scan", [createZeros(g, getRowCount(g)), "x"], attrs);
  }],
  "an optional gives back what it holds": [
    "[N, L]",
    (g) => g.op("OptionalGetElement", [g.op("Optional", ["x"])]),
  ],
};

const getRowCountMinusOne = (g) => g.op("Sub", [getRowCount(g), 1]),
  share = (g, parts) => createZeros(g, g.op("Div", [length(g), parts]));

const cutAfterFirst = (g, count) =>
  g.loop({ count, state: ["x"] }, (g, i) => {
    const flat = (g) => g.op("Reshape", ["x", [-1]]);
    const cut = (g) => g.op("Reshape", ["x", g.op("Concat", [toVector(g, i), [-1]], { axis: 0 })]);
    const sum = g.op("ReduceSum", [
      g.if(g.op("Greater", [i, 0]), (g) => g.op("Reshape", [cut(g), [-1]]), flat),
    ]);
    return { state: [g.op("Add", ["x", sum])] };
  })[0];

/** Graphs that divide by a size which is 0 wherever the division does not run. */
const GUARDED_DIVISIONS = {
  "a branch": (g) =>
    g.if(
      g.op("Greater", [getRowCountMinusOne(g), 0]),
      (g) => share(g, getRowCountMinusOne(g)),
      (g) => createZeros(g, 1),
    ),
  "a branch whose divisor is negative elsewhere": (g) => {
    const parts = g.op("Sub", [getRowCount(g), 2]);
    return g.if(g.op("Greater", [parts, 0]), (g) => share(g, parts), (g) => createZeros(g, 1));
  },
  "a reshape in a branch": (g) =>
    g.if(
      g.op("Greater", [getRowCountMinusOne(g), 0]),
      (g) => g.op("Reshape", ["x", g.op("Concat", [toVector(g, getRowCountMinusOne(g)), [-1]], { axis: 0 })]),
      () => "x",
    ),
  "a loop's last iteration": (g) =>
    g.loop(
      { count: getRowCountMinusOne(g), state: [createZeros(g, 1)] },
      (g, i) => ({ state: [share(g, g.op("Add", [i, 1]))] }),
    )[0],
  "all iterations but the first": (g) => cutAfterFirst(g, getRowCount(g)),
  "the second of two iterations": (g) => cutAfterFirst(g, 2),
  "the items of a sequence": (g) => {
    const list = collectItems(g, getRowCount(g), (g, i) => share(g, g.op("Add", [i, 1])));
    return g.op("SequenceAt", [g.op("SequenceInsert", [list, createZeros(g, 9), 0]), -1]);
  },
  "the items that are added up": (g) => {
    const list = collectItems(g, getRowCountMinusOne(g), (g) => share(g, getRowCountMinusOne(g)));
    return g.op("ConcatFromSequence", [g.op("SequenceInsert", [list, createZeros(g, 0)])], { axis: 0 });
  },
  "a loop's step": (g) =>
    g.loop({ count: getRowCountMinusOne(g), state: [createZeros(g, 1)] }, (g, _, y) => ({
      state: [g.op("Concat", [y, share(g, getRowCountMinusOne(g))], { axis: 0 })],
    }))[0],
};

for (const [name, write] of Object.entries(GUARDED_DIVISIONS)) {
  Deno.test(`a division in ${name} gives a formula that also holds where it does not run`, async () => {
    const g = new Builder(), output = write(g);
    const { mismatches, runs } = await compareWithRuntime(g.model(["x: float32[N, L]"], [output]), SIZES);
    assert.deepEqual(mismatches, []);
    assert(runs >= 4);
  });
}

for (const [name, [expected, write]] of Object.entries(CASES)) {
  Deno.test(`${name}, as in onnxruntime`, async () => {
    const g = new Builder(), outputs = [write(g)].flat();
    const { inference, mismatches, runs } = await compareWithRuntime(
      g.model(["x: float32[N, L]"], outputs),
      SIZES,
    );
    assert.deepEqual(
      mismatches.filter(({ kind }) => kind !== "open").map(({ kind, detail, bindings }) =>
        `${kind} at ${JSON.stringify(bindings)}: ${detail}`
      ),
      [],
    );
    assert(runs >= 2);
    assertTensor(inference, outputs.at(-1), expected);
  });
}
