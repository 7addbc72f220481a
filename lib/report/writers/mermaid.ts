/** A view as a Mermaid flowchart. */

import { LimitError } from "../../base/mod.ts";
import { type Block, type Cell, escapeControlCharacters, writeCell } from "../shared/blocks.ts";
import { toUnicode } from "../shared/unicode.ts";
import { createShapeCell } from "../document/tensor_table.ts";
import { createLegend } from "../document/legend.ts";
import { createBriefValidSection } from "../document/valid_section.ts";
import { splitRuns } from "../modules/module.ts";
import { collectArrowRows, type Diagram, MAX_DRAWN } from "../view/diagram.ts";
import type { Row } from "../view/rows.ts";
import type { View } from "../view/view.ts";
import { PLAIN, writeText } from "./text.ts";

/** Mermaid's default `maxTextSize`, which a diagram cannot raise. */
const MAX_CHARACTERS = 50_000;
/** Mermaid wraps an arrow's label at about this many characters, at any space, whatever `wrappingWidth` is. */
const MAX_LINE_LENGTH = 30;

/** `shapes` in lines that break only between dimensions or before an arrow. */
function wrapShapes(shapes: string): string[] {
  if (shapes.length <= MAX_LINE_LENGTH) return [shapes];
  return shapes.split(/ (?=→)/).flatMap((shape) =>
    splitRuns(
      shape.split(/(?<=,) (?![^()]*\))/),
      (line, dim) => [...line, dim].join(" ").length <= MAX_LINE_LENGTH,
    ).map((line) => line.join(" "))
  );
}

function getBlockLines(block: Block): readonly Cell[] {
  if (block.kind === "list") return block.items;
  return writeText([block]).split("\n").map((line) => line.trim());
}

/** In a label's small type, ⌊ and ⌈ look like a shape's own brackets, so `floor` and `ceil` stay words. */
const formatCell = (cell: Cell): string =>
  writeCell(cell, {
    ...PLAIN,
    formula: (formula) => toUnicode(formula.text(), { keepsFunctionNames: true }),
  });

/**
 * Mermaid reads Markdown, HTML, math and icons in a label, but undoes its own entities only afterwards.
 * A line's first character could start a list.
 */
const escapeLabel = (text: string): string =>
  escapeControlCharacters(text).replace(
    /[^\p{L}\p{N} ,./()[\]{}^=+×…→_·−≤≥≠-]|^[^\p{L}\d[{/×]|(?<=^\d+)[.)]|(?<=\])\(|(?<![\p{L}\d])_|_(?![\p{L}\d])/gu,
    (c) => `#${c.codePointAt(0)};`,
  );

const formatLabel = (lines: readonly string[]): string =>
  `"${lines.filter(Boolean).map(escapeLabel).join("<br>") || " "}"`;

/** With `isCompact`, an arrow has no label if the shape is that of every arrow into its source. */
function writeFlowchart(view: View, diagram: Diagram, isCompact: boolean): string {
  const { options: { title, omit = [] }, exampleNotation } = view;
  const notes = [
    ...createLegend(view, collectArrowRows(diagram)).map(formatCell),
    ...omit.includes("sizes") ? [] : getBlockLines(createBriefValidSection(view)).map(formatCell),
  ].filter(Boolean);
  const formatShapes = (rows: readonly Row[]): string[] => {
    const shapes = rows.map((row) => formatCell(createShapeCell(view, row))).join(" → ");
    const examples = rows.flatMap(({ example }) =>
      example ? formatCell(exampleNotation.formatShape(example)) : []
    )
      .join(" → ");
    return [shapes, examples === shapes ? "" : examples].flatMap(wrapShapes);
  };
  const lines = [
    ...diagram.mapNodes((key, { role, names, detail }) => {
      const text = formatLabel([...names, detail]);
      return role === "layer" ? `${key}[${text}]` : `${key}([${text}])`;
    }),
    ...diagram.mapEdges((_, { tensor, received }, source, target) => {
      const isUnchanged = isCompact && !received && diagram.inDegree(source) > 0 &&
        diagram.everyInEdge(
          source,
          (_, arrow) => (arrow.received ?? arrow.tensor).shape.structurallyEquals(tensor.shape),
        );
      const label = isUnchanged
        ? ""
        : `|${formatLabel(formatShapes(received ? [tensor, received] : [tensor]))}|`;
      return `${source} -->${label} ${target}`;
    }),
    ...notes.length === 0 ? [] : [
      `sizes[${formatLabel(notes)}]:::note`,
      ...diagram.nodes().slice(-1).map((key) => `${key} ~~~ sizes`),
      "classDef note fill:none,stroke:none,text-align:left",
    ],
  ];
  const settings = [
    ...title ? [`title: ${JSON.stringify(escapeControlCharacters(title))}`] : [],
    "config: { flowchart: { wrappingWidth: 480 } }",
  ];
  return ["---", ...settings, "---", "flowchart TD", ...lines.map((line) => `  ${line}`), ""].join("\n");
}

export function writeMermaid(view: View): string {
  const { diagram } = view, advice = "choose some layers with --depth or --filter";
  if (!diagram) {
    throw new LimitError(advice, { context: `Cannot draw ${MAX_DRAWN} or more layers or arrows` });
  }
  for (const isCompact of [false, true]) {
    const flowchart = writeFlowchart(view, diagram, isCompact);
    if (flowchart.length <= MAX_CHARACTERS) return flowchart;
  }
  throw new LimitError(advice, { context: `Cannot draw a flowchart of over ${MAX_CHARACTERS} characters` });
}
