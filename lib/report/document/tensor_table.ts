/** The table of a model's inputs and outputs, or of all its tensors. */

import { Dim } from "../../dim/mod.ts";
import { type Cell, createCode, createTable, joinCells, type Table } from "../shared/blocks.ts";
import { createRelation } from "../shared/notation.ts";
import type { Row } from "../view/rows.ts";
import type { View } from "../view/view.ts";
import { DECLARED_MARK } from "./legend.ts";

/** The column of shapes at given sizes. */
export interface ExampleColumn {
  readonly title: Cell;
  readonly createCell: (row: Row) => Cell;
}

export function createExampleColumn(
  { bound, inference, equalSymbols, exampleNotation: notation }: View,
): ExampleColumn {
  const sizes = Object.entries(bound?.bindings ?? {})
    .filter(([name, size]) =>
      inference.bindings[name] !== size && !Object.hasOwn(equalSymbols.replacements, name)
    )
    .map(([name, size]) => createRelation(notation.formatSymbol(name), notation.formatDim(Dim.of(size))));
  return {
    title: ["At ", joinCells(sizes, ", ")],
    createCell: ({ example }) => example && notation.formatShape(example),
  };
}

export function createShapeCell({ notation }: View, { shape, isDeclared }: Row): Cell {
  return [notation.formatShape(shape), isDeclared && ` ${DECLARED_MARK}`];
}

export const createTensorTable = (view: View, rows: readonly Row[], example: ExampleColumn): Table =>
  createTable(
    ["Tensor", "Kind", "Type", "Shape", { title: example.title }],
    rows.map((
      row,
    ) => [createCode(row.name), row.kind, row.dtype, createShapeCell(view, row), example.createCell(row)]),
  );
