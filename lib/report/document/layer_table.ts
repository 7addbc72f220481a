/** The table of a model's layers. */

import { countArithmetic } from "../../analysis/cost/arithmetic.ts";
import { Dim } from "../../dim/mod.ts";
import { formatGrouped } from "../shared/amounts.ts";
import type { Configuration } from "../modules/configuration.ts";
import {
  type Cell,
  type Column,
  createCode,
  createTable,
  type Inline,
  joinCells,
  type Table,
} from "../shared/blocks.ts";
import type { RenderOptions } from "../shared/options.ts";
import type { LayerRow } from "../view/layer_rows.ts";
import { formatRepeatedType } from "../modules/layers.ts";
import type { Row } from "../view/rows.ts";
import type { View } from "../view/view.ts";
import { createShapeCell, type ExampleColumn } from "./tensor_table.ts";

type ColumnName = NonNullable<RenderOptions["columns"]>[number];

const DEFAULT_COLUMNS: readonly ColumnName[] = ["type", "config", "shape", "parameters"];

const COLUMN_HEADERS: Readonly<Record<ColumnName, Column>> = {
  type: { title: "Type" },
  config: { title: "Configuration" },
  shape: { title: "Output shape" },
  dtype: { title: "Element type" },
  parameters: { title: "Parameters", align: "right" },
  macs: { title: "MACs", align: "right" },
};

/** What precedes a total that is not exact. */
const ACCURACY_PREFIXES = {
  exact: "",
  "worst-case": "≤ ",
  "upper-bound": "≤ ",
  "lower-bound": "≥ ",
  unknown: "about ",
};

function formatConfiguration({ notation }: View, configuration: Configuration): Cell {
  const { kernel, channels, stride, upsampling, dilation, groups, features, heads, positions } =
    configuration;
  const formatDim = (dim: Dim): Inline => dim.isConstant ? String(dim) : notation.formatDim(dim);
  const formatExtents = (dims: readonly Dim[]): Cell => joinCells(dims.map(formatDim), "×");
  const formatSteps = (label: string, dims: readonly Dim[] | undefined): Cell =>
    dims && [label, formatExtents(dims.every((dim) => dim.equals(dims[0]!)) ? dims.slice(0, 1) : dims)];
  const parts = [
    kernel && (kernel.length === 1 ? formatSteps("kernel ", kernel) : formatExtents(kernel)),
    channels && (kernel ? formatDim(channels) : [formatDim(channels), " channels"]),
    formatSteps("stride ", stride),
    formatSteps("upsampling ", upsampling),
    formatSteps("dilation ", dilation),
    groups instanceof Dim ? [formatDim(groups), " groups"] : groups,
    features && joinCells(features.map(formatDim), " → "),
    heads && [formatDim(heads), heads.value === 1 ? " head" : " heads"],
    positions && [formatDim(positions), " keys"],
  ];
  return joinCells(parts.filter((part) => part !== undefined), ", ");
}

/** A number with grouped digits, or a formula. It is a number at the example's sizes, where they determine it. */
function formatCount({ notation, bound }: View, count: Dim): Inline {
  const value = bound ? count.substitute(bound.bindings) : count;
  if (value.value === 0) return "";
  return value.isConstant ? formatGrouped(value.constantTerm) : notation.formatDim(count);
}

function formatLayerCount(view: View, row: LayerRow, key: "parameters" | "macs"): Cell {
  const isRepeated = row.instanceCount > 1 && row.isUniform && row[key].value !== 0 && row[key].isConstant;
  return isRepeated
    ? [`${row.instanceCount}\u00a0×\u00a0`, formatCount(view, row.layer[key])]
    : formatCount(view, row[key]);
}

const formatLayerName = ({ name, depth }: LayerRow): Cell => [
  depth > 0 && `${"\u00a0".repeat(4 * depth - 3)}↳\u00a0`,
  createCode(name),
];

/** The inputs, the layers and their total. The column of examples follows that of the shapes. */
export function createLayerTable(view: View, example: ExampleColumn): Table {
  const { inference, inputs, layers, options: { columns: requested = DEFAULT_COLUMNS, omit = [] } } = view;
  const names = [...new Set([requested].flat())];
  const columns = names.flatMap((name) => name === "shape" ? [name, "example" as const] : name);
  /** The cells are computed on demand, since a formula in a column that is not shown may be slow to simplify. */
  type Cells = Partial<Record<typeof columns[number], () => Cell>>;
  const createRow = (name: Cell, cells: Cells): Cell[] => [name, ...columns.map((key) => cells[key]?.())];
  const createTensorCells = (row: Row): Cells => ({
    type: () => row.kind,
    config: () => names.includes("dtype") ? "" : row.dtype,
    shape: () => createShapeCell(view, row),
    example: () => example.createCell(row),
    dtype: () => row.dtype,
  });
  const createLayerCells = (row: LayerRow): Cells => ({
    ...createTensorCells(row),
    type: () => formatRepeatedType(row.layer, view.renaming.symbols),
    config: () => formatConfiguration(view, row.layer.configuration),
    parameters: () => formatLayerCount(view, row, "parameters"),
    macs: () => formatLayerCount(view, row, "macs"),
  });
  const rows = [
    ...inputs.map((row) => createRow(createCode(row.name), createTensorCells(row))),
    ...layers.map((row) => createRow(formatLayerName(row), createLayerCells(row))),
  ];
  const hasTotal = layers.length > 0 && !omit.includes("total") &&
    names.some((name) =>
      (name === "parameters" || name === "macs") && countArithmetic(inference)[name].value !== 0
    );
  if (hasTotal) {
    const { parameters, macs, accuracy, weights } = countArithmetic(inference);
    rows.push(createRow("Total", {
      parameters: () => [ACCURACY_PREFIXES[weights.parameterAccuracy], formatCount(view, parameters)],
      macs: () => [ACCURACY_PREFIXES[accuracy], formatCount(view, macs)],
    }));
  }
  const headers = columns.map((column) =>
    column === "example" ? { title: example.title } : COLUMN_HEADERS[column]
  );
  return { ...createTable(["Layer", ...headers], rows), hasFooter: hasTotal };
}
