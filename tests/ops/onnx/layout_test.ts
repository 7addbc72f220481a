import assert from "node:assert/strict";
import { printCondition } from "../../../lib/dim/mod.ts";
import { Graph, infer, onnx } from "../../../mod.ts";
import { assertTensor, inferError, inferOk } from "../../support.ts";
import { testRules } from "../layout_table.ts";

const MAX = "9223372036854775807", TWO = { outputs: 2 };

testRules("ONNX", onnx, {
  Shape: [
    [["[N, 3, H]"], { start: -2 }, "int64[2] = 3, H"],
    [["[2, 3]"], { start: -9, end: 1 }, "int64[1] = 2"],
    [["?"], {}, "int64[?]"],
  ],
  Size: [[["[N, 3]"], {}, "int64[] = 3N"], [["[]"], {}, "[] = 1"], [["?"], {}, "[] = ?"]],
  Reshape: [
    [["[N, C, H, W]", "[2] = 0, -1"], {}, "[N, C*H*W]"],
    [["[4] = 1, N, 3, 4", "[2] = 2, 2"], {}, "[2, 2] = 1, N, 3, 4"],
    [["[0, 3]", "[2] = 3, 0"], { allowzero: 1 }, "[3, 0]"],
    [["[4, 0, 0]", "[2] = -1, 0"], { allowzero: 1 }, "[4, 0]"],
    [["[N, 6]", "[2] = ?, 3"], {}, "[2N, 3]"],
    [["[N, 6]", "int64[3]"], {}, "[?, ?, ?]"],
    [["?", "[3] = 0, -1, 4"], {}, "[?, ?, 4]"],
    [["[N]", "int64[K]"], {}, "?"],
    [["[2, 3]", "[2] = 4, 2"], {}, /constant target shape \[4, 2\] \(input\): expected 8, got 6/],
    [["[2, 3]", "[2] = -1, -1"], {}, /at most one/],
    [["[0, 3]", "[2] = 0, -1"], {}, /must fit/],
    [["[6]", "[2] = 6, 0"], {}, /cannot copy axis 1/],
  ],
  Flatten: [
    [["[N, C, H]"], { axis: -1 }, "[N*C, H]"],
    [["[2, 3]"], { axis: 2 }, "[6, 1]"],
    [["?"], { axis: 0 }, "[1, ?]"],
    [["[2, 3]"], { axis: 3 }, /wrong rank.*: expected at least 3/],
  ],
  Squeeze: [
    [["[N, 1, K]", "[2] = 1, -1"], {}, "[N]"],
    [["[1, 3, 1] = 1, 2, N"], {}, "[3] = 1, 2, N"],
    [["[1, 3, 1]"], { axes: [0] }, "[3, 1]"],
    [["[N, 1]"], {}, "?"],
    [["[N, 1]", "int64[1]"], {}, "[?]"],
    [["?", "[1] = 0"], {}, "?"],
    [["[2]", "[1] = 0"], {}, /size 1/],
  ],
  Unsqueeze: [
    [["[N, C]", "[2] = -1, 0"], {}, "[1, N, C, 1]"],
    [["[] = N"], { axes: [0] }, "[1] = N"],
    [["?", "[1] = 0"], {}, "?"],
    [["[2]", "[2] = 0, -3"], {}, /given twice/],
  ],
  Concat: [
    [["[N, A]", "[N, B]"], { axis: -1 }, "[N, A + B]"],
    [["[2, 1] = 1, 2", "int64[2, 1]", "[2, 1] = N, 4"], { axis: 1 }, "[2, 3] = 1, ?, N, 2, ?, 4"],
    [["?", "[N, 3]"], { axis: 0 }, "[?, 3]"],
    [
      ["[2, 3]", "[2, 4]"],
      { axis: 0 },
      /except on concatenation axis 0 \(input 1, axis 1\): expected 3, got 4/,
    ],
  ],
  Split: [
    [["[N, C]"], { axis: 1, num_outputs: 2 }, ["[N, ceil(C/2)]", "[N, floor(C/2)]"]],
    [["[6]"], { num_outputs: 4 }, ["[2]", "[2]", "[2]", "[0]"]],
    [["[3] = 1, N, 3", "[2] = 2, 1"], {}, ["[2] = 1, N", "[1] = 3"]],
    [["[C]", "[2] = 2, ?"], {}, ["[2]", "[C - 2]"]],
    [["?"], { split: [1, 2] }, ["?", "?"]],
    [["[5]"], {}, /2 equal parts/, TWO],
    [["[5]"], { split: [1, 2] }, /constant parts \[1, 2\]/],
  ],
  Slice: [
    [["[T]", "[1] = 2", "[1] = -2"], {}, "[max(T - 4, 0)]"],
    [["[T]", "[1] = -3", `[1] = ${MAX}`], {}, "[min(T, 3)]"],
    [["[N, T]", "[1] = -1", `[1] = -${MAX}`, "[1] = 1", "[1] = -2"], {}, "[N, ceil(T/2)]"],
    [["[4] = 1, 2, N, 4"], { starts: [1], ends: [3] }, "[2] = 2, N"],
    [["[3] = 1, 2, 3", "[1] = -9", "[1] = -9", undefined, "[1] = -1"], {}, "[1] = 1"],
    [["[N, T]", "int64[1]", "int64[1]", "[1] = 1"], {}, "[N, ?]"],
    [["?", "[1] = 0", "[1] = 1"], {}, "?"],
    [["[4]", "[1] = 0", "[1] = 1", "[1] = 0", "[1] = 0"], {}, /step cannot be 0/],
    [["[4]", "[1] = 0", "[2] = 1, 1"], {}, /same length/],
  ],
  Pad: [
    [["[H, W]", "[4] = p, 0, 1, -1"], {}, "[H + p + 1, W - 1]"],
    [["[H, W]", "[2] = 1, 2", undefined, "[1] = -1"], {}, "[H, W + 3]"],
    [["[2] = 1, N", "[2] = 1, 1", "[] = 7"], {}, "[4] = 7, 1, N, 7"],
    [["[3] = 1, 2, 3", "[2] = 0, 2"], { mode: "reflect" }, "[5] = 1, 2, 3, 2, 1"],
    [["[2] = 1, 2", "[2] = 1, 1"], { mode: "wrap" }, "[4] = 2, 1, 2, 1"],
    [["?"], { pads: [1, 1] }, "[?]"],
    [["[2]", "[2] = -2, -1"], {}, /negative/],
    [["[2, 2]", "[2] = 1, 1"], {}, /length 4/],
  ],
  CenterCropPad: [
    [["[H, W, C]", "[2] = h, 5"], { axes: [-2, 0] }, "[5, h, C]"],
    [["?", "[2] = 4, 5"], {}, "[4, 5]"],
    [["[3]", "[2] = 4, 5"], {}, /rank/],
  ],
  Gather: [
    [["[V, D]", "int64[N, T]"], {}, "[N, T, D]"],
    [["[3] = N, 3, H", "[] = -1"], {}, "[] = H"],
    [["[2, 2] = 1, 2, 3, 4", "[1] = 1"], { axis: 1 }, "[2, 1] = 2, 4"],
    [["?", "[] = 0"], {}, "?"],
    [["[3]", "[] = 3"], {}, /index must be in range/],
  ],
  GatherElements: [
    [["[V, D]", "int64[K, D]"], {}, "[K, D]"],
    [["[2, 2] = 1, 2, 3, 4", "[1, 2] = -1, 0"], {}, "[1, 2] = 3, 2"],
    [["?", "int64[K]"], {}, "[K]"],
    [["[2, 2]", "int64[2, 3]"], {}, /must fit in the data \(input 1, axis 1\)/],
  ],
  GatherND: [
    [["[N, H, C]", "int64[N, K, 1]"], { batch_dims: 1 }, "[N, K, C]"],
    [["[2, 2] = 1, 2, 3, 4", "[1, 2] = 1, -2"], {}, "[1] = 3"],
    [["?", "int64[K, 1]"], {}, "?"],
    [["[2]", "int64[K, 2]"], {}, /the rank of the data \(input 1, axis 1\): expected at most 1, got 2/],
  ],
  "Scatter ScatterElements": [
    [["[V, D]", "int64[K, D]", "[K, D]"], {}, "[V, D]"],
    [["[3] = 1, 2, 3", "[1] = -1", "[1] = N"], {}, "[3] = 1, 2, N"],
    [["?", "int64[K]", "[K]"], {}, "?"],
    [["[3]", "int64[2]", "[1]"], {}, /updates must match/],
  ],
  ScatterND: [
    [["[V, D]", "int64[K, 1]", "[K, D]"], {}, "[V, D]"],
    [["[2] = 1, 2", "[2, 1] = 1, 1", "[2] = N, 3"], { reduction: "add" }, "[2] = 1, N + 5"],
    [["[2] = 1, 2", "[2, 1] = 1, ?", "[2] = 5, 5"], {}, "[2] = ?, ?"],
    [["?", "int64[K, 1]", "[K]"], {}, "?"],
    [["[3, 4]", "int64[K, 1]", "[K, 5]"], {}, /updates must match/],
  ],
  TensorScatter: [
    [["[N, T, D]", "[N, S, D]", "int64[N]"], {}, "[N, T, D]"],
    [["?", "[N, S, D]"], {}, "?"],
    [["[1, 4, 2]", "[1, 2, 2]", "[1] = 3"], { mode: "circular" }, "[1, 4, 2]"],
    [["[1, 4, 2]", "[1, 2, 2]", "[1] = 3"], {}, /fit in the cache/],
  ],
  Transpose: [
    [["[N, C, H]"], { perm: [2, 0, 1] }, "[H, N, C]"],
    [["[2, 2] = 1, 2, N, 4"], {}, "[2, 2] = 1, N, 2, 4"],
    [["?"], { perm: [1, 0] }, "[?, ?]"],
    [["[2, 3]"], { perm: [0, 0] }, /given twice/],
  ],
  Expand: [
    [["[C, 1]", "[3] = N, 1, W"], {}, "[N, C, W]"],
    [["[1] = N", "[1] = 2"], {}, "[2] = N, N"],
    [["?", "[1] = 2"], {}, "?"],
    [["[3]", "[1] = 2"], {}, /broadcast/],
  ],
  Tile: [
    [["[H, W]", "[2] = 2, k"], {}, "[2H, k*W]"],
    [["[2] = 1, N", "[1] = 2"], {}, "[4] = 1, N, 1, N"],
    [["?", "[1] = 2"], {}, "[?]"],
    [["[2, 2]", "[1] = 2"], {}, /rank/],
  ],
  ReverseSequence: [
    [["[T, N]", "int64[N]"], {}, "[T, N]"],
    [["[3, 1] = 1, 2, 3", "[1] = 2"], {}, "[3, 1] = 2, 1, 3"],
    [["?", "int64[N]"], {}, "?"],
    [["[3, 1]", "[1] = 4"], {}, /longer than axis 0/],
  ],
  DepthToSpace: [
    [["[N, C, H, W]"], { blocksize: "b" }, "[N, floor(C/b^2), b*H, b*W]"],
    [["[1, 8, 2, 3]"], { blocksize: 2 }, "[1, 2, 4, 6]"],
    [["?"], { blocksize: 2 }, "[?, ?, ?, ?]"],
    [["[1, 6, 2, 3]"], { blocksize: 2 }, /multiple of the block volume/],
  ],
  SpaceToDepth: [
    [["[N, C, H, W]"], { blocksize: 2 }, "[N, 4C, H/2, W/2]"],
    [["[1, 2, 4, 6]"], { blocksize: 2 }, "[1, 8, 2, 3]"],
    [["?"], { blocksize: 2 }, "[?, ?, ?, ?]"],
    [["[1, 6, 2, 3]"], { blocksize: 2 }, /multiple of the block/],
  ],
});

Deno.test("a constant target that pins an axis is shown in the reason", () => {
  const { constraints: [pin] } = inferOk(onnx.Reshape, ["[N, 8]", "[2] = 1, 8"], {}, "[1, 8]");
  assert.equal(printCondition(pin.condition), "N == 1");
  assert.match(pin.reason, /constant target shape \[1, 8\]/);
});

Deno.test("a slice's end of 2^31 - 2 reads as the end of the axis, which is stated", () => {
  const inference = inferOk(onnx.Slice, ["[T]", "[1] = 1", "[1] = 2147483646"], {}, "[T - 1]");
  assert(inference.assumptions.some(({ reason }) => reason.includes("2147483646")));
});

Deno.test("PyTorch's way to order pads reaches Pad", () => {
  const g = new Graph(), k = (values) => g.constant(values);
  const pairs = g.add(onnx.Reshape, [g.add(onnx.Concat, [k([1, "p"]), k([0, 0])], { axis: 0 }), k([-1, 2])]);
  const flipped = g.add(onnx.Slice, [pairs, k([-1]), k([`-${MAX}`]), k([0]), k([-1])]);
  const pads = g.add(onnx.Reshape, [g.add(onnx.Transpose, [flipped]), k([-1])]);
  const padded = g.add(onnx.Pad, [g.input("x", ["H", "W"]), pads]);
  assertTensor(infer(g), padded, "[H, W + p + 1]");
});

Deno.test("positions keep their range through layout ops, and limit a table's size", () => {
  const g = new Graph(), k = (values) => g.constant(values);
  const positions = g.add(onnx.Unsqueeze, [g.add(onnx.Range, [k(0), k("T"), k(1)]), k([0])]);
  const spread = g.add(onnx.Transpose, [g.add(onnx.Expand, [positions, k([2, 1])])]);
  g.add(onnx.Gather, [g.weight("table", [64, 8]), g.add(onnx.Concat, [spread, spread], { axis: 1 })]);
  const inference = infer(g, { assume: ["T >= 1"] });
  assert.doesNotThrow(() => inference.bind({ T: 64 }));
  assert.throws(() => inference.bind({ T: 65 }), /index must be in range/);
});

Deno.test("an index out of range is shown with the range", () => {
  inferError(onnx.Gather, ["[5, C]", "[2] = 1, 7"], {}, /input 1 holds 7, and the range is -5 to 4/);
});

Deno.test("a mask that is expanded to its own shape keeps its count", () => {
  const g = new Graph(), mask = g.input("mask", ["N", "T"], "bool");
  const same = g.add(onnx.Expand, [mask, g.add(onnx.Shape, [mask])]);
  const found = [mask, same].map((x) => g.add(onnx.NonZero, [x])), inference = infer(g);
  assert(inference.of(found[0]).structurallyEquals(inference.of(found[1])));
});

Deno.test("runs of a symbolic length join into known elements, as in PyTorch's tensor_split", () => {
  const g = new Graph(), x = g.input("x", ["W"]);
  const run = (value, length) => g.add(onnx.Tile, [g.constant([value]), g.constant([length])]);
  const sizes = g.add(onnx.Concat, [run("W//3 + 1", "W % 3"), run("W//3", "3 - W % 3")], { axis: 0 });
  const parts = g.addNode(onnx.Split, [x, sizes], {}, { outputs: 3 }).outputs, inference = infer(g);
  const lengthsAt = (W) => parts.map((part) => inference.of(part).at(0).evaluate({ W }));
  assert.deepEqual([1, 6, 7, 8].map(lengthsAt), [[1, 0, 0], [2, 2, 2], [3, 2, 2], [3, 3, 2]]);
});

Deno.test("each column of joined indices must fit its own axis", () => {
  const g = new Graph(), mask = g.input("mask", ["N", "total"]), x = g.input("x", ["B", "T"]);
  const column = (size, axes) => {
    const indices = g.add(onnx.Range, [g.constant(0), g.constant(size), g.constant(1)]);
    return g.add(onnx.Expand, [
      g.add(onnx.Unsqueeze, [indices, g.constant(axes)]),
      g.constant(["B", "T", 1]),
    ]);
  };
  const rows = g.add(onnx.Concat, [column("B", [1, 2]), column("T", [0, 2])], { axis: -1 });
  const y = g.add(onnx.GatherND, [mask, rows]), inference = infer(g);
  assert(inference.of(y).structurallyEquals(inference.of(x)));
  assert.deepEqual(inference.bind({ N: 2, B: 2, total: 9, T: 9 }).of(y).toNumbers(), [2, 9]);
  assert.deepEqual(inference.constraints.map(({ condition }) => printCondition(condition)), [
    "N >= B",
    "total >= T",
  ]);
});
