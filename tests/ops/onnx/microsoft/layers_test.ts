import { onnx } from "../../../../ops/mod.ts";
import * as nchwc from "../../../../ops/onnx/microsoft/nchwc.ts";
import { assertExamples } from "../../hooks.ts";
import { microsoft as ms } from "../../../../ops/mod.ts";
import { inferError } from "../../../support.ts";
import { inferOk } from "../../variants.ts";

const _ = undefined, x = "[B, T, 8]";

Deno.test("each example gives a formula", () => {
  const { DynamicTimeWarping: _path, RemovePadding: _tokens, Unique: _distinct, ...withFormulas } = ms;
  assertExamples(withFormulas);
  assertExamples(nchwc);
});

Deno.test("an embedding layer is limited by its table of positions", () => {
  const ids = "int32[B, T]", tables = ["[99, 8]", "[64, 8]", "[2, 8]", "[8]", "[8]"];
  inferOk(ms.EmbedLayerNormalization, [ids, ids, ...tables, ids], {}, [`float32${x}`, "int32[B]", x]);
  inferOk(
    ms.EmbedLayerNormalization,
    ["int32[B, 65]", "int32[B, 65]", ...tables, _, "int32[1, 65]"],
    {},
    "[B, 65, 8]",
  );
  inferError(
    ms.EmbedLayerNormalization,
    ["int32[1, 65]", "int32[1, 65]", ...tables],
    {},
    /position_embedding axis 0/,
  );
  inferOk(ms.NGramHashMapping, ["int64[B, T]", "[3] = 1, 3, 5", "[4] = 7, 7, 7, 7"], {
    max_ngram_size: 3,
    n_head_per_ngram: 2,
  }, ["int64[B, T, 4]", "[B, 2]"]);
  inferOk(ms.VarlenNGramHashMapping, ["int64[T]", "[3]", "[4]", "int32[B + 1]"], {
    max_ngram_size: 3,
    n_head_per_ngram: 2,
  }, ["int64[T, 4]", "int64[B, 2]"]);
  inferOk(ms.WordConvEmbedding, ["int32[T, 5]", "[6, 1, 2, 3]", "[6]", "[9, 3]"], {}, "float32[T, 6]");
});

Deno.test("normalizations keep their input", () => {
  inferOk(ms.SkipLayerNormalization, [x, x, "[8]", "[8]"], {}, [x, "[B, T, 1]", "[B, T, 1]", x]);
  inferOk(ms.SkipLayerNormalization, [x, "[1, T, 8]", "[8]"], {}, x);
  inferOk(ms.SkipSimplifiedLayerNormalization, [x, "[T, 8]", "[8]"], {}, x);
  inferOk(onnx.SimplifiedLayerNormalization, [x, "[8]"], {}, [x, "float32[B, T, 1]"]);
  inferOk(onnx.SimplifiedLayerNormalization, [x, "[T, 8]"], { axis: 1 }, [x, "float32[B, 1, 1]"]);
  inferOk(ms.GroupNorm, ["[N, H, W, 8]", "[8]", "[8]"], { groups: 2 }, "[N, H, W, 8]");
  inferError(ms.SkipLayerNormalization, [x, x, "[7]"], {}, /one element for each channel/);
});

Deno.test("activations keep their input, or halve it", () => {
  inferOk(ms.BiasGelu, [x, "[8]"], {}, x);
  inferOk(ms.FastGelu, [x], {}, x);
  inferOk(ms.BiasSplitGelu, [x, "[8]"], {}, "[B, T, 4]");
  inferOk(ms.SwiGLU, [x], {}, "[B, T, 4]");
  inferOk(ms.BitmaskDropout, [x], {}, [x, "uint32[ceil(B*T/4)]"]);
  inferOk(ms.HyperConnectionPreMix, [x, "[B, T, 2]"], { num_branches: 2 }, "[B, T, 4]");
  inferOk(ms.HyperConnectionPreMix, [x, "[B, T]"], {}, "[B, 8]");
  inferError(ms.BiasGelu, [x, "[7]"], {}, /one element for each channel/);
});

Deno.test("experts keep their tokens", () => {
  inferOk(ms.MoE, [x, "[B*T, 3]", "[3, 16, 8]", _, "[3, 8, 16]"], {}, x);
  inferOk(ms.MoEGroupRouter, [x, "[8]"], {}, "[B*T, 8]");
  inferOk(ms.RouterGateUpProj, [x, "[8, 13]"], { router_size: 3 }, ["[B, T, 3]", "[B, T, 5]"]);
  inferError(ms.MoE, ["[2, 3, 8]", "[5, 3]"], {}, /router_probs axis 0/);
});

Deno.test("a search pads its sequences to max_length", () => {
  const prompt = ["int32[B, T]", "int32[1] = L"];
  inferOk(ms.GreedySearch, prompt, {}, "int32[B, L]");
  inferOk(ms.BeamSearch, [...prompt, _, "int32[1] = 4", "int32[1] = 2", "[1]"], { vocab_size: 9 }, [
    "int32[B, 2, L]",
    "float32[B, 2]",
    "[L - T, B, 4, 9]",
  ]);
  inferError(ms.GreedySearch, ["int32[B, 9]", "int32[1] = 9"], {}, /shorter than max_length/);
  inferOk(ms.WhisperBeamSearch, ["[B, 80, 3000]", prompt[1], _, "int32[1] = 4", "int32[1] = 2"], {
    model_type: 2,
  }, "int32[B, 2, L]");
  inferOk(ms.DynamicTimeWarping, ["[M, N]"], {}, "int32[2, ?]");
});

Deno.test("small ops on tensors", () => {
  inferOk(ms.ExpandDims, [x, "int32[] = -2"], {}, "[B, T, 1, 8]");
  inferOk(ms.Range, ["[] = 0", "[] = N"], {}, "int64[N]");
  inferOk(ms.Range, ["[] = 1", "[] = N + 1", "[] = 2"], {}, "int64[ceil(N/2)]");
  inferOk(ms.Pad, ["[N, 3]", "[1, 4] = 1, 0, 2, 1"], {}, "[N + 3, 4]");
  inferOk(ms.UnfoldTensor, ["[N, L + 3, 2]"], { dim: 1, size: 4, step: 2 }, "[N, ceil(L/2), 2, 4]");
  inferOk(ms.Unique, ["[N]"], {}, ["[?]", "int64[N]", "int64[?]"]);
  inferOk(ms.ConvStateReplay, ["[N]", "[M]", "[K]"], {}, "[K]");
  inferOk(ms.Inverse, ["[N, 3, 3]"], {}, "[N, 3, 3]");
  inferOk(ms.MurmurHash3, ["int32[N]"], {}, "uint32[N]");
  inferOk(ms.Rfft, ["[N, 2L]"], {}, "[N, L + 1, 2]");
  inferOk(ms.Irfft, ["[N, L + 1, 2]"], {}, "[N, 2L]");
  inferOk(onnx.Crop, ["[N, 3, H + 6, W + 4]"], { border: [1, 2, 3, 4] }, "[N, 3, H, W]");
  inferOk(onnx.Crop, ["[N, 3, H + 9, W + 9]"], { border: [1, 2, 0, 0], scale: [5, 6] }, "[N, 3, 5, 6]");
  inferOk(onnx.EfficientNMS_TRT, ["[N, K, 4]", "[N, K, 9]"], { max_output_boxes: 5 }, [
    "int32[N, 1]",
    "[N, 5, 4]",
    "[N, 5]",
    "int32[N, 5]",
  ]);
});

Deno.test("blocks of channels are known only where every processor agrees", () => {
  inferOk(nchwc.ReorderInput, ["[N, H, W, 32]"], { channels_last: 1 }, "[N, 32, H, W]");
  inferOk(nchwc.ReorderInput, ["[N, 20, H, W]"], {}, "[N, ?, H, W]");
  inferOk(nchwc.ReorderOutput, ["[N, 32, H, W]"], { channels: 20, channels_last: 1 }, "[N, H, W, 20]");
  inferOk(nchwc.Upsample, ["[N, 32, H, W]"], { scales: [1, 1, 2, 3] }, "[N, 32, 2H, 3W]");
});
