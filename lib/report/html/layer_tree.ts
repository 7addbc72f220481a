/** The page's layer table. Its rows carry the data that links them to derivations and to the diagram. */

import { createLayerTable } from "../document/layer_table.ts";
import type { ExampleColumn } from "../document/tensor_table.ts";
import { createCode } from "../shared/blocks.ts";
import type { Row } from "../view/rows.ts";
import type { View } from "../view/view.ts";
import type { Derivations } from "./derivations.ts";
import { createMarkup, escapeHtml, renderInline, writeTable } from "./markup.ts";

/** A row's name, which selects its boxes in the diagram, after the button that expands it. */
function renderLayerName({ name }: Row, depth: number, hasBoxes: boolean, isExpanded?: boolean): string {
  const code = renderInline(createCode(name));
  const toggle = isExpanded === undefined
    ? ""
    : `<button type="button" class="toggle" aria-expanded="${isExpanded}" aria-label="Layers in ${
      escapeHtml(name)
    }"></button>`;
  return `<div class="name" style="--depth:${depth}">${toggle}${
    hasBoxes ? `<button type="button" class="select">${code}</button>` : code
  }</div>`;
}

/** The layer table with every level of the tree. The rows that the view does not show start hidden. */
export function renderLayerTree(view: View, live: ExampleColumn, derivations: Derivations): string {
  const { inputs, expandedLayers: layers, diagram } = view;
  const visible = new Set(view.layers.map(({ layer }) => layer));
  const boxes = diagram?.mapNodes((key, box) => ({ key, ...box })) ?? [];
  const owners = new Map(boxes.flatMap(({ key, steps }) => steps.map((step) => [step, key] as const)));
  const entries = [
    ...inputs.map((row) => {
      const own = boxes.filter(({ role, names }) => role === "input" && names.includes(row.name));
      return { row, depth: 0, keys: own.map(({ key }) => key), isVisible: true };
    }),
    ...layers.map((row) => ({
      row,
      depth: row.depth,
      keys: [...new Set(row.layer.steps.flatMap((step) => owners.get(step) ?? []))],
      isVisible: visible.has(row.layer),
    })),
  ];
  const table = createLayerTable({ ...view, layers }, live);
  const rows = table.rows.map((cells, i) => {
    if (i >= entries.length) return cells;
    const { row, depth, keys } = entries[i]!, next = entries[i + 1];
    const isExpanded = next && next.depth > depth ? next.isVisible : undefined;
    return cells.with(0, createMarkup(renderLayerName(row, depth, keys.length > 0, isExpanded)));
  });
  const attributes = entries.map(({ row, depth, keys, isVisible }) =>
    `${derivations.renderAttributes(row)} data-depth="${depth}" data-boxes="${keys}"${
      isVisible ? "" : " hidden"
    }`
  );
  const buttons = entries.some(({ depth }) => depth > 0)
    ? '<button type="button" id="expand">Expand all</button><button type="button" id="collapse">Collapse all</button>'
    : "";
  return `<div id="tree"><header><h2>Layers</h2>${buttons}</header>${
    writeTable({ ...table, rows }, attributes)
  }</div>`;
}
