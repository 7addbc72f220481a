import assert from "node:assert/strict";
import { BUILTIN_OPERATORS } from "../../../lib/formats/tflite/schema.ts";
import * as tflite from "../../../ops/tflite/mod.ts";
import { inferError, inferOk } from "../../support.ts";

/** Codes of the schema that stand for other ops, or that have neither a kernel nor a specification. */
const RESERVED_CODES = [
  "CONCAT_EMBEDDINGS",
  "CUSTOM",
  "DELEGATE",
  "PLACEHOLDER_FOR_GREATER_OP_CODES",
  "STABLEHLO_CUSTOM_CALL",
];

Deno.test("Every builtin operator of the TFLite schema has a shape function", () => {
  assert.equal(BUILTIN_OPERATORS.length, 210);
  assert.deepEqual(BUILTIN_OPERATORS.filter((name) => tflite[name]?.name !== name), RESERVED_CODES);
});

Deno.test("TFLite convolutions infer their groups, and check a transposed output's shape", () => {
  inferOk(tflite.CONV_2D, ["[N, H, W, 4]", "[6, 3, 3, 2]"], { stride_w: 2 }, "[N, H, ceil(W/2), 6]");
  inferOk(tflite.DEPTHWISE_CONV_2D, ["[N, H, W, 3]", "[1, 3, 3, 6]"], {
    padding: "VALID",
    dilation_h_factor: 2,
  }, "[N, H - 4, W - 2, 6]");
  inferError(tflite.DEPTHWISE_CONV_2D, ["[N, H, W, 4]", "[1, 3, 3, 6]"], {}, /multiple of the groups/);
  const inputs = ["int32[4] = 1, 8, 7, 5", "[5, 3, 3, 2]", "int8[1, H, 7, 2]"];
  const inference = inferOk(tflite.TRANSPOSE_CONV, inputs, { stride_h: 2 }, "int8[1, 8, 7, 5]");
  assert.throws(() => inference.bind({ H: 5 }), /a convolution of output_shape/);
});

Deno.test("FULLY_CONNECTED flattens its input unless it keeps the rank", () => {
  inferOk(tflite.FULLY_CONNECTED, ["[N, T, 4]", "[5, 4]"], {}, "[N*T, 5]");
  inferOk(tflite.FULLY_CONNECTED, ["[3, 3]", "[5, 4]"], {}, "[2, 5]");
  inferError(tflite.FULLY_CONNECTED, ["[3, 3]", "[5, 4]"], { keep_num_dims: true }, /expected 4, got 3/);
});

Deno.test("TFLite ops compute the values of shape tensors", () => {
  inferOk(tflite.UNSORTED_SEGMENT_PROD, ["[3] = N, T, 4", "[3] = 0, 2, 2", "[1] = 3"], {}, "[3] = N, 1, 4*T");
  inferOk(tflite.SUB, ["[1] = 2", "[1] = 5"], { fused_activation_function: "RELU" }, "[1] = 0");
  inferOk(
    tflite.STRIDED_SLICE,
    ["[3] = N, T, 4", "[1] = 1", "[1] = 2", "[1] = 1"],
    { offset: true },
    "[2] = T, 4",
  );
  inferOk(tflite.CONCATENATION, ["[] = N", "[] = 2"], {}, "[2] = N, 2");
});

Deno.test("TFLite kernels accept what TensorFlow's refuse", () => {
  inferOk(tflite.MEAN, ["[N, T, C]", "[2] = 1, -2"], {}, "[N, C]");
  inferOk(tflite.RESHAPE, ["[1, 1]"], { new_shape: [0] }, "[]");
  inferOk(tflite.STRIDED_SLICE, ["[T, C]", "[1] = 2", "[1] = 3", "[1] = 2"], { offset: true }, "[2, C]");
  inferOk(tflite.RESIZE_BILINEAR, ["int8[N, H, W, 3]", "[2] = 4, 5"], {}, "int8[N, 4, 5, 3]");
  inferOk(tflite.NON_MAX_SUPPRESSION_V4, ["[B, 4]", "[B]", "[] = 7", "[]", "[]"], {}, [
    "int32[7]",
    "int32[]",
  ]);
});

Deno.test("A fused LSTM has the width of its projection", () => {
  const gates = (shape) => new Array(4).fill(shape);
  const weights = [
    ...gates("[4, 2]"),
    ...gates("[4, 3]"),
    undefined,
    undefined,
    undefined,
    ...gates("[4]"),
    "[3, 4]",
    undefined,
  ];
  inferOk(tflite.UNIDIRECTIONAL_SEQUENCE_LSTM, ["[T, 1, 2]", ...weights, "[1, 3]", "[1, 4]"], {
    time_major: true,
  }, "[T, 1, 3]");
  inferOk(
    tflite.BIDIRECTIONAL_SEQUENCE_LSTM,
    ["[T, 1, 2]", ...weights, ...weights],
    { merge_outputs: true },
    "[T, 1, 6]",
  );
  inferOk(tflite.LSTM, ["[N, 2]", "[N, 3]", "[12, 5]", "[12]", "[N, 3]"], { kernel_type: "BASIC" }, [
    "[N, 3]",
    "[N, 3]",
    "[N, 5]",
    "[N, 12]",
  ]);
});

Deno.test("StableHLO ops follow their dimension numbers", () => {
  const dot = {
    lhs_batching_dimensions: [1],
    rhs_batching_dimensions: [0],
    lhs_contracting_dimensions: [2],
    rhs_contracting_dimensions: [2],
  };
  inferOk(tflite.STABLEHLO_DOT_GENERAL, ["[M, B, K]", "[B, N, K]"], dot, "[B, M, N]");
  const gather = { offset_dims: [0], collapsed_slice_dims: [0], index_vector_dim: 1, slice_sizes: [1, 3] };
  inferOk(tflite.STABLEHLO_GATHER, ["[V, 4]", "int32[N, 1]"], gather, "[3, N]");
  inferOk(tflite.STABLEHLO_CONVOLUTION, ["[N, T, 4]", "[3, 4, 8]"], {
    padding: [1, 1],
    lhs_dilation: [2],
    input_batch_dimension: 0,
    input_feature_dimension: 2,
    input_spatial_dimensions: [1],
    kernel_input_feature_dimension: 1,
    kernel_output_feature_dimension: 2,
    kernel_spatial_dimensions: [0],
    output_batch_dimension: 0,
    output_feature_dimension: 1,
    output_spatial_dimensions: [2],
  }, "[N, 8, 2*T - 1]");
});

Deno.test("A selection of one element keeps the stored shape of its output", () => {
  inferOk(tflite.SELECT, ["bool[1]", "[1, 1]", "[1, 1]"], { allocated_shape: [] }, "[]");
  inferOk(tflite.SELECT_V2, ["bool[A, 2]", "[]", "[]"], { allocated_shape: [] }, "[A, 2]");
  inferOk(tflite.SELECT_V2, ["bool[A, B]", "[]", "[]"], { allocated_shape: [1, 1] }, "[A, B]");
  inferOk(tflite.SELECT_V2, ["bool[A, B]", "[]", "[]"], { allocated_shape: [] }, "?");
});

Deno.test("An empty STABLEHLO_PAD has 0 on every axis", () => {
  const attrs = { edge_padding_low: [2, 0], edge_padding_high: [1, -1] };
  inferOk(tflite.STABLEHLO_PAD, ["[2, 1]", "[]"], attrs, "[0, 0]");
  inferOk(tflite.STABLEHLO_PAD, ["[A, 3]", "[]"], attrs, "[A + 3, 2]");
});
