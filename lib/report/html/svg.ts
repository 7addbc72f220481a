/** A diagram, laid out by dagre and drawn in SVG. */

import dagre from "npm:@dagrejs/dagre@3.1.5";
import { escapeControlCharacters, type Formula } from "../shared/blocks.ts";
import { approximateTypeset, toUnicode } from "../shared/unicode.ts";
import type { Arrow, Box } from "../view/diagram.ts";
import type { View } from "../view/view.ts";
import { getDisplayWidth } from "../writers/text.ts";
import type { Bytecode } from "./bytecode.ts";
import type { Derivations } from "./derivations.ts";
import { escapeHtml, renderMath } from "./markup.ts";

/** In pixels, for the monospace font of the style sheet. */
const CHARACTER_WIDTH = 7.3, LINE_HEIGHT = 15;
const MAX_CHARACTERS = 46;
/** In pixels, for the formulas on arrows. A wider shape wraps. */
const MATH_CHARACTER_WIDTH = 7.6, MATH_LINE_HEIGHT = 22, FRACTION_HEIGHT = 14, MAX_LABEL_WIDTH = 440;
/** A diagram that does not fit beside the tables at `MIN_SCALE` goes below them. */
const MIN_SCALE = 0.6, SIDEBAR_WIDTH = 420;

type Point = { readonly x: number; readonly y: number };
type Size = { readonly width: number; readonly height: number };
type Frame = Point & Size;
type Label = Size & { readonly html: string };
type Edge = Label & Point & { readonly points: readonly Point[] };

function truncateText(text: string): string {
  const characters = [...escapeControlCharacters(text)];
  return characters.length > MAX_CHARACTERS
    ? `${characters.slice(0, MAX_CHARACTERS - 1).join("")}…`
    : characters.join("");
}

const measureLines = (lines: readonly string[], padding: number): Size => ({
  width: Math.max(...lines.map((line) => getDisplayWidth(truncateText(line)))) * CHARACTER_WIDTH +
    2 * padding,
  height: lines.length * LINE_HEIGHT + padding,
});

const formatPoint = ({ x, y }: Point): string => `${Math.round(x)} ${Math.round(y)}`;

/** A path from the first point to the last, with the others as control points. */
function drawCurve(points: readonly Point[]): string {
  const segments = points.slice(1, -1).map((point, i) => {
    const next = points[i + 2]!, isLast = i === points.length - 3;
    return `Q${formatPoint(point)} ${
      formatPoint(isLast ? next : { x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 })
    }`;
  });
  return `M${formatPoint(points[0]!)}${segments.join("") || `L${formatPoint(points.at(-1)!)}`}`;
}

const getBoxLines = ({ names, detail }: Box): readonly string[] => detail ? [...names, detail] : names;

function drawBox(key: string, box: Box, frame: Frame): string {
  const { role, names } = box, { width, height } = frame, lines = getBoxLines(box);
  const top = (height - lines.length * LINE_HEIGHT) / 2 + LINE_HEIGHT - 3.5;
  const texts = lines.map((text, i) =>
    `<text x="${(width / 2).toFixed(1)}" y="${top + i * LINE_HEIGHT}"${
      i >= names.length ? ' class="detail"' : ""
    }>${escapeHtml(truncateText(text))}</text>`
  );
  const corner = { x: frame.x - width / 2, y: frame.y - height / 2 };
  return `<g class="${role}" data-key="${key}" transform="translate(${formatPoint(corner)})">` +
    `<title>${escapeHtml(names[0]!)}</title>` +
    `<rect width="${Math.round(width)}" height="${height}" rx="${role === "layer" ? 5 : 13}"/>${
      texts.join("")
    }</g>`;
}

/** About the size of a typeset shape, in which fractions are stacked. The browser centers it in that space. */
function estimateShapeSize(formula: Formula): Size {
  const text = toUnicode(formula.text());
  const width = (getDisplayWidth(approximateTypeset(formula.text())) + 2) * MATH_CHARACTER_WIDTH;
  const lineHeight = MATH_LINE_HEIGHT + (text.includes("/") ? FRACTION_HEIGHT : 0) +
    (/[⌋⌉][^⌊⌈,]*\//.test(text) ? FRACTION_HEIGHT : 0);
  return { width: Math.min(width, MAX_LABEL_WIDTH), height: Math.ceil(width / MAX_LABEL_WIDTH) * lineHeight };
}

/** The HTML of the shapes on an arrow, and its size. */
function createLabel(
  { notation }: View,
  { tensor, received }: Arrow,
  program: Bytecode,
  derivations: Derivations,
): Label {
  const lines = (received ? [tensor, received] : [tensor]).map((row, i) => {
    const formula = notation.formatShape(row.shape);
    const { width, height } = estimateShapeSize(formula), prefix = i > 0 ? "→\u00a0" : "";
    const html = `<div${derivations.renderAttributes(row)}>${prefix}${renderMath(formula)}</div>`;
    return { width: width + prefix.length * MATH_CHARACTER_WIDTH, height, html };
  });
  const { shape } = received ?? tensor;
  if (shape.dims && !shape.toNumbers()) {
    // The values are not known yet: reserve three digits per variable dimension.
    const placeholder = `[${shape.dims.map((dim) => dim.value ?? "000").join(", ")}]`;
    const html = `<div class="live" data-shape="${program.compileShape(shape)}"></div>`;
    lines.push({ ...measureLines([placeholder], 2), html });
  }
  return {
    width: Math.ceil(Math.max(...lines.map(({ width }) => width))),
    height: lines.reduce((sum, { height }) => sum + height, 0),
    html: lines.map(({ html }) => html).join(""),
  };
}

const drawLabel = ({ html, x, y, width, height }: Edge): string =>
  `<foreignObject x="${Math.round(x - width / 2)}" y="${Math.round(y - height / 2)}" width="${width}" ` +
  `height="${height}"><div class="label">${html}</div></foreignObject>`;

export function drawDiagram(view: View, program: Bytecode, derivations: Derivations): string {
  const { diagram } = view;
  if (!diagram) return "The layers are too many to draw.";
  if (diagram.order === 0) return "There is nothing to draw.";
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ nodesep: 14, edgesep: 14, ranksep: 30, marginx: 4, marginy: 4 });
  diagram.forEachNode((key, box) => graph.setNode(key, measureLines(getBoxLines(box), 12)));
  diagram.forEachEdge((_, arrow, from, to) =>
    graph.setEdge(from, to, { ...createLabel(view, arrow, program, derivations), labelpos: "c" })
  );
  dagre.layout(graph);

  const edges = diagram.mapEdges((_key, _arrow, from, to) => graph.edge(from, to) as Edge);
  const { width = 0, height = 0 } = graph.graph() as Partial<Frame>, minWidth = Math.round(width * MIN_SCALE);
  return [
    `<svg viewBox="0 0 ${formatPoint({ x: width, y: height })}" width="${Math.round(width)}" role="group" ` +
    `${minWidth > SIDEBAR_WIDTH ? 'class="broad" ' : ""}style="min-width:${minWidth}px" ` +
    'aria-label="The layers, with the shapes that pass between them">',
    '<marker id="tip" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="6" markerHeight="6" orient="auto">',
    '<path d="M0 0L8 4L0 8z"/></marker>',
    ...edges.map(({ points }) => `<path class="arrow" d="${drawCurve(points)}" marker-end="url(#tip)"/>`),
    ...edges.map(drawLabel),
    ...diagram.mapNodes((key, box) => drawBox(key, box, graph.node(key) as Frame)),
    "</svg>",
  ].join("\n");
}
