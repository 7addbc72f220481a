// The networks of docs/gallery.md. `deno task gallery` writes their tables and diagrams.

import { Graph, layers, type Tensor } from "../../mod.ts";

const { adaptivePool, add, attention, batchNorm, conv, embedding, flatten, gelu, layerNorm, linear } = layers;
const { nameBlock, pool, rearrange, relu, repeatBlock } = layers;

function addBasicBlock(x: Tensor, channels: number, stride: number): Tensor {
  const options = { padding: 1, bias: false };
  const hidden = relu(batchNorm(conv(x, channels, 3, { ...options, stride })));
  const residual = batchNorm(conv(hidden, channels, 3, options));
  const shortcut = stride === 1
    ? x
    : nameBlock(x, "downsample", (x) => batchNorm(conv(x, channels, 1, { stride, bias: false })));
  return relu(add(residual, shortcut));
}

/** ResNet-18, for images of any size. */
export function buildResNet(): Graph {
  let x = new Graph().input("image", ["N", 3, "H", "W"]);
  x = conv(x, 64, 7, { stride: 2, padding: 3, bias: false, name: "conv1" });
  x = pool(relu(batchNorm(x, { name: "bn1" })), 3, { stride: 2, padding: 1, name: "maxpool" });
  for (const [stage, channels] of [64, 128, 256, 512].entries()) {
    x = nameBlock(x, `layer${stage + 1}`, (x) =>
      [stage === 0 ? 1 : 2, 1].reduce(
        (x, stride, i) =>
          nameBlock(x, String(i), (x) => addBasicBlock(x, channels, stride), { className: "BasicBlock" }),
        x,
      ));
  }
  return linear(flatten(adaptivePool(x, 1, { name: "avgpool" })), 1000, { name: "fc" }).graph;
}

function addTransformerLayer(x: Tensor, heads: number | string, width: number | string): Tensor {
  x = add(x, attention(layerNorm(x, { name: "norm1" }), heads, { name: "attn" }));
  const addMlp = (x: Tensor): Tensor => linear(gelu(linear(x, `4*${width}`)), width);
  return add(x, nameBlock(layerNorm(x, { name: "norm2" }), "mlp", addMlp));
}

/** A language model whose vocabulary, width, heads and depth are symbols. */
export function buildLanguageModel(): Graph {
  let x = embedding(new Graph().input("tokens", ["B", "T"], "int64"), "V", "d", { name: "embed" });
  x = repeatBlock(x, "L", (x) => addTransformerLayer(x, "h", "d"), {
    name: "blocks",
    className: "DecoderBlock",
  });
  return linear(layerNorm(x, { name: "norm" }), "V", { bias: false, name: "logits" }).graph;
}

/** A speech encoder: two convolutions over a spectrogram of `T` frames, then attention. */
export function buildSpeechEncoder(): Graph {
  let x = new Graph().input("spectrogram", ["N", 80, "T"]);
  x = gelu(conv(x, 256, 3, { stride: 2, name: "conv1" }));
  x = rearrange(gelu(conv(x, 256, 3, { stride: 2, name: "conv2" })), "n c t -> n t c");
  x = repeatBlock(x, 6, (x) => addTransformerLayer(x, 4, 256), {
    name: "encoder",
    className: "EncoderLayer",
  });
  return linear(x, 32, { name: "characters" }).graph;
}
