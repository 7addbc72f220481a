/** A view as tables and prose. */

import { formatDiagnostic } from "../messages/fragments.ts";
import { describeInfeasibility } from "../messages/valid_sizes.ts";
import {
  type Block,
  createHeading,
  createParagraph,
  createSection,
  createVerbatim,
  isEmpty,
} from "../shared/blocks.ts";
import { createWhereClause } from "../shared/notation.ts";
import type { View } from "../view/view.ts";
import { createLayerTable } from "./layer_table.ts";
import { createLegend } from "./legend.ts";
import { createExampleColumn, createTensorTable } from "./tensor_table.ts";
import { createBriefValidSection, createFullValidSection, describeValidSizes } from "./valid_section.ts";

export const createDiagnosticBlocks = ({ inference: { diagnostics } }: View): Block[] =>
  diagnostics.length > 0 ? [createVerbatim(diagnostics.map(formatDiagnostic).join("\n"))] : [];

/** Terminal output includes warnings and the origin of each constraint; a document includes only errors. */
export function createDocument(view: View, isTerminal: boolean): Block[] {
  const { options: { title, caption, label, omit = [] }, ports, inputs, layers, tensors, inference } = view;
  const example = createExampleColumn(view);
  const tables = ([
    ["Inputs and outputs", createTensorTable(view, [...ports, ...tensors], example)],
    ["Layers", createLayerTable(view, example)],
  ] as const).filter(([, table]) => !isEmpty(table));
  const isInfeasible = inference.errors.length > 0 && view.valid.status === "none";
  const sizes = isInfeasible
    ? [createParagraph(`${describeInfeasibility(describeValidSizes(view))}.`)]
    : createSection("Valid sizes", (isTerminal ? createFullValidSection : createBriefValidSection)(view));
  return [
    ...title ? [createHeading(title, 2)] : [],
    ...tables.flatMap(([heading, table], i): Block[] => {
      if (caption && i === tables.length - 1) return [{ ...table, caption: { text: caption, label } }];
      return isTerminal || tables.length === 1 ? [table] : createSection(heading, table);
    }),
    ...createWhereClause(createLegend(view, [...ports, ...inputs, ...layers, ...tensors], isTerminal)),
    ...isTerminal || inference.errors.length > 0 ? createDiagnosticBlocks(view) : [],
    ...omit.includes("sizes") && !isInfeasible ? [] : sizes,
  ];
}
