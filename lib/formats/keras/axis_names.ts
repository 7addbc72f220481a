/** Conventional names for the axes of a Keras model's inputs. */

import type { Graph, Node } from "../../graph/mod.ts";
import { findAxisNames } from "../shared/axis_names.ts";
import type { AxisNames, DeclaredInput } from "../shared/input_shapes.ts";

/** The layers for which axis 1 is the time axis. The shared search sees neither their weights nor a window. */
const SEQUENCE_LAYER = /(Embedding|RNN|GRU|LSTM|Bidirectional|Attention|Masking|Dense|MergeTimeAxis|1D)$/;
const IMAGE_LAYER = /^(Resizing|\w+Crop|\w+Pooling2D)$/;

/** The names that the layer `node` implies for the axes after the batch axis of its input, which has `rank` axes. */
function getLayerAxisNames({ op: { name }, attrs }: Node, rank: number): AxisNames | undefined {
  const isChannelsFirst = attrs.data_format === "channels_first";
  if (rank === 4 && IMAGE_LAYER.test(name)) return isChannelsFirst ? ["C", "H", "W"] : ["H", "W", "C"];
  if (isChannelsFirst || attrs.time_major) return undefined;
  if (rank === 5 && /^(ConvLSTM2D|MergeTimeAxis)$/.test(name)) {
    return name === "ConvLSTM2D" ? ["T", "H", "W", "C"] : ["T"];
  }
  return SEQUENCE_LAYER.test(name) && rank === (name.endsWith("Embedding") ? 2 : 3) ? ["T"] : undefined;
}

/** The names of each input's axes. Axis 0 is always the batch. */
export function findKerasAxisNames(graph: Graph, inputs: readonly DeclaredInput[]): AxisNames[] {
  const consumers = Map.groupBy(graph.nodes, (node) => node.inputs[0]?.name);
  return findAxisNames(graph, inputs).map((found, index) => {
    const { name, dims = [] } = inputs[index]!;
    const implied = consumers.get(name)?.map((node) => getLayerAxisNames(node, dims.length)).find((names) =>
      names
    );
    return ["N", ...implied ?? found.slice(1)];
  });
}
