/** Recurrent layers, which return the last layer's output at every step. */

import { Rearrange } from "../../ops/common/shape/rearrange.ts";
import { onnx } from "../../ops/mod.ts";
import type { DimLike } from "../formula/mod.ts";
import type { Tensor } from "../graph/mod.ts";
import { Layer, type LayerOptions } from "./layer.ts";
import { addRepeated } from "./repeat.ts";

/** The options of `torch.nn.LSTM` and `torch.nn.GRU`. */
export interface RecurrentOptions extends LayerOptions {
  /** 1 by default. */
  readonly numLayers?: DimLike;
  /** True by default. */
  readonly bias?: boolean;
  /** Whether the input is `[N, seq, features]` rather than `[seq, N, features]`; false by default. */
  readonly batchFirst?: boolean;
  /** Doubles the output's last dimension; false by default. */
  readonly bidirectional?: boolean;
}

const GATE_COUNTS = { LSTM: 4, GRU: 3 };

function addRecurrent(
  className: keyof typeof GATE_COUNTS,
  x: Tensor,
  hiddenSize: DimLike,
  options: RecurrentOptions,
): Tensor {
  const stack = new Layer(className.toLowerCase(), x, options, [
    "numLayers",
    "bias",
    "batchFirst",
    "bidirectional",
  ]);
  const { numLayers = 1, bias = true, batchFirst = false, bidirectional = false } = options;
  const hidden = stack.readCount("hiddenSize", hiddenSize),
    layerCount = stack.readCount("numLayers", numLayers);
  const directionCount = bidirectional ? 2 : 1, gateWidth = hidden.mul(GATE_COUNTS[className]);
  stack.className = className;

  const addLayer = (layer: Layer, input: Tensor): Tensor => {
    layer.className = className;
    const inputs = [
      input,
      layer.addWeight("weight_ih", [directionCount, gateWidth, layer.getDims(input, 3).at(-1)!]),
      layer.addWeight("weight_hh", [directionCount, gateWidth, hidden]),
      bias ? layer.addWeight("bias", [directionCount, gateWidth.mul(2)]) : undefined,
    ];
    const direction = bidirectional ? "bidirectional" : "forward";
    const states = layer.addNode(onnx[className], inputs, {
      hidden_size: hidden,
      direction,
      layout: batchFirst,
    });
    const pattern = batchFirst ? "n t d h -> n t (d h)" : "t d n h -> t n (d h)";
    return layer.addOutputNode(Rearrange, [states], { pattern });
  };
  if (layerCount.value === 1) return addLayer(stack, x);
  // Only the first layer's input width differs, so the others are copies of one.
  return stack.addChildren(() => {
    const y = addLayer(new Layer("first", x, { name: "first" }), x),
      rest = new Layer("rest", y, { name: "rest" });
    rest.className = className;
    rest.outputName = stack.name;
    return addRepeated(
      rest,
      y,
      layerCount.sub(1),
      (input) => addLayer(new Layer("layer", input, { name: "layer" }), input),
      layerCount,
    );
  });
}

/**
 * `torch.nn.LSTM`, without its final states.
 * @param x The input, of rank 3.
 * @param hiddenSize The width of the hidden state.
 * @param options The name and PyTorch's other arguments.
 */
export function lstm(x: Tensor, hiddenSize: DimLike, options: RecurrentOptions = {}): Tensor {
  return addRecurrent("LSTM", x, hiddenSize, options);
}

/**
 * `torch.nn.GRU`, without its final state.
 * @param x The input, of rank 3.
 * @param hiddenSize The width of the hidden state.
 * @param options The name and PyTorch's other arguments.
 */
export function gru(x: Tensor, hiddenSize: DimLike, options: RecurrentOptions = {}): Tensor {
  return addRecurrent("GRU", x, hiddenSize, options);
}
