import { microsoft as ms } from "../../../../ops/mod.ts";
import { inferError } from "../../../support.ts";
import { inferOk } from "../../variants.ts";

const _ = undefined;
const projected = ["[B, T, 16]", "[16, 48]", "[48]"], heads = { num_heads: 2 };

Deno.test("Attention projects its input, and grows its cache", () => {
  inferOk(ms.Attention, [...projected, "int32[B, T]"], heads, "[B, T, 16]");
  inferOk(ms.Attention, [...projected, "int32[B]", _, "[1, 2, T, T]"], heads, [
    "[B, T, 16]",
    "[2, B, 2, T, 8]",
  ]);
  inferOk(ms.Attention, [...projected, "int32[B, P + T]", "[2, B, 2, P, 8]"], heads, [
    "[B, T, 16]",
    "[2, B, 2, P + T, 8]",
  ]);
  inferOk(
    ms.Attention,
    ["[B, T, 5]", "[5, 20]", "[20]"],
    { ...heads, qkv_hidden_sizes: [4, 4, 12] },
    "[B, T, 12]",
  );
  inferOk(ms.Attention, ["?", "[16, 48]"], heads, "[?, ?, 16]");
  inferOk(
    ms.QAttention,
    ["uint8[B, T, 16]", "int8[16, 48]", "[48]", "[]", "[]", _, _, _, "[2, B, 2, P, 8]"],
    heads,
    ["float32[B, T, 16]", "float32[2, B, 2, P + T, 8]"],
  );
  inferError(ms.Attention, ["[B, T, 15]", "[16, 48]"], heads, /weights axis 0 must equal input axis -1/);
  inferError(
    ms.Attention,
    [...projected, "int32[B, T, T + 1]"],
    heads,
    /mask_index must have shape \[B, T, T\] \(input 3, axis 2\)/,
  );
});

Deno.test("a shared cache keeps its size", () => {
  const shared = { ...heads, past_present_share_buffer: 1 }, cache = "[B, 2, 20, 8]", token = "[B, 1, 16]";
  const inputs = [token, "[16, 48]", "[48]", _, "[2, B, 2, 20, 8]", _, "int32[1] = 3"];
  inferOk(ms.Attention, inputs, shared, [token, "[2, B, 2, 20, 8]"]);
  inferOk(ms.DecoderMaskedSelfAttention, inputs, shared, [token, "[2, B, 2, 20, 8]"]);
  inferOk(
    ms.MultiHeadAttention,
    [token, token, token, _, _, _, cache, cache, "int32[1] = 3", "int32[B, 1, 20]"],
    heads,
    [token, cache, cache, "[B, 2, 1, 4]"],
  );
  inferOk(
    ms.DecoderMaskedMultiHeadAttention,
    [token, token, token, _, _, cache, cache, "int32[1] = 3"],
    shared,
    [token, cache, cache],
  );
  inferOk(ms.DecoderMaskedMultiHeadAttention, [token, cache, cache], heads, token);
});

Deno.test("MultiHeadAttention reads every layout", () => {
  const query = "[B, T, 16]", key = "[B, S, 16]", past = "[B, 2, P, 8]", present = "[B, 2, P + S, 8]";
  inferOk(
    ms.MultiHeadAttention,
    [query, key, "[B, S, 6]", "[38]", "int32[B, S]", "[B, 1, T, S]"],
    heads,
    "[B, T, 6]",
  );
  inferOk(ms.MultiHeadAttention, [query, key, key], heads, [query, "[B, 2, S, 8]", "[B, 2, S, 8]"]);
  inferOk(ms.MultiHeadAttention, [query, key, key, _, "int32[B, P + S]", _, past, past], heads, [
    query,
    present,
    present,
    "[B, 2, T, P + S]",
  ]);
  inferOk(ms.MultiHeadAttention, [query, past, past], heads, query);
  inferOk(ms.MultiHeadAttention, [query, "[B, S, 2, 2, 8]"], heads, query);
  inferOk(ms.MultiHeadAttention, ["[B, T, 2, 3, 8]"], heads, query);
  inferOk(ms.MultiHeadAttention, ["?"], heads, "[?, ?, ?]");
  inferError(ms.MultiHeadAttention, [query, "[B, S, 12]", key], heads, /heads of one size/);
});

Deno.test("GroupQueryAttention's cache grows to the total length unless it has room", () => {
  const attrs = { num_heads: 4, kv_num_heads: 2 }, query = "[1, T, 64]", key = "[1, T, 32]";
  const past = "[1, 2, P, 16]", present = "[1, 2, P + T, 16]", room = "[1, 2, 64, 16]";
  const lengths = ["int32[1] = P + T - 1", "int32[] = P + T"];
  inferOk(ms.GroupQueryAttention, [query, key, key, past, past, ...lengths], attrs, [
    query,
    present,
    present,
    "[1, 4, T, P + T]",
  ]);
  inferOk(
    ms.GroupQueryAttention,
    ["[1, T, 128]", _, _, past, past, ...lengths, "[64, 8]", "[64, 8]"],
    attrs,
    [query, present, present],
  );
  inferOk(ms.GroupQueryAttention, [query, key, key, room, room, ...lengths], attrs, [
    query,
    "[1, 2, max(P + T, 64), 16]",
    "[1, 2, max(P + T, 64), 16]",
  ]);
  inferOk(ms.GroupQueryAttention, [query, key, key, _, _, "int32[1] = T - 1", "int32[] = T"], attrs, [
    query,
    "[1, 2, T, 16]",
    "[1, 2, T, 16]",
  ]);
  inferOk(ms.GroupQueryAttention, [query, key, key, room, room, ...lengths], {
    ...attrs,
    sliding_window_cache: 1,
  }, [query, room, room]);
  inferOk(ms.GroupQueryAttention, [query, key, key, past, past, "int32[1]", "int32[]"], attrs, [
    query,
    "[1, 2, ?, 16]",
  ]);
  inferError(
    ms.GroupQueryAttention,
    [query, "[1, T, 16]", "[1, T, 16]", _, _, ...lengths],
    attrs,
    /keys must fit the queries/,
  );
});

Deno.test("attention without padding keeps its tokens", () => {
  const attrs = { num_heads: 4, kv_num_heads: 2 }, pages = "float16[9, 16, 2, 8]";
  inferOk(
    ms.PackedAttention,
    ["[T, 5]", "[5, 20]", "[20]"],
    { ...heads, qkv_hidden_sizes: [4, 4, 12] },
    "[T, 12]",
  );
  inferOk(ms.PackedMultiHeadAttention, ["[T, 16]", "[T, 16]", "[T, 6]"], {}, "[T, 6]");
  inferOk(ms.PackedMultiHeadAttention, ["[T, 2, 3, 8]"], {}, "[T, 16]");
  inferOk(ms.PagedAttention, ["[T, 64]", _, _, pages, pages], attrs, ["[T, 32]", pages, pages]);
  inferOk(ms.RemovePadding, ["[B, T, 8]", "int32[B]"], {}, [
    "[?, 8]",
    "int32[B, T]",
    "int32[B + 1]",
    "int32[1]",
  ]);
  inferOk(ms.RestorePadding, ["[S, 8]", "int32[B, T]"], {}, "[B, T, 8]");
});

Deno.test("windowed and relative attention", () => {
  inferOk(ms.LongformerAttention, ["[B, 8T, 16]"], { window: 4 }, "[B, 8T, 16]");
  inferError(ms.LongformerAttention, ["[B, 12, 16]"], { window: 4 }, /multiple of 2 \* window/);
  inferOk(ms.RelativePositionBias, ["[32, 4]", "[] = T", "[] = S"], {}, "[1, 4, T, S]");
  inferOk(ms.GatedRelativePositionBias, ["[B, T, 16]"], heads, "[B, 2, T, T]");
});

Deno.test("RotaryEmbedding keeps its input, within the table of angles", () => {
  const table = ["[64, 4]", "[64, 4]"];
  inferOk(ms.RotaryEmbedding, ["[B, T, 16]", "int64[B, T]", ...table], {}, "[B, T, 16]");
  inferOk(ms.RotaryEmbedding, ["[B, 2, T, 8]", "[1] = 3", ...table], {}, "[B, 2, T, 8]");
  inferError(ms.RotaryEmbedding, ["[1, 65, 16]", "int64[1, 65]", ...table], {}, /rows of cos_cache/);
});

Deno.test("recurrent layers give their state", () => {
  const linear = { q_num_heads: 4, kv_num_heads: 2 };
  inferOk(ms.LinearAttention, ["[B, T, 32]", "[B, T, 16]", "[B, T, 6]"], linear, [
    "[B, T, 12]",
    "[B, 2, 8, 3]",
  ]);
  inferOk(ms.LinearAttention, ["[B, T, 8]", "[B, T, 8]", "[B, T, 6]"], { ...linear, q_num_heads: 1 }, [
    "[B, T, 6]",
    "[B, 2, 8, 3]",
  ]);
  inferOk(ms.CausalConvWithState, ["[B, 6, L]", "[6, 1, 4]"], { dilation: 2 }, ["[B, 6, L]", "[B, 6, 6]"]);
  inferOk(ms.CausalConvWithState, ["[B, L, 2, 3]", "[6, 1, 4]"], { channels_last: 1 }, [
    "[B, L, 2, 3]",
    "[B, 3, 2, 3]",
  ]);
  inferOk(ms.CausalConvWithState, ["[B, 6, L]", "[6, 1, 4]"], { state_window: 2 }, [
    "[B, 6, L]",
    "[2, B, 6, 3]",
  ]);
  inferOk(ms.VarlenCausalConvWithState, ["[T, 6]", "[6, 1, 4]", "int32[2] = 0, T", _, "[1, 6, 3]"], {}, [
    "[T, 6]",
    "[1, 6, 3]",
  ]);
  inferOk(ms.GatedDeltaNet, ["[T, 2, 8]", "[T, 2, 8]", "[T, 4, 3]", "int32[2] = 0, T"], {}, [
    "[T, 4, 3]",
    "[1, 4, 3, 8]",
  ]);
  inferOk(ms.GatedDeltaNet, ["[B, T, 44]", _, _, _, _, _, "[B, 4, 3, 8]"], {}, [
    "[B, T, 4, 3]",
    "[B, 4, 3, 8]",
  ]);
  const scales = ["[1]", "int8[1]", "[1]", "int8[1]"];
  inferOk(
    ms.DynamicQuantizeLSTM,
    ["[T, B, 5]", "int8[1, 5, 12]", "int8[1, 3, 12]", _, _, _, _, _, ...scales],
    { hidden_size: 3 },
    ["[T, 1, B, 3]", "[1, B, 3]", "[1, B, 3]"],
  );
});
