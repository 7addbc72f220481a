import assert from "node:assert/strict";
import { inspect } from "node:util";
import { aten, Graph, infer, registry } from "../../../mod.ts";
import * as definitions from "../../../ops/aten/definitions.ts";
import { listVariants } from "../../../ops/aten/shared/define.ts";
import { findTorchOp } from "../../../ops/aten/shared/module_names.ts";
import { assertTensor } from "../../support.ts";
import { assertExamples } from "../hooks.ts";

/** The ops of PyTorch 2.16 that have an overload with the tag `torch.Tag.core`. */
const CORE_OPS = `
  _adaptive_avg_pool2d _adaptive_avg_pool2d_backward _adaptive_avg_pool3d _cdist_forward _embedding_bag
  _fft_c2r _fft_r2c _local_scalar_dense _log_softmax _native_batch_norm_legit
  _native_batch_norm_legit_no_training _pdist_forward _softmax _to_copy abs acos acosh adaptive_avg_pool1d
  add addmm alias amax amin any arange argmax argmin as_strided asin asinh atan atan2 atanh avg_pool1d
  avg_pool2d avg_pool2d_backward avg_pool3d bitwise_and bitwise_not bitwise_or bitwise_xor bmm cat ceil
  clamp clone col2im constant_pad_nd convolution convolution_backward copy cos cosh cumsum diagonal div elu
  embedding embedding_dense_backward empty empty_strided eq erf exp expand expm1 fill flip floor fmod full
  full_like gather ge gelu grid_sampler_2d gt hardtanh index index_put index_select isinf isnan le
  leaky_relu log log10 log1p log2 logical_and logical_not logical_or logical_xor lt masked_scatter max
  max_pool2d_with_indices max_pool2d_with_indices_backward max_pool3d_with_indices maximum mean min minimum
  mm mul native_dropout native_group_norm native_group_norm_backward native_layer_norm
  native_layer_norm_backward ne neg nonzero permute pow prod rand randn randperm reciprocal reflection_pad1d
  reflection_pad2d reflection_pad3d relu remainder repeat replication_pad2d replication_pad3d resize_ round
  rsqrt scalar_tensor scatter scatter_add scatter_reduce select select_scatter sigmoid sign sin sinh slice
  slice_scatter sort split_with_sizes sqrt squeeze sub sum sym_is_contiguous sym_numel sym_size
  sym_storage_offset sym_stride tan tanh topk trunc unsqueeze upsample_bilinear2d upsample_nearest2d var
  view where
`.trim().split(/\s+/);

Deno.test("Every Core ATen op is registered", () => {
  assert.deepEqual(CORE_OPS.filter((name) => !registry.find("aten", name)), []);
});

Deno.test("The aten ops are exported under their names, and their examples give formulas", () => {
  assert.deepEqual(Object.entries(aten).filter(([name, op]) => op.name !== name), []);
  assertExamples(Object.values(aten).filter(({ name }) => name !== "nonzero" && name !== "argwhere"));
});

Deno.test("The record of aten ops is read-only, and prints its ops", () => {
  assert.throws(() => aten.add = aten.sub, TypeError);
  assert.match(inspect(aten), /conv2d/);
});

Deno.test("No two aten definitions share a name", () => {
  const names = Object.values(definitions).flatMap(listVariants).map(({ name }) => name);
  assert.deepEqual(names.sort(), Object.keys(aten));
});

Deno.test("The spelling of an aten op's name selects its variant", () => {
  const listNames = (flag, names) => names.filter((name) => aten[name].signature[flag]);
  const names = ["add", "add_", "__and__", "__iand__", "squeeze", "squeeze_", "squeeze_copy", "index_copy_"];
  assert.deepEqual(listNames("isInplace", names), ["add_", "__iand__", "index_copy_"]);
  assert.deepEqual(listNames("isView", names), ["squeeze", "squeeze_"]);
});

Deno.test("An aten op is found by its torch.nn name", () => {
  const expected = {
    Conv2d: "conv2d",
    Unfold: "im2col",
    "F.unfold": "im2col",
    unfold: "unfold",
    "torch.nn.LSTM": "lstm",
    LazyBatchNorm2d: "batch_norm",
    CrossEntropyLoss: "cross_entropy_loss",
    "torch.ops.aten.add_.Tensor": "add_",
    "onnx.Conv2d": undefined,
  };
  for (const [name, opName] of Object.entries(expected)) {
    assert.equal(findTorchOp(registry.opsOf("aten"), name)?.name, opName);
  }
});

Deno.test("The aten ops work in a built graph", () => {
  const g = new Graph(), x = g.input("x", ["N", 3, "H", "W"]);
  const features = g.add(aten.conv2d, [x, g.weight("w", [8, 3, 3, 3])], { stride: 2, padding: 1 });
  const flat = g.add(aten.view, [features], { size: ["N", 8, -1] });
  assertTensor(infer(g), flat, "[N, 8, ceil(H/2)*ceil(W/2)]");
});
