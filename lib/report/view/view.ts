/** The format-independent view model of an inference. */

import { simplifiedSizes } from "../../analysis/sizes/simplified.ts";
import { analyzeSizes, type SizeAnalysis } from "../../analysis/sizes/valid_sizes.ts";
import type { Dim } from "../../dim/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import { findLayers } from "../modules/layers.ts";
import { getModuleTree } from "../modules/module_tree.ts";
import { buildOutline, expandOutline } from "../modules/outline.ts";
import { expandPortPattern, type Renaming, resolveRenaming, toStringList } from "../shared/names.ts";
import { Notation } from "../shared/notation.ts";
import type { RenderOptions } from "../shared/options.ts";
import {
  buildDiagram,
  collectArrowRows,
  createLayerBoxes,
  createStepBoxes,
  type Diagram,
} from "./diagram.ts";
import {
  type EqualSymbols,
  extendExample,
  findEqualSymbols,
  hasPlainConstraints,
  NO_EQUAL_SYMBOLS,
} from "./equal_symbols.ts";
import { createLayerRows, createOutlineEditor, type LayerRow, listLayerNames } from "./layer_rows.ts";
import { type Row, Rows, type TensorRow } from "./rows.ts";

/** The page holds further levels of the module tree up to this many rows. */
const MAX_EXPANDED_ROWS = 500;

export interface View {
  readonly options: RenderOptions;
  readonly inference: Inference;
  /** The inference at the example's sizes. */
  readonly bound: Inference | undefined;
  readonly renaming: Renaming;
  readonly valid: SizeAnalysis;
  /** Empty for the terminal and the page, which show every symbol. */
  readonly equalSymbols: EqualSymbols;
  /** The inputs and the outputs. Each of the lists is empty unless the format and the options call for it. */
  readonly ports: readonly Row[];
  /** The inputs, as the first rows of the layer table. */
  readonly inputs: readonly Row[];
  /** The module tree, in preorder. */
  readonly layers: readonly LayerRow[];
  /** For the page: `layers`, and the rows under them that a reader can expand. */
  readonly expandedLayers: readonly LayerRow[];
  readonly tensors: readonly TensorRow[];
  /** Undefined if the format draws none, or if the layers are too many. */
  readonly diagram: Diagram | undefined;
  readonly notation: Notation;
  /** For the rows' examples, which hold formulas unless every symbol is bound. */
  readonly exampleNotation: Notation;
}

export const collectRowDims = (rows: readonly Row[]): Dim[] => rows.flatMap(({ shape }) => shape.dims ?? []);

/** The formula that `name` abbreviates in the view for `options`, or else in a default view. */
export function findAbbreviation(
  inference: Inference,
  name: string,
  options: RenderOptions = {},
): Dim | undefined {
  if (!/^\p{L}.*\d$/u.test(name)) return undefined;
  const views: RenderOptions[] = [
    { format: "markdown", ...options, rename: {}, example: {} },
    { format: "markdown" },
    {},
    { all: true },
  ];
  for (const each of views) {
    const { abbreviations } = buildView(inference, each).notation,
      definition = abbreviations.find((x) => x.name === name);
    if (definition) {
      return abbreviations.reduceRight((dim, x) => dim.substitute({ [x.name]: x.dim }), definition.dim);
    }
  }
}

export function buildView(inference: Inference, options: RenderOptions): View {
  const { format = "text", example = {}, depth, omit = [], rules } = options;
  const filter = toStringList("render", "filter", options.filter),
    drop = toStringList("render", "drop", options.drop);
  const isListing = !!options.all || filter.length > 0, isSummary = !isListing || format === "html";
  const isDrawn = format === "html" || format === "mermaid";
  const hasLayers = isSummary &&
    (format !== "text" || depth !== undefined || !!options.columns || drop.length > 0);
  const renaming = resolveRenaming("render", inference, options.rename, {
    isLayer: (name) => findLayers(inference, name).length + expandPortPattern(inference, name).length > 0,
    isAbbreviation: (name) => !!findAbbreviation(inference, name, options),
    listNames: () => listLayerNames(inference),
  });
  const simplified = simplifiedSizes(inference), valid = analyzeSizes(inference);
  const equalSymbols = format !== "text" && format !== "html" && hasPlainConstraints(valid)
    ? findEqualSymbols(inference, valid, renaming.symbols, example)
    : NO_EQUAL_SYMBOLS;
  const { replacements } = equalSymbols;
  const bound = Object.keys(example).length > 0
    ? inference.bind(extendExample(inference, example, equalSymbols))
    : undefined;
  const rows = new Rows(inference, renaming, bound, replacements),
    allPorts = isSummary ? rows.createPortRows() : [];
  const findFormula = (name: string): Dim | undefined => findAbbreviation(inference, name, { depth });
  const tensors = isListing || format === "html" ? rows.createTensorRows(filter, findFormula) : [];

  const editOutline = createOutlineEditor(inference, drop, renaming.layers);
  const items = hasLayers ? buildOutline(inference, depth) : [], outline = editOutline(items);
  const layers = omit.includes("layers") ? [] : createLayerRows(rows, outline);
  const ports = omit.includes("io") ? [] : allPorts;
  const inputs = layers.length > 0 ? allPorts.filter(({ kind }) => kind === "input") : [];
  const tree = isDrawn ? getModuleTree(inference) : undefined;
  const diagram = tree && buildDiagram(
    tree.roles.flow,
    hasLayers
      ? createLayerBoxes(outline, "", tree.separator, renaming.symbols)
      : createStepBoxes(tree.roles.flow, tensors, renaming),
    rows,
  );

  const shown = format === "mermaid"
    ? collectArrowRows(diagram)
    : isSummary
    ? [...ports, ...layers]
    : tensors;
  const style = { rename: renaming.symbols, replacements, rules };
  const taken = [inference, bound].flatMap((each) => each?.symbols ?? []).map(({ name }) => name);
  return {
    options,
    inference,
    bound,
    renaming,
    valid,
    equalSymbols,
    ports,
    inputs,
    layers,
    expandedLayers: format === "html" && layers.length > 0
      ? createLayerRows(rows, editOutline(expandOutline(items, MAX_EXPANDED_ROWS)))
      : [],
    tensors,
    diagram,
    notation: new Notation({ ...style, simplified, abbreviate: collectRowDims(shown), taken }),
    exampleNotation: new Notation({
      ...style,
      simplified: bound?.symbols.length ? simplifiedSizes(bound) : undefined,
    }),
  };
}
