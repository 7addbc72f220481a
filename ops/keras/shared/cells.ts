/** Recurrent layers and cells, which differ only in their gates and in how they project a step. */

import {
  type AttributeKind,
  attributeKind,
  type AttributeValues,
  bool,
  count,
  type DeclareSize,
  type Dim,
  type InferenceContext,
  readAttributes,
  type Shape,
  sumDims,
} from "../../../lib/rule/mod.ts";
import { countList, expandList } from "../../common/builders/list_attributes.ts";
import { computePoolShape } from "../../common/nn/pool_op.ts";
import { readLayout } from "./attributes.ts";
import { CONV_WINDOW, type ConvWindow, readConvWindow } from "./windows.ts";

export const CELL = { units: count(), use_bias: bool(true), reset_after: bool(true) };
export const CONV_CELL = {
  ...CONV_WINDOW,
  filters: count(),
  kernel_size: countList(),
  use_bias: bool(true),
};
export const SEQUENCE_OPTIONS = {
  return_sequences: bool(false),
  return_state: bool(false),
  time_major: bool(false),
};

/**
 * One cell of a recurrent layer.
 * @internal
 */
export interface Cell {
  /** The width of its state. */
  readonly units: Dim;
  /** 1 for a SimpleRNN, 3 for a GRU and 4 for an LSTM. */
  readonly gateCount: number;
  /** The tensors of its state. */
  readonly stateCount: number;
  /** The bias vectors of each gate. */
  readonly biasCount: number;
  /** The window of a convolutional cell, and its number of spatial axes. */
  readonly convolution?: ConvWindow & { readonly rank: number; readonly kernel_size: readonly Dim[] };
}

/**
 * A recurrent layer: a stack of cells, and which outputs it returns.
 * @internal
 */
export type Recurrence = {
  readonly cells: readonly Cell[];
  readonly return_sequences: boolean;
  readonly return_state: boolean;
  readonly time_major: boolean;
};

export type CellKind = "SimpleRNN" | "GRU" | "LSTM";

export function createCell(
  kind: CellKind,
  { units, use_bias, reset_after }: AttributeValues<typeof CELL>,
): Cell {
  return {
    units,
    gateCount: { SimpleRNN: 1, GRU: 3, LSTM: 4 }[kind],
    stateCount: kind === "LSTM" ? 2 : 1,
    biasCount: +use_bias * (kind === "GRU" && reset_after ? 2 : 1),
  };
}

export function createConvCell(rank: number, attrs: AttributeValues<typeof CONV_CELL>): Cell {
  const cell = createCell("LSTM", { units: attrs.filters, use_bias: attrs.use_bias, reset_after: false });
  return { ...cell, convolution: { ...attrs, rank } };
}

/** A layer or a cell as Keras serializes it. */
export interface SerializedLayer {
  /** Its class, such as `LSTM`. */
  readonly class_name: string;
  /** The arguments of its constructor. */
  readonly config: Readonly<Record<string, unknown>>;
}

/** The cells of a serialized recurrent layer, cell or stack of cells; undefined if it is none of these. */
function readCells(given: unknown, declare: DeclareSize): readonly Cell[] | undefined {
  const { class_name, config } = (given ?? {}) as Partial<SerializedLayer>;
  if (typeof class_name !== "string" || !config) return undefined;
  if (class_name === "RNN") return readCells(config.cell, declare);
  if (class_name === "StackedRNNCells") return cellList().read(config.cells, declare);
  const [, kind, rank] = class_name.match(/^(?:(SimpleRNN|GRU|LSTM)(?:Cell)?|ConvLSTM([123])D)$/) ?? [];
  if (rank) return [createConvCell(+rank, readAttributes(CONV_CELL, config, declare))];
  // Configurations from before `reset_after` existed have one bias.
  return kind
    ? [createCell(kind as CellKind, readAttributes(CELL, { reset_after: false, ...config }, declare))]
    : undefined;
}

/** A serialized cell, or a list of them. */
export const cellList: AttributeKind<readonly Cell[], SerializedLayer | readonly SerializedLayer[]> =
  attributeKind("a built-in cell, or a list of them", (given, declare) => {
    const cells = [given].flat().map((item) => readCells(item, declare));
    return cells.length === 0 || cells.includes(undefined) ? undefined : cells.flat() as Cell[];
  });

/** A serialized recurrent layer. */
export const recurrentLayer: AttributeKind<Recurrence, SerializedLayer> = attributeKind(
  "a built-in recurrent layer",
  (given, declare) => {
    const cells = readCells(given, declare);
    return cells &&
      { cells, ...readAttributes(SEQUENCE_OPTIONS, (given as SerializedLayer).config, declare) };
  },
);

export const countStates = (cells: readonly Cell[]): number =>
  cells.reduce((sum, cell) => sum + cell.stateCount, 0);

/** The axis of the features in a sequence. */
export const getFeatureAxis = ([cell]: readonly Cell[]): number =>
  cell!.convolution?.data_format === "channels_first" ? 2 : -1;

/** The weights of `cells` for an input with `features`. */
export function countCellWeights(
  c: InferenceContext,
  cells: readonly Cell[],
  features: Dim,
  hasBias = true,
): Dim {
  return sumDims(cells.map(({ units, gateCount, biasCount, convolution }, i) => {
    const kernel = convolution ? expandList(c, convolution.kernel_size, convolution.rank, "kernel_size") : [];
    const rows = units.add(cells[i - 1]?.units ?? features).mul(c.numElements(kernel));
    return rows.add(hasBias ? biasCount : 0).mul(units).mul(gateCount);
  }));
}

/** The shape of each state of `cells`, for one step of shape `step`. */
export function computeStateShapes(c: InferenceContext, cells: readonly Cell[], step: Shape): Shape[] {
  return cells.flatMap(({ units, stateCount, convolution }) => {
    if (!convolution) return new Array(stateCount).fill(c.replaceDim(c.withRank(step, 2), -1, units));
    const kernel = expandList(c, convolution.kernel_size, convolution.rank, "kernel_size");
    const windows = readConvWindow(c, convolution, kernel), layout = readLayout(convolution);
    const operands = { input: step, operand: "time step", layout, windows, computeChannels: () => units };
    return new Array(stateCount).fill(computePoolShape(c, operands));
  });
}
