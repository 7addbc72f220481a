/** Recurrent layers: https://keras.io/api/layers/recurrent_layers/. The inputs after the first are initial states. */

import {
  type Attributes,
  type AttributeValues,
  type Dim,
  type InferenceContext,
  type Op,
  optional,
  Shape,
  string,
} from "../../../lib/rule/mod.ts";
import { getSpatialNames } from "../../common/nn/data_layout.ts";
import { broadcast, broadcastDims } from "../../common/shape/broadcast.ts";
import { computeStackShape, concatShapes } from "../../common/shape/concat.ts";
import { requireNonEmptyAxes } from "../../common/shape/input_axes.ts";
import { inputIndex } from "../shared/attributes.ts";
import {
  CELL,
  type Cell,
  type CellKind,
  cellList,
  computeStateShapes,
  CONV_CELL,
  countCellWeights,
  countStates,
  createCell,
  createConvCell,
  getFeatureAxis,
  type Recurrence,
  recurrentLayer,
  SEQUENCE_OPTIONS,
} from "../shared/cells.ts";
import { isKeras2 } from "../shared/dtypes.ts";
import { countPositions, defineLayer, LAYER, type LayerAttributes, readBuiltDim } from "../shared/layer.ts";

const MASKED = { ...LAYER, mask: optional(inputIndex()) };
const SEQUENCE = { ...MASKED, ...SEQUENCE_OPTIONS };
const EXAMPLE_INPUTS = { sequences: ["N", "T", "C"] };

type MaskedAttributes = AttributeValues<typeof MASKED>;

/** Requires the inputs from `start` on to have the shapes `states`. Keras 3 broadcasts their batch axes. */
function mergeStates(c: InferenceContext, states: readonly Shape[], start: number): Shape[] {
  const given = states.map((state, i) => c.withRank(c.input(start + i), state.rank!));
  const batch = given.reduce((expected, shape, i) => {
    const actual = c.dim(shape, 0), location = { operand: start + i, axis: 0 };
    return isKeras2(c)
      ? c.merge(expected, actual, "the batch sizes must match", location)
      : broadcastDims(c, expected, actual, location);
  }, c.dim(states[0]!, 0));
  const reason = "the initial state must match the layer's state";
  return states.map((state, i) =>
    c.merge(c.replaceDim(state, 0, batch), c.replaceDim(given[i]!, 0, batch), reason, { operand: start + i })
  );
}

/** The output sequence, or its last step, and then the states. Initial states start at input `firstState`. */
function computeOutputShapes(c: InferenceContext, layer: Recurrence, firstState?: number): Shape[] {
  const { cells } = layer, timeAxis = layer.time_major ? 0 : 1;
  const { dims } = c.withRank(c.input(0), 3 + (cells[0]!.convolution?.rank ?? 0));
  requireNonEmptyAxes(c, 0, [timeAxis], "the sequence must have at least one step");
  let states = computeStateShapes(c, cells, new Shape(dims.toSpliced(timeAxis, 1)));
  if (firstState !== undefined) states = mergeStates(c, states, firstState);
  const last = states.at(-1)!;
  return [layer.return_sequences ? computeStackShape(c, last, dims[timeAxis]!, timeAxis) : last, ...states];
}

/** `index`, if the input there is an initial state and not the mask. */
const findState = (c: InferenceContext, index: number, { mask }: MaskedAttributes): number | undefined =>
  index !== mask && c.hasInput(index) ? index : undefined;

function computeLayerCost(c: InferenceContext, layer: Recurrence): Dim {
  const axis = getFeatureAxis(layer.cells),
    [sequence] = computeOutputShapes(c, { ...layer, return_sequences: true });
  return countPositions(c, sequence!, axis)!.mul(
    countCellWeights(c, layer.cells, c.dim(c.input(0), axis), false),
  );
}

const countLayerWeights = (c: InferenceContext, cells: readonly Cell[], attrs: LayerAttributes): Dim =>
  countCellWeights(c, cells, readBuiltDim(c, attrs, getFeatureAxis(cells)));

const countReturnedStates = (layer: Recurrence): number => layer.return_state ? countStates(layer.cells) : 0;

function defineRecurrent<A extends Attributes & typeof SEQUENCE>(
  definition: Pick<Op<A>, "name" | "attrs" | "example">,
  readCells: (attrs: AttributeValues<A>) => readonly Cell[],
): Op<A> {
  const read = (attrs: AttributeValues<A>) => ({
    ...attrs as AttributeValues<typeof SEQUENCE>,
    cells: readCells(attrs),
  });
  return defineLayer<A>({
    ...definition,
    outputs: (attrs) => 1 + countReturnedStates(read(attrs)),
    infer: (c, attrs) =>
      computeOutputShapes(c, read(attrs), findState(c, 1, read(attrs))).forEach((shape, i) =>
        c.setOutput(i, shape)
      ),
    cost: (c, attrs) => computeLayerCost(c, read(attrs)),
    parameters: (c, attrs) => countLayerWeights(c, readCells(attrs), read(attrs)),
  });
}

const DENSE_SEQUENCE = { ...SEQUENCE, ...CELL };
const CONV_SEQUENCE = { ...SEQUENCE, ...CONV_CELL };

function defineDenseRecurrent(name: CellKind): Op<typeof DENSE_SEQUENCE> {
  const example = {
    inputs: EXAMPLE_INPUTS,
    attrs: { units: "U", return_sequences: true, return_state: true },
  };
  return defineRecurrent({ name, attrs: DENSE_SEQUENCE, example }, (attrs) => [createCell(name, attrs)]);
}

function defineConvLstm(name: string, rank: number): Op<typeof CONV_SEQUENCE> {
  const inputs = { sequences: ["N", "T", ...getSpatialNames(rank, "W"), "C"] };
  const example = { inputs, attrs: { filters: "F", kernel_size: "k" } };
  const layer = defineRecurrent(
    { name, attrs: CONV_SEQUENCE, example },
    (attrs) => [createConvCell(rank, attrs)],
  );
  // Each step widens the receptive field of the state.
  return { ...layer, window: () => undefined };
}

export const SimpleRNN = defineDenseRecurrent("SimpleRNN");
export const GRU = defineDenseRecurrent("GRU");
export const LSTM = defineDenseRecurrent("LSTM");
export const ConvLSTM1D = defineConvLstm("ConvLSTM1D", 1);
export const ConvLSTM2D = defineConvLstm("ConvLSTM2D", 2);
export const ConvLSTM3D = defineConvLstm("ConvLSTM3D", 3);

const EXAMPLE_CELL = { class_name: "LSTMCell", config: { units: 64 } };

export const RNN = defineRecurrent({
  name: "RNN",
  attrs: { ...SEQUENCE, cell: cellList() },
  example: { inputs: EXAMPLE_INPUTS, attrs: { cell: EXAMPLE_CELL } },
}, ({ cell }) => cell);

/** Without a `merge_mode`, each direction has an output of its own. */
export const Bidirectional = defineLayer({
  name: "Bidirectional",
  attrs: {
    ...MASKED,
    layer: recurrentLayer(),
    backward_layer: optional(recurrentLayer()),
    merge_mode: optional(string()),
  },
  outputs: ({ layer, backward_layer = layer, merge_mode }) =>
    (merge_mode ? 1 : 2) + countReturnedStates(layer) + countReturnedStates(backward_layer),
  infer(c, attrs) {
    const { layer, backward_layer = layer, merge_mode } = attrs;
    const [forward, ...forwardStates] = computeOutputShapes(c, layer, findState(c, 1, attrs));
    const backwardState = findState(c, 1 + forwardStates.length, attrs);
    const [backward, ...backwardStates] = computeOutputShapes(c, backward_layer, backwardState);
    const both = [forward!, backward!];
    const merged = !merge_mode
      ? both
      : [merge_mode === "concat" ? concatShapes(c, both, -1) : broadcast(c, ...both)];
    [...merged, ...forwardStates, ...backwardStates].forEach((shape, i) => c.setOutput(i, shape));
  },
  cost: (c, { layer, backward_layer = layer }) =>
    computeLayerCost(c, layer).add(computeLayerCost(c, backward_layer)),
  parameters: (c, { layer, backward_layer = layer, ...attrs }) =>
    countLayerWeights(c, layer.cells, attrs).add(countLayerWeights(c, backward_layer.cells, attrs)),
  example: {
    inputs: EXAMPLE_INPUTS,
    attrs: {
      layer: { class_name: "LSTM", config: { units: 64, return_sequences: true } },
      merge_mode: "concat",
    },
  },
});

/** A cell that is called as a layer, on one step and its states. */
function defineStep<A extends Attributes & typeof LAYER>(
  definition: Pick<Op<A>, "name" | "attrs" | "example">,
  readCells: (attrs: AttributeValues<A>) => readonly Cell[],
): Op<A> {
  return defineLayer<A>({
    ...definition,
    outputs: (attrs) => 1 + countStates(readCells(attrs)),
    infer(c, attrs) {
      const states = computeStateShapes(c, readCells(attrs), c.input(0))
        .map((state, i) => c.hasInput(1 + i) ? broadcast(c, state, c.input(1 + i)) : state);
      [states.at(-1)!, ...states].forEach((shape, i) => c.setOutput(i, shape));
    },
    cost: (c, attrs) =>
      countPositions(c, c.output(0))?.mul(
        countCellWeights(c, readCells(attrs), c.dim(c.input(0), -1), false),
      ),
    parameters: (c, attrs) => countLayerWeights(c, readCells(attrs), attrs as LayerAttributes),
  });
}

const STEP = { ...LAYER, ...CELL };

function defineCell(name: string, kind: CellKind): Op<typeof STEP> {
  const example = { inputs: { inputs: ["N", "C"] }, attrs: { units: "U" } };
  return defineStep({ name, attrs: STEP, example }, (attrs) => [createCell(kind, attrs)]);
}

export const SimpleRNNCell = defineCell("SimpleRNNCell", "SimpleRNN");
export const GRUCell = defineCell("GRUCell", "GRU");
export const LSTMCell = defineCell("LSTMCell", "LSTM");

export const StackedRNNCells = defineStep({
  name: "StackedRNNCells",
  attrs: { ...LAYER, cells: cellList() },
  example: { inputs: { inputs: ["N", "C"] }, attrs: { cells: [EXAMPLE_CELL] } },
}, ({ cells }) => cells);
