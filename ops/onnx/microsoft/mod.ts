/** onnxruntime's `com.microsoft` domain: https://github.com/microsoft/onnxruntime/blob/main/docs/ContribOperators.md */

export * from "./activation.ts";
export * from "./attention.ts";
export * from "./conv.ts";
export * from "./embedding.ts";
export * from "./experts.ts";
export * from "./generation.ts";
export * from "./grouped_query.ts";
export * from "./linear_attention.ts";
export * from "./matmul.ts";
export * from "./multi_head.ts";
export * from "./normalization.ts";
export * from "./packed_weights.ts";
export * from "./positions.ts";
export * from "./quantized.ts";
export * from "./recurrent.ts";
export { GemmaRotaryEmbedding, MRotaryEmbedding, RotaryEmbedding } from "./rotary.ts";
export * from "./streams.ts";
export * from "./tensor.ts";
