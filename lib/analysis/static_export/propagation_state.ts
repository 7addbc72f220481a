/** The state that the rewrite rules share while dynamic axes are propagated through a static export. */

import { type Bindings, Dim } from "../../dim/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import { Shape, TensorInfo } from "../../shape/mod.ts";
import { toNodeReference } from "../shared/node_reference.ts";
import { AxisClasses } from "./axis_classes.ts";
import type { ConstantEdit, HardcodedConstant, Obstacle } from "./findings.ts";
import { formatElement, GraphEditor, type ShapeElement } from "./graph_editor.ts";
import {
  computeDim,
  createStaticFactor,
  isDynamic,
  isSameLayout,
  type Layout,
  normalizeLayout,
} from "./layout.ts";
import type { Step, StepGraph, Value } from "./steps.ts";

/** The constant of a finding: the elements or the shape of a tensor, or an attribute of the node. */
export type Subject = { elements: Value } | { shape: Value } | { attribute: string };

export interface PropagationSettings {
  /** The value of every input symbol at which the graph was bound. */
  readonly sizes: Bindings;
  /** The symbols that replace static dimensions. */
  readonly symbols: readonly string[];
  /** The one of them along which samples must stay independent. */
  readonly batchSymbol: string | undefined;
}

const MAX_REPORTED_ELEMENTS = 8;

export class PropagationState {
  readonly findings: (ConstantEdit | Obstacle)[] = [];
  /** False if the axes were lost at a node, so that constants downstream of it may be missing. */
  isComplete = true;
  readonly settings: PropagationSettings;
  readonly batch: Dim | undefined;
  readonly classes: AxisClasses;
  readonly editor: GraphEditor;
  /** For each tensor, the sizes of the dynamic axes that were summed over at most two nodes upstream. */
  readonly reductions = new Map<Value, { readonly layout: Layout; readonly distance: number }>();
  readonly #infos = new Map<Value, TensorInfo>();
  readonly #layouts = new Map<Value, readonly Layout[]>();
  /** The layout of each product so far; undefined if it occurred with its factors in two orders. */
  readonly #products = new Map<string, Layout | undefined>();

  constructor(inference: Inference, graph: StepGraph, settings: PropagationSettings) {
    const { batchSymbol } = this.settings = settings, { inputs } = inference.graph;
    this.batch = batchSymbol === undefined ? undefined : Dim.symbol(batchSymbol);
    const batched = new Set(
      inputs.filter((input) => inference.of(input).dims?.some((dim) => this.hasBatch(dim))),
    );
    this.classes = new AxisClasses(graph, ({ dataSources }) => !dataSources.isDisjointFrom(batched));
    const usedNames = inference.frames.flatMap(({ graph }) => [...graph.tensors, ...graph.nodes]);
    this.editor = new GraphEditor(inference.graph, usedNames.map(({ name }) => name));
  }

  hasBatch(dim: Dim): boolean {
    return this.batch !== undefined && dim.symbols.includes(this.batch.name!);
  }

  containsBatch(layout: Layout): boolean {
    return layout.some(({ dim }) => this.hasBatch(dim));
  }

  /** What `value` is in the rewritten model. */
  getInfo(value: Value): TensorInfo {
    return this.#infos.get(value) ?? value.info;
  }

  /** Whether the shape or the elements of `value` depend on an input symbol. */
  isSymbolic(value: Value | undefined): boolean {
    return value !== undefined && (this.#infos.get(value)?.hasSymbols ?? false);
  }

  getLayouts(value: Value): readonly Layout[] {
    return this.#layouts.get(value) ??
      value.sizes.map((size) => size === 1 ? [] : [createStaticFactor(size || 0)]);
  }

  /** The layout of a dimension that an op computed: that of an earlier product with its formula, or one factor. */
  createLayout(dim: Dim, size: number): Layout {
    return (dim.isConstant ? undefined : this.#products.get(`${dim}`)) ?? normalizeLayout([{ size, dim }]);
  }

  setValue(value: Value, layouts: readonly Layout[], info?: TensorInfo): void {
    const dims = layouts.map(computeDim);
    this.#infos.set(value, info ?? new TensorInfo(value.info.dtype, new Shape(dims)));
    this.#layouts.set(value, layouts);
    layouts.forEach((layout, axis) => {
      if (!isDynamic(layout)) return;
      this.classes.get(value, axis).layout ??= layout;
      const key = `${dims[axis]}`, previous = this.#products.has(key) ? this.#products.get(key) : layout;
      this.#products.set(key, previous && isSameLayout(previous, layout) ? previous : undefined);
    });
  }

  /** Lets later edits read the dimensions of `values` at run time. */
  registerDims(values: readonly Value[]): void {
    for (const value of values) {
      if (this.isSymbolic(value) && !value.producer?.isNested) {
        this.editor.registerDims(value.name, this.getInfo(value).shape.dims!);
      }
    }
  }

  reportEdit(
    step: Step,
    subject: Subject,
    symbols: readonly string[],
    replacement: readonly ShapeElement[],
    { isSilent = false, insertsTranspose = false } = {},
  ): void {
    const constant = this.#describeConstant(step, subject, symbols, isSilent);
    this.findings.push({ ...constant, replacement: replacement.map(formatElement), insertsTranspose });
    if (step.isNested || !this.editor.isComplete) {
      this.reportObstacle(step, subject, symbols, "unsupported-op");
    }
    this.editor.isComplete = true;
  }

  /** Does nothing if `symbols` has only symbols that the file declares dynamic itself. */
  reportObstacle(
    step: Step,
    subject: Subject,
    symbols: readonly string[],
    cause: Obstacle["cause"],
    isSilent = cause === "ambiguous-size" || cause === "suspected-size",
  ): void {
    const constant = this.#describeConstant(step, subject, symbols, isSilent);
    if (constant.symbols.length > 0) this.findings.push({ ...constant, cause });
  }

  reportBatchMixing(step: Step, subject: Subject): void {
    this.reportObstacle(step, subject, [this.settings.batchSymbol!], "batch-mixing");
  }

  #describeConstant(
    step: Step,
    subject: Subject,
    symbols: readonly string[],
    isSilent: boolean,
  ): HardcodedConstant {
    const common = {
      node: toNodeReference(step.node),
      symbols: this.settings.symbols.filter((symbol) => symbols.includes(symbol)),
      isSilent,
    };
    if ("attribute" in subject) {
      const values = [step.node.attrs[subject.attribute] ?? []].flat().map(String);
      return { ...common, tensor: subject.attribute, kind: "elements", values };
    }
    const { name: tensor, info } = "shape" in subject ? subject.shape : subject.elements;
    const elements = "elements" in subject ? info.values : undefined;
    if (!elements || elements.length > MAX_REPORTED_ELEMENTS) {
      return { ...common, tensor, kind: "shape", values: info.shape.dims?.map(String) ?? [] };
    }
    const values = elements.map((x) => typeof x === "number" || x instanceof Dim ? `${x}` : "?");
    return { ...common, tensor, kind: "elements", values };
  }
}
