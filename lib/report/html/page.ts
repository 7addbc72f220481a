/** A view as one web page that needs no network. */

import { createSection, escapeControlCharacters } from "../shared/blocks.ts";
import { createDiagnosticBlocks } from "../document/document.ts";
import { getModuleTree } from "../modules/module_tree.ts";
import type { TensorRow } from "../view/rows.ts";
import { createTensorTable, type ExampleColumn } from "../document/tensor_table.ts";
import { collectRowSymbols, createLegend, DECLARED_MARK, explainSymbols } from "../document/legend.ts";
import { createWhereClause } from "../shared/notation.ts";
import { createBriefValidSection } from "../document/valid_section.ts";
import { collectRowDims, type View } from "../view/view.ts";
import { compileChecks, getInitialSizes } from "./fields.ts";
import { createMarkup, escapeHtml, renderInline, renderMath, writeHtml, writeTable } from "./markup.ts";
import { Bytecode } from "./bytecode.ts";
import { Derivations } from "./derivations.ts";
import { SCRIPT } from "./script.generated.ts";
import { STYLE } from "./style.ts";
import { drawDiagram } from "./svg.ts";
import { renderLayerTree } from "./layer_tree.ts";

const LIVE_TITLE = "At these sizes";

function renderForm(view: View, { fields }: Bytecode): string {
  if (fields.length === 0) return "";
  const sizes = getInitialSizes(view, fields);
  const inputs = fields.map((name, i) => {
    const symbol = view.notation.formatSymbol(name);
    const label = escapeHtml(symbol.text());
    return `<label>${renderInline(symbol)}<input id="field${i}" type="number" inputmode="numeric" min="0" ` +
      `step="1" value="${sizes[name]}" aria-label="${label}" aria-describedby="verdict"></label>`;
  });
  return `<form id="sizes" autocomplete="off" aria-label="Sizes">${inputs.join("\n")}
<div id="verdict" role="status"></div></form>`;
}

/** The activations, then the other computed tensors such as shapes, then the weights and other constants. */
function sortTensors({ inference, tensors }: View): TensorRow[] {
  const { inputs, outputs } = inference.graph, { steps } = getModuleTree(inference).roles.flow;
  const activations = new Set([...inputs, ...outputs]);
  for (const { writes } of steps) for (const { tensor } of writes) activations.add(tensor);
  const groups = Map.groupBy(tensors, ({ kind, location: { tensor, frame } }) => {
    if (activations.has(tensor)) return "activation";
    return kind === "constant" || frame.graph.getProducer(tensor)?.inputs.length === 0 ? "constant" : "other";
  });
  return (["activation", "other", "constant"] as const).flatMap((group) => groups.get(group) ?? []);
}

/** The data from which the client script renders the tensor rows and evaluates the formulas. */
function serializeData(view: View, program: Bytecode, derivations: Derivations): string {
  const { tensors, notation } = view, dims = [...new Set(collectRowDims(tensors))];
  const data = {
    ...compileChecks(view, program),
    tensors: sortTensors(view).map((row) => {
      const { name, kind, dtype, shape, isDeclared } = row;
      const others = row.getAliases().filter((alias) => !name.includes(alias)).join("\n");
      const shapeIndex = program.compileShape(shape), mark = isDeclared ? DECLARED_MARK : "";
      const labels = [name, kind].map(escapeControlCharacters);
      const cells = [...labels, dtype, shapeIndex, mark, others];
      return kind === "constant" ? cells : [...cells, derivations.traceRow(row)];
    }),
    math: Object.fromEntries(
      dims.map((dim) => [program.compileDim(dim), renderMath(notation.formatDim(dim))]),
    ),
    derivations: derivations.serialize(),
    shapes: program.shapes,
    instructions: program.instructions,
  };
  // V8 serializes the rows faster apart from `math`, whose integer keys disable its fast path.
  const fields = Object.entries(data).map(([key, value]) => `"${key}":${JSON.stringify(value)}`);
  // Inside a script element, only a `<` can start anything.
  return `{${fields}}`.replaceAll("<", "\\u003c");
}

function renderSummary(view: View, program: Bytecode, derivations: Derivations): string {
  const live: ExampleColumn = {
    title: LIVE_TITLE,
    createCell: ({ shape }) =>
      program.fields.length > 0 &&
      createMarkup(`<span class="live" data-shape="${program.compileShape(shape)}"></span>`),
  };
  const { ports, expandedLayers: layers, options: { omit = [] } } = view;
  const portAttributes = ports.map((row) => derivations.renderAttributes(row));
  const portTable = writeTable(createTensorTable(view, ports, live), portAttributes);
  return [
    writeHtml(createSection("Errors and warnings", ...createDiagnosticBlocks(view))),
    ports.length > 0 ? `<h2>Inputs and outputs</h2>${portTable}` : "",
    layers.length > 0 ? renderLayerTree(view, live, derivations) : "",
    writeHtml(createWhereClause(createLegend(view, [...ports, ...layers]))),
    writeHtml(omit.includes("sizes") ? [] : createSection("Valid sizes", createBriefValidSection(view))),
  ].join("\n");
}

function renderListing(view: View, { fields }: Bytecode): string {
  const explained = new Set(collectRowSymbols(view, [...view.ports, ...view.expandedLayers]));
  const titles = ["Tensor", "Kind", "Type", "Shape", ...fields.length > 0 ? [LIVE_TITLE] : []];
  const others = collectRowSymbols(view, view.tensors).filter((symbol) => !explained.has(symbol));
  return `<h2>Tensors</h2>
<p class="find"><input id="search" type="search" aria-label="Search tensors" placeholder="Search by name, module or op  ( / )">
<span id="count" role="status"></span></p>
${writeTable({ kind: "table", columns: titles.map((title) => ({ title })), rows: [] })}
<p><button id="more" type="button" hidden>Show more</button></p>
${writeHtml(createWhereClause(explainSymbols(view, others)))}`;
}

export function writePage(view: View): string {
  const program = new Bytecode(view.inference),
    title = escapeHtml(view.options.title || "Shapes");
  const derivations = new Derivations(view, program);
  const summary = renderSummary(view, program, derivations),
    diagram = drawDiagram(view, program, derivations);
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="generator" content="symshape">
<title>${title}</title>
<style>${STYLE}</style>
</head>
<body>
<header id="top"><h1>${title}</h1><p>Click a dimension for its derivation, or a layer to find it in the diagram.</p></header>
${renderForm(view, program)}
<main>
<section id="summary">${summary}</section>
<section id="diagram"><h2>Diagram</h2><div class="canvas" tabindex="0">${diagram}</div></section>
<section id="tensors">${renderListing(view, program)}</section>
</main>
<dialog id="derivation" aria-labelledby="subject"><header><h2 id="subject"></h2><button type="button">Close</button></header>
<table><tbody></tbody></table><p></p></dialog>
<script id="data" type="application/json">${serializeData(view, program, derivations)}</script>
<script>${SCRIPT}</script>
</body>
</html>
`;
}
