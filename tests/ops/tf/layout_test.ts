import assert from "node:assert/strict";
import { Dim, runRule, Shape, TensorInfo, tf } from "../../../mod.ts";
import { inferError, inferOk } from "../../support.ts";
import { testRules } from "../layout_table.ts";

const handle = (...shape) =>
  new TensorInfo("resource", Shape.SCALAR, undefined, {
    contents: { length: Dim.of(1), common: new TensorInfo("float16", Shape.of(shape)) },
  });
const strided = (
  x,
  begin,
  end,
  strides,
) => [x, ...[begin, end, strides].map((list) => `[${list.length}] = ${list}`)];
const named = (prefix, kinds) => kinds.split(" ").map((kind) => prefix + kind).join(" ");
const ND_KINDS = "Update Add Sub Min Max", ROW_KINDS = `${ND_KINDS} Mul Div`;

testRules("TensorFlow", tf, {
  Shape: [[["[N, 3]"], {}, "int32[2] = N, 3"], [["?"], { out_type: "int64" }, "int64[?]"]],
  ShapeN: [[["[N, 3]", "?"], { N: 2 }, ["int32[2] = N, 3", "[?]"]]],
  Size: [[["[N, 3]"], {}, "int32[] = 3N"], [["?"], {}, "[] = ?"]],
  Rank: [[["[N, 3]"], {}, "int32[] = 2"], [["?"], {}, "[] = ?"]],
  Reshape: [
    [["[N, H, 6]", "[2] = -1, 3"], {}, "[2*N*H, 3]"],
    [["[0, 4]", "[2] = 0, -1"], {}, "[0, 4]"],
    [["?", "[2] = 0, 2"], {}, "[0, 2]"],
    [["[2, 4]", "[2] = 0, -1"], {}, /must fit/],
  ],
  QuantizedReshape: [[["qint8[N, 2]", "[1] = -1", "[]", "[]"], {}, ["qint8[2N]", "float32[]", "float32[]"]]],
  Squeeze: [
    [["[N, 1]"], { squeeze_dims: [-1] }, "[N]"],
    [["[1, 2]"], {}, "[2]"],
    [["?"], {}, "?"],
    [["[2]"], { squeeze_dims: [0] }, /size 1/],
  ],
  ExpandDims: [
    [["[N, 2]", "[] = -1"], {}, "[N, 2, 1]"],
    [["[2]", "int32[]"], {}, "[?, ?]"],
    [["?", "[] = 0"], {}, "?"],
    [["[2]", "[2] = 0, 1"], {}, /one axis/],
  ],
  EnsureShape: [
    [["[N, C]"], { shape: [null, 3] }, "[N, 3]"],
    [["?"], { shape: [2, null] }, "[2, ?]"],
    [["[2]"], { shape: [3] }, /must be 3/],
  ],
  Concat: [
    [["[] = 1", "float16[N, A]", "float16[N, 2]"], {}, "float16[N, A + 2]"],
    [["int32[]", "[2]", "?"], {}, "[?]"],
    [["[] = 0", "[]", "[]"], {}, /scalars/],
  ],
  ConcatV2: [
    [["[1] = N", "[1] = 2", "[] = -1"], {}, "[2] = N, 2"],
    [["?", "?", "[] = 0"], {}, "?"],
    [["[2]", "[2, 2]", "[] = 0"], {}, /rank/],
  ],
  QuantizedConcat: [
    [["[] = 0", "quint8[A]", "quint8[2]", "[]", "[]", "[]", "[]"], {}, ["quint8[A + 2]", "float32[]", "[]"]],
    [["[] = 0", "[A]", "[2]", "[]", "[]", "[]", "[1]"], {}, /wrong rank.*: expected 0/],
  ],
  ConcatOffset: [[["[] = 1", "[2] = N, A", "[2] = N, 3"], {}, ["[2] = 0, 0", "[2] = 0, A"]]],
  Pack: [
    [["[N, C]", "?"], { axis: -1 }, "[N, C, 2]"],
    [["[2] = 1, 2", "[2] = N, 4"], { axis: 1 }, "[2, 2] = 1, N, 2, 4"],
    [["[2] = 1, 2", "[2] = N, 4"], { axis: -1 }, "[2, 2] = 1, N, 2, 4"],
    [["[2]", "[3]"], {}, /must match/],
  ],
  Unpack: [
    [["[N, K]"], { num: 2, axis: -1 }, ["[N]", "[N]"]],
    [["[2] = N, 3"], { num: 2 }, ["[] = N", "[] = 3"]],
    [["?"], { num: 1 }, "?"],
    [["[3]"], { num: 2 }, /2 slices/],
  ],
  Split: [
    [["[] = -1", "float16[N, C]"], { num_split: 2 }, ["float16[N, C/2]", "[N, C/2]"]],
    [["[] = 0", "?"], { num_split: 1 }, "?"],
    [["[] = 0", "[3]"], { num_split: 2 }, /equal parts/],
  ],
  SplitV: [
    [["[C]", "[2] = -1, 3", "[] = 0"], { num_split: 2 }, ["[C - 3]", "[3]"]],
    [["?", "[2] = 1, 3", "[] = 0"], { num_split: 2 }, ["?", "?"]],
    [["[2]", "[2] = -1, 3", "[] = 0"], { num_split: 2 }, /must fit/],
  ],
  DynamicPartition: [
    [["[N, C]", "int32[N]"], { num_partitions: 2 }, ["[?, C]", "[?, C]"]],
    [["[3, C]", "[3] = 1, 0, 1"], { num_partitions: 2 }, ["[1, C]", "[2, C]"]],
    [["?", "int32[N]"], { num_partitions: 1 }, "?"],
    [["[3]", "int32[2]"], { num_partitions: 2 }, /one slice/],
  ],
  "DynamicStitch ParallelDynamicStitch": [
    [["int32[K]", "[K, C]"], {}, "float32[?, C]"],
    [["[2] = 2, 0", "[] = 1", "[2] = N, 5", "[] = 7"], {}, "[3] = 5, 7, N"],
    [["int32[K]", "?"], {}, "?"],
    [["int32[2]", "[3]"], {}, /one slice/],
  ],
  Slice: [
    [["[T, C]", "[2] = 1, 0", "[2] = -1, k"], {}, "[T - 1, k]"],
    [["[3] = 1, N, 3", "[1] = 1", "[1] = 1"], {}, "[1] = N"],
    [["?", "int32[2]", "[2] = 2, -1"], {}, "[2, ?]"],
    [["[3]", "[1] = 2", "[1] = 2"], {}, /inside the axis \(input 0, axis \d\)/],
  ],
  StridedSlice: [
    [strided("[N, T]", [0, 1], [0, 0], [-1, 2]), { begin_mask: 1, end_mask: 3 }, "[N, floor(T/2)]"],
    [strided("[3] = N, H, 3", [-2], [0], [1]), { shrink_axis_mask: 1 }, "[] = H"],
    [
      strided("[2, 3, 5]", [0, 0, -7], [0, 0, -1], [1, 1, 1]),
      { ellipsis_mask: 1, new_axis_mask: 2 },
      "[2, 3, 1, 4]",
    ],
    [strided("[5]", [-7], [-9], [-1]), {}, "[0]"],
    [strided("?", [0], [1], [1]), {}, "?"],
    [strided("[3]", [3], [4], [1]), { shrink_axis_mask: 1 }, /in range/],
    [strided("[3]", [0, 0], [1, 1], [1, 1]), { ellipsis_mask: 3 }, /one ellipsis/],
  ],
  TensorStridedSliceUpdate: [
    [[...strided("[N, 4]", [0], [1], [1]), "[4]"], {}, "[N, 4]"],
    [[...strided("[N, 4]", [0], [1], [1]), "[3]"], {}, /must match/],
  ],
  StridedSliceGrad: [
    [[...strided("[2] = N, 4", [0], [1], [1]), "[1, 4]"], {}, "float32[N, 4]"],
    [[...strided("[2] = N, 4", [0], [1], [1]), "[2, 4]"], {}, /must match/],
  ],
  Pad: [
    [["[H, W]", "[2, 2] = 1, p, 0, 0"], {}, "[H + p + 1, W]"],
    [["?", "int32[2, 2]"], {}, "[?, ?]"],
    [["[2]", "[1, 2] = -1, 0"], {}, /negative/],
  ],
  PadV2: [[["[1] = N", "[1, 2] = 1, 0", "[] = 9"], {}, "[2] = 9, N"], [
    ["[1]", "[1, 2] = 1, 0", "[1]"],
    {},
    /wrong rank.*: expected 0/,
  ]],
  MirrorPad: [
    [["[H]", "[1, 2] = 1, 2"], {}, "[H + 3]"],
    [["[2] = 1, 2", "[1, 2] = 2, 1"], { mode: "SYMMETRIC" }, "[5] = 2, 1, 1, 2, 2"],
    [["[2]", "[1, 2] = 2, 1"], { mode: "REFLECT" }, /long enough/],
  ],
  "Transpose ConjugateTranspose": [
    [["[N, 3, C]", "[3] = 2, 0, 1"], {}, "[C, N, 3]"],
    [["?", "int32[2]"], {}, "[?, ?]"],
    [["[2, 3]", "[1] = 0"], {}, /rank/],
  ],
  InvertPermutation: [
    [["int32[K]"], {}, "[K]"],
    [["[3] = 2, 0, 1"], {}, "[3] = 1, 2, 0"],
    [["?"], {}, "[?]"],
    [["[2] = 1, 1"], {}, /twice/],
  ],
  Tile: [[["[H, 2]", "[2] = 3, k"], {}, "[3H, 2k]"], [["?", "int32[K]"], {}, "?"], [
    ["[2]", "[1] = -1"],
    {},
    /negative/,
  ]],
  BroadcastTo: [
    [["[1, 3]", "[3] = N, T, 3"], {}, "[N, T, 3]"],
    [["?", "[1] = 2"], {}, "[2]"],
    [["[3]", "[1] = 1"], {}, /must match/],
  ],
  Reverse: [[["[2] = 1, N", "bool[1] = 1"], {}, "[2] = N, 1"], [
    ["[2]", "bool[2]"],
    {},
    /dims axis 0 must equal the rank/,
  ]],
  ReverseV2: [
    [["[2] = 1, N", "[1] = -1"], {}, "[2] = N, 1"],
    [["?", "[1] = 0"], {}, "?"],
    [["[N]", "[1] = 1"], {}, /out of range/],
  ],
  ReverseSequence: [
    [["[N, T]", "int32[N]"], { seq_dim: 1 }, "[N, T]"],
    [["[2, T]", "int32[3]"], { seq_dim: 1 }, /one length/],
  ],
  Roll: [
    [["[3] = 1, 2, N", "[] = -4", "[] = 0"], {}, "[3] = 2, N, 1"],
    [["?", "[] = 1", "[] = 0"], {}, "?"],
    [["[N]", "[2] = 1, 1", "[1] = 0"], {}, /one shift/],
  ],
  DepthToSpace: [
    [["[N, H, W, 8]"], { block_size: 2 }, "[N, 2H, 2W, 2]"],
    [["[1, 4, 2, 3, 4]"], { block_size: 2, data_format: "NCHW_VECT_C" }, "[1, 1, 4, 6, 4]"],
    [["?"], { block_size: 2 }, "[?, ?, ?, ?]"],
    [["[N, H, W, 6]"], { block_size: 2 }, /multiple of the block volume/],
  ],
  SpaceToDepth: [
    [["[N, C, H, 4]"], { block_size: 2, data_format: "NCHW" }, "[N, 4C, H/2, 2]"],
    [["[N, 3, 4, C]"], { block_size: 2 }, /multiple of the block/],
  ],
  SpaceToBatchND: [
    [["[N, T, C]", "[1] = 2", "[1, 2] = 1, 2"], {}, "[2N, (T + 3)/2, C]"],
    [["?", "[1] = 2", "[1, 2] = 0, 0"], {}, "?"],
    [["[1, 3]", "[1] = 2", "[1, 2] = 0, 0"], {}, /multiple of the block/],
  ],
  BatchToSpaceND: [
    [["[2N, T, C]", "[1] = 2", "[1, 2] = 1, 0"], {}, "[N, 2T - 1, C]"],
    [["[2, 1]", "[1] = 2", "[1, 2] = 2, 1"], {}, /crops must fit/],
  ],
  SpaceToBatch: [[["[N, 3, 4, C]", "[2, 2] = 1, 0, 0, 0"], { block_size: 2 }, "[4N, 2, 2, C]"]],
  BatchToSpace: [[["[4, H, 2, C]", "[2, 2] = 1, 0, 0, 0"], { block_size: 2 }, "[1, 2H - 1, 4, C]"]],
  Gather: [[["[V, D]", "int32[K]"], {}, "[K, D]"], [["[3]", "[] = -1"], {}, /in range/]],
  GatherV2: [
    [["[N, H, V]", "int32[N, K]", "[] = 2"], { batch_dims: 1 }, "[N, H, K]"],
    [["[2, 2] = 1, 2, 3, 4", "[2, 1] = 1, 0", "[] = 1"], { batch_dims: -1 }, "[2, 1] = 2, 3"],
    [["[V, D]", "int32[K]", "int32[]"], {}, "[?, ?]"],
    [["?", "int32[K]", "[] = 0"], {}, "?"],
    [["[2, 3]", "int32[3, 1]", "[] = 1"], { batch_dims: 1 }, /batch axes .*expected 2, got 3/],
  ],
  GatherNd: [
    [["[H, W, C]", "int32[K, 2]"], {}, "[K, C]"],
    [["[2]", "[1, 1] = 2"], { bad_indices_policy: "IGNORE" }, "[1]"],
    [["[H, W]", "int32[K, D]"], {}, "?"],
    [["[2]", "[1, 1] = 2"], {}, /in range/],
  ],
  ResourceGather: [
    [[handle("V", 8), "int32[N]"], {}, "float16[N, 8]"],
    [["resource[]", "int32[N]"], { dtype: "int8" }, "int8?"],
    [[handle(2), "[] = 2"], {}, /in range/],
  ],
  ResourceGatherNd: [[[handle("H", "W", 8), "int32[K, 2]"], {}, "float16[K, 8]"]],
  ScatterNd: [
    [["int32[K, 1]", "[K, C]", "[2] = V, C"], {}, "float32[V, C]"],
    [["[2, 1] = 1, 1", "[2] = N, 2", "[1] = 3"], {}, "[3] = 0, N + 2, 0"],
    [["int32[K, 1]", "[K]", "int32[R]"], {}, "?"],
    [["int32[2, 1]", "[3]", "[1] = 4"], {}, /updates must match/],
  ],
  TensorScatterSub: [[["[2] = 5, N", "[1, 1] = 1", "[1] = 1"], {}, "[2] = 5, N - 1"]],
  [`${named("TensorScatter", ND_KINDS)} ${named("ScatterNd", ND_KINDS)} ScatterNdNonAliasingAdd`]: [
    [["[V, 4]", "int32[K, 1]", "[K, 4]"], {}, "[V, 4]"],
    [["?", "int32[K, 1]", "[K, 4]"], {}, "?"],
    [["[V, 4]", "int32[K, 1]", "[K, 3]"], {}, /updates must match/],
  ],
  [named("Scatter", ROW_KINDS)]: [
    [["[V, 4]", "int32[K]", "[]"], {}, "[V, 4]"],
    [["[V, 4]", "int32[K]", "[K, 3]"], {}, /updates must match/],
  ],
  [named("ResourceScatter", ROW_KINDS)]: [[[handle("V", 4), "int32[K]", "[K, 3]"], {}, /updates must match/]],
  [named("ResourceScatterNd", ND_KINDS)]: [[
    [handle("V", 4), "int32[K, 1]", "[K, 3]"],
    {},
    /updates must match/,
  ]],
});

Deno.test("an update of a resource has no output, but constrains its operands", () => {
  const { outputs, inference } = runRule(tf.ResourceScatterAdd, [handle(9, 4), ["K"], ["K", "D"]]);
  assert.deepEqual([outputs.length, inference.constraints.length], [0, 1]);
});

Deno.test("a concatenation refuses different ranks, whether or not its axis is known", () => {
  for (const axis of ["int32[] = 0", "int32[]"]) {
    inferError(tf.ConcatV2, ["?", "[2, 3]", "[2, 3, 1]", axis], {}, /wrong rank.*: expected 2/);
    inferError(tf.Concat, [axis, "[2, 3]", "[0]"], {}, /wrong rank.*: expected 2/);
  }
  inferOk(tf.ConcatV2, ["?", "[2, 3]", "int32[]"], {}, "[?, ?]");
  inferOk(tf.ConcatV2, ["[2]", "[3]", "int32[1] = 0"], {}, "[5]");
  inferError(tf.ConcatV2, ["[2]", "[3]", "int32[1, 1] = 0"], {}, /wrong rank.*: expected at most 1/);
});

Deno.test("QuantizedConcatV2 takes its axis after the tensors", () => {
  const inputs = ["uint8[N, A]", "uint8[N, B]", "int32[] = -1", "[]", "[]", "[]", "[]"];
  inferOk(tf.QuantizedConcatV2, inputs, {}, ["uint8[N, A + B]", "float32[]", "float32[]"]);
  inferError(tf.QuantizedConcatV2, inputs.slice(0, -1), {}, /a lower and an upper bound/);
  inferError(tf.QuantizedConcatV2, inputs.with(3, "[2]"), {}, /wrong rank.*: expected 0/);
});

Deno.test("a scatter into an empty tensor takes only empty indices and updates", () => {
  for (const attrs of [{}, { bad_indices_policy: "IGNORE" }]) {
    for (const op of [tf.TensorScatterAdd, tf.ScatterNdUpdate]) {
      inferError(op, ["[0, 3]", "int32[2, 1]", "[2, 3]"], attrs, /empty/);
      inferError(op, ["[4, 0]", "int32[2, 1]", "[2, 0]"], attrs, /empty/);
      inferError(op, ["[0]", "int32[2]", "[2]"], attrs, /empty/);
      inferError(op, ["[4]", "int32[1]", "[]"], attrs, /wrong rank.*: expected at least 1/);
      inferOk(op, ["[0, 3]", "int32[0, 1]", "[0, 3]"], attrs, "[0, 3]");
    }
    inferError(tf.ScatterNd, ["int32[2, 1]", "[2, 3]", "int32[2] = 0, 3"], attrs, /empty/);
  }
  inferError(tf.ScatterUpdate, ["[0, 3]", "int32[2]", "[2, 3]"], {}, /without rows/);
  inferOk(tf.ScatterUpdate, ["[4, 0]", "int32[2]", "[2, 0]"], {}, "[4, 0]");
  const inference = inferOk(tf.TensorScatterAdd, ["[V, 3]", "int32[K, 1]", "[K, 3]"], {}, "[V, 3]");
  assert.throws(() => inference.bind({ V: 0, K: 2 }), /empty/);
  assert.deepEqual(inference.bind({ V: 0, K: 0 }).errors, []);
});
