import * as onnx from "../../../../../ops/onnx/standard/mod.ts";
import { FlexAttention } from "../../../../../ops/onnx/preview/preview.ts";
import { inferError, inferOk } from "../../../../support.ts";
import { assertCost } from "../../../hooks.ts";

const heads = ["[B, 8, T, 16]", "[B, 2, T, 16]", "[B, 2, T, 32]"], past = ["[B, 2, P, 16]", "[B, 2, P, 32]"];

Deno.test("Attention grows its caches, and costs the square of the length", () => {
  inferOk(onnx.Attention, [...heads, undefined, ...past], {}, [
    "[B, 8, T, 32]",
    "[B, 2, P + T, 16]",
    "[B, 2, P + T, 32]",
    "[B, 8, T, P + T]",
  ]);
  inferOk(onnx.Attention, ["[1, 5, 32]", "[1, 7, 8]", "[1, 7, 6]"], { q_num_heads: 8, kv_num_heads: 2 }, [
    "[1, 5, 24]",
    "[1, 2, 7, 4]",
  ]);
  inferOk(onnx.Attention, ["?", "?", "?"], {}, ["?", "[?, ?, ?, ?]"]);
  inferError(onnx.Attention, heads.with(0, "[B, 3, T, 16]"), {}, /multiple of the key heads/);
  inferError(onnx.Attention, ["[1, 5, 8]", "?", "?"], {}, /number of its heads/);
  assertCost(onnx.Attention, heads, {}, "384*B*T^2");
});

Deno.test("a short mask is padded only where nonpad_kv_seqlen is given", () => {
  const inputs = ["[1, 1, 4, 8]", "[1, 1, 6, 8]", "[1, 1, 6, 8]"];
  const lengths = [undefined, undefined, "int64[1]"];
  inferOk(onnx.Attention, [...inputs, "[4, 5]", ...lengths], {}, "[1, 1, 4, 8]");
  inferError(onnx.Attention, [...inputs, "[4, 5]"], {}, /a column for each key/);
  inferError(onnx.Attention, [...inputs, "[4, 7]", ...lengths], {}, /longer than the keys/);
});

Deno.test("FlexAttention gives a value for each query", () => {
  inferOk(FlexAttention, heads, {}, "[B, 8, T, 32]");
  inferOk(FlexAttention, heads.with(0, "?"), {}, "[B, ?, ?, 32]");
  inferError(FlexAttention, heads.with(0, "[B, 8, T, 8]"), {}, /heads of one size/);
});

Deno.test("LinearAttention keeps a state for each value head", () => {
  const inputs = ["[B, T, 8]", "[B, T, 8]", "[B, T, 18]"], attrs = { q_num_heads: 2, kv_num_heads: 2 };
  inferOk(onnx.LinearAttention, inputs.with(0, "[B, T, 16]"), { ...attrs, q_num_heads: 4 }, [
    "[B, T, 36]",
    "[B, 2, 4, 9]",
  ]);
  inferOk(onnx.LinearAttention, inputs, { ...attrs, v_num_heads: 6 }, [
    "[B, T, 18]",
    "[B, 6, 4, 3]",
    "[B, T, 6, 4, 3]",
  ]);
  inferOk(onnx.LinearAttention, inputs.with(2, "?"), attrs, "[B, T, ?]");
  inferError(onnx.LinearAttention, [...inputs, undefined, "[B, T, 3]"], attrs, /gate must fit/);
});

Deno.test("RotaryEmbedding needs an angle for each pair", () => {
  inferOk(onnx.RotaryEmbedding, ["[B, 2, T, 8]", "[P, 4]", "[P, 4]", "[B, T]"], {}, "[B, 2, T, 8]");
  inferOk(
    onnx.RotaryEmbedding,
    ["[1, 3, 16]", "[1, 3, 2]", "?"],
    { num_heads: 2, rotary_embedding_dim: 4 },
    "[1, 3, 16]",
  );
  inferOk(onnx.RotaryEmbedding, ["?", "?", "?"], {}, "?");
  inferError(onnx.RotaryEmbedding, ["[B, 2, T, 8]", "[P, 8]", "?", "[B, T]"], {}, /an angle for each/);
});
