/** The derivations of the page's dimensions: the steps of `explain`, each stored once. */

import { simplifiedSizes } from "../../analysis/mod.ts";
import type { DimLocation } from "../../analysis/provenance/dim_location.ts";
import { createStep, type Step, traceOrigins } from "../../analysis/provenance/explain.ts";
import { getTracer } from "../../analysis/provenance/tracer.ts";
import { Dim } from "../../dim/mod.ts";
import { getModulePath } from "../../graph/mod.ts";
import { renameInFormula } from "../messages/constraint_text.ts";
import { formatOrigin, INCOMPLETE_TRACE } from "../messages/explanation.ts";
import { escapeControlCharacters } from "../shared/blocks.ts";
import { Notation } from "../shared/notation.ts";
import type { Row } from "../view/rows.ts";
import type { View } from "../view/view.ts";
import { toPlainText } from "../writers/text.ts";
import type { Bytecode } from "./bytecode.ts";
import { escapeHtml, renderInline } from "./markup.ts";

/** No further tensor is traced past either limit. The first bounds the time, and the second the page's size. */
const MAX_TENSORS = 2500, MAX_STEPS = 2000;

/** The index of its formula, its origin as text, and the indices of the steps that it is computed from. */
type StoredStep = readonly [number, string, readonly number[]];

export interface DerivationData {
  readonly steps: readonly StoredStep[];
  /** The HTML of each formula, and the instruction that evaluates it; null for a number or a float. */
  readonly formulas: readonly (readonly [string, number | null])[];
  /** A note for every derivation, if the tracer reached a limit. */
  readonly note: string;
}

export class Derivations {
  readonly #view: View;
  readonly #program: Bytecode;
  /** Without abbreviations, which would hide the formula that is being derived. */
  readonly #notation: Notation;
  readonly #steps: StoredStep[] = [];
  readonly #formulas: [string, number | null][] = [];
  readonly #stepIndices = new Map<DimLocation, number>();
  readonly #formulaIndices = new Map<string, number>();
  #tensorCount = 0;
  #isTruncated = false;

  constructor(view: View, program: Bytecode) {
    const { inference, renaming: { symbols: rename }, options: { rules } } = view;
    [this.#view, this.#program] = [view, program];
    this.#notation = new Notation({ simplified: simplifiedSizes(inference), rename, rules });
  }

  /** For each axis of `row`, the index of the last step of its derivation. Empty past the limits. */
  traceRow({ location: { tensor, frame }, shape }: Row): number[] {
    if (this.#tensorCount++ >= MAX_TENSORS || this.#steps.length >= MAX_STEPS) return [];
    const tracer = getTracer(this.#view.inference);
    return tracer.getLocations(tensor, frame).slice(0, shape.dims?.length ?? 0)
      .map((location) => this.#traceOrigin(tracer.getOrigin(location)));
  }

  /** The HTML attributes by which the page finds the derivations of the shape in an element. */
  renderAttributes(row: Row): string {
    return ` data-name="${escapeHtml(row.name)}" data-trace="[${this.traceRow(row)}]"`;
  }

  serialize(): DerivationData {
    const isComplete = !this.#isTruncated && getTracer(this.#view.inference).isComplete;
    return { steps: this.#steps, formulas: this.#formulas, note: isComplete ? "" : INCOMPLETE_TRACE };
  }

  #traceOrigin(origin: DimLocation): number {
    if (this.#stepIndices.has(origin)) return this.#stepIndices.get(origin)!;
    const { inference } = this.#view,
      { operands, isTruncated } = traceOrigins(getTracer(inference), origin);
    this.#isTruncated ||= isTruncated;
    for (const [location, from] of operands) {
      if (this.#stepIndices.has(location)) continue;
      const step = createStep(inference, location, from.map((operand) => this.#stepIndices.get(operand)!));
      this.#stepIndices.set(location, this.#steps.length);
      this.#steps.push([
        this.#addFormula(step.size, location),
        escapeControlCharacters(this.#describeStep(step, location)),
        step.from,
      ]);
    }
    return this.#stepIndices.get(origin)!;
  }

  /** Its origin, after its module if the node's name does not show that. */
  #describeStep(step: Step, { tensor, frame }: DimLocation): string {
    const { inference, renaming } = this.#view;
    const reason = step.reason && toPlainText(this.#notation.formatReason(step.reason, inference.symbols));
    const origin = formatOrigin({ ...step, tensor: renaming.renameTensor(step.tensor), reason });
    const node = step.origin === "node" ? frame.graph.getProducer(tensor) : undefined;
    const { path = [], separator = "" } = node ? getModulePath(node) : {},
      names = path.map(({ name }) => name);
    return names.every((name) => node!.name.includes(name)) ? origin : `${names.join(separator)}: ${origin}`;
  }

  #addFormula(text: string, { value }: DimLocation): number {
    return this.#formulaIndices.getOrInsertComputed(text, () => {
      const isDim = value instanceof Dim;
      const cell = isDim
        ? this.#notation.formatDim(value)
        : renameInFormula(text, this.#view.renaming.renameSymbol);
      const instruction = isDim && !value.isConstant ? this.#program.compileDim(value) : null;
      return this.#formulas.push([renderInline(cell), instruction]) - 1;
    });
  }
}
