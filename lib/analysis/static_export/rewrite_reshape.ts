/** Follows dynamic axes through a Reshape by their offsets in the flat tensor, and rewrites its target. */

import { Dim } from "../../dim/mod.ts";
import type { ShapeElement } from "./graph_editor.ts";
import {
  computeDim,
  computeOuterSize,
  computeSize,
  createStaticFactor,
  cutFactor,
  type Factor,
  isDynamic,
  isDynamicFactor,
  type Layout,
  listSymbols,
  normalizeLayout,
} from "./layout.ts";
import type { PropagationState, Subject } from "./propagation_state.ts";
import { multiplySizes, readAxis, type Step } from "./steps.ts";

/** The number of reshapes through which a weight is searched that fixes part of a split axis. */
const MAX_PIN_DEPTH = 3;

/** Where a batch of 1 is in the output: on `axis`, after factors whose product is `outerSize`. */
interface BatchPosition {
  readonly axis: number;
  readonly outerSize: number;
}

const isSameDim = (a: Layout | undefined, b: Layout): boolean =>
  a !== undefined && computeDim(a).structurallyEquals(computeDim(b));

/** A target that reshapes `from` to `to`, with 0 and -1 where those are exact. */
function createTarget(from: readonly Layout[], to: readonly Layout[], splitsAxis: boolean): ShapeElement[] {
  const target = to.map((layout, axis) =>
    !isDynamic(layout) ? computeSize(layout) : isSameDim(from[axis], layout) ? 0 : layout
  );
  const computed = target.filter((element) => typeof element !== "number");
  // Beside other factors, -1 would accept a split axis that its divisor does not divide.
  if (computed.length === 0 || splitsAxis && computed.flat().filter(isDynamicFactor).length > 1) {
    return target;
  }
  const longest = computed.reduce((a, b) => b.length > a.length ? b : a);
  return target.with(target.indexOf(longest), -1);
}

class ReshapeRewriter {
  readonly #state: PropagationState;
  readonly #step: Step;
  readonly #from: readonly Layout[];
  readonly #sizes: readonly number[];
  /** For each output axis, the product of the axes before it; then the product of all. */
  readonly #boundaries: readonly number[];
  /** The elements of the node's own target, in terms of the input symbols. */
  readonly #target: readonly (Dim | undefined)[];
  readonly #subject: Subject;
  #splitsAxis = false;
  /** The symbols whose output axis the file does not determine. */
  readonly #ambiguous: string[] = [];

  constructor(state: PropagationState, step: Step) {
    this.#state = state;
    this.#step = step;
    const from = this.#from = state.getLayouts(step.inputs[0]!), operand = step.inputs[1];
    const sizes = this.#sizes = step.outputs[0]!.sizes;
    this.#boundaries = [...sizes, 1].map((_, axis) => multiplySizes(sizes.slice(0, axis)));
    this.#subject = operand ? { elements: operand } : { attribute: "axis" };
    if (!operand) {
      const axis = readAxis(step, 1);
      this.#target = [computeDim(from.slice(0, axis).flat()), computeDim(from.slice(axis).flat())];
    } else if (step.onnxOp.startsWith("Gather")) this.#target = sizes.map((size) => Dim.of(size));
    else {
      this.#target = sizes.map((_, axis) => {
        const element = state.getInfo(operand).values?.[axis];
        if (!(element instanceof Dim)) return undefined;
        return element.value === 0 && from[axis] ? computeDim(from[axis]) : element;
      });
    }
  }

  rewrite(): void {
    const state = this.#state, flat = this.#from.flat();
    const batch = flat.find(({ size, dim }) => size === 1 && dim.name !== undefined && state.hasBatch(dim));
    const inputOffset = batch && computeOuterSize(flat, batch.dim)!;
    const position = batch && this.#chooseBatchPosition(inputOffset!);
    const outputOffset = position && this.#boundaries[position.axis]! * position.outerSize;
    const cuts = outputOffset ? [...this.#boundaries, outputOffset] : this.#boundaries;
    const parts = this.#cutFactors(normalizeLayout(flat.filter((factor) => factor !== batch)), cuts);
    const grouped = this.#groupParts(parts, position?.axis);
    if (position) {
      const factors = grouped[position.axis]!;
      factors.splice(countLeadingFactors(factors, position.outerSize), 0, batch);
    }
    const to = grouped.map(normalizeLayout);
    state.setValue(this.#step.outputs[0]!, to);
    this.#checkSingleWindows(to);
    this.#rewriteTarget(to, parts, batch, inputOffset, outputOffset);
    state.reportObstacle(this.#step, this.#subject, this.#ambiguous, "ambiguous-reshape");
  }

  /** Replaces the node's target, unless it gives `to` already. The offsets are those of a `batch` of size 1. */
  #rewriteTarget(
    to: readonly Layout[],
    parts: Layout,
    batch?: Factor,
    inputOffset?: number,
    outputOffset?: number,
  ): void {
    const state = this.#state;
    const insertsTranspose = inputOffset !== outputOffset && this.#ambiguous.length === 0;
    const symbols = to.flatMap((layout, axis) => {
      const element = this.#target[axis];
      if (element?.value === -1 || element?.structurallyEquals(computeDim(layout))) return [];
      return [...listSymbols(layout), ...element?.symbols ?? []];
    });
    if (insertsTranspose) symbols.push(batch!.dim.name!);
    const rewritten = state.settings.symbols.filter((name) =>
      symbols.includes(name) && !this.#ambiguous.includes(name)
    );
    if (rewritten.length === 0) return;
    const { node } = this.#step, { editor } = state;
    const [data, from] = insertsTranspose
      ? this.#moveBatch(parts, batch!, inputOffset!, outputOffset!)
      : [editor.getInput(node, 0), this.#from];
    const target = createTarget(from, to, this.#splitsAxis);
    editor.replaceNode(node, "Reshape", [data, editor.addShape(target)]);
    const isSilent = this.#step.onnxOp.startsWith("Gather") || this.#target.some((dim) => dim?.value === -1);
    state.reportEdit(this.#step, this.#subject, rewritten, target, { isSilent, insertsTranspose });
  }

  #markAmbiguous(layout: Layout): void {
    const { symbols } = this.#state.settings, own = listSymbols(layout);
    // If an axis that was dynamic already cannot be followed, neither can the others of this tensor.
    const affected = own.some((symbol) => symbols.includes(symbol)) ? own : listSymbols(this.#from.flat());
    this.#ambiguous.push(...affected);
  }

  /**
   * A factor of size 1 has no offset of its own, and simplifiers fold the transposes that move it. Every position at
   * which no op downstream mixes samples computes the same, so this prefers one that needs no Transpose.
   */
  #chooseBatchPosition(inputOffset: number): BatchPosition | undefined {
    const state = this.#state, sizes = this.#sizes, axes = [...sizes.keys()];
    const classes = axes.map((axis) => state.classes.get(this.#step.outputs[0]!, axis));
    for (const [axis, { layout }] of classes.entries()) {
      const outerSize = layout && computeOuterSize(layout, state.batch);
      if (outerSize) return { axis, outerSize };
    }
    const unmoved = axes.map((axis) => ({ axis, outerSize: inputOffset / this.#boundaries[axis]! }))
      .filter(({ axis, outerSize }) => Number.isInteger(outerSize) && sizes[axis]! % outerSize === 0);
    const leading = axes.map((axis) => ({ axis, outerSize: 1 }));
    const isUnit = ({ axis }: BatchPosition): boolean => sizes[axis] === 1;
    const isTargetBatch = ({ axis }: BatchPosition): boolean =>
      state.hasBatch(this.#target[axis] ?? Dim.of(1));
    const isPermutation = `${sizes.toSorted()}` === `${this.#step.inputs[0]!.sizes.toSorted()}`;
    const candidates = [
      ...leading.filter(({ axis }) => axis === 0 && sizes[0] === 1 && classes[0]!.isOutput),
      ...unmoved.filter(isTargetBatch),
      ...unmoved.filter(isUnit),
      ...isPermutation ? leading.filter(isUnit) : [],
      ...unmoved.toSorted((a, b) => a.outerSize - b.outerSize),
      ...leading.filter(isUnit),
      ...leading,
    ];
    const position = candidates.find(({ axis }) => !classes[axis]!.isMixed) ?? candidates[0];
    const isHidden = position && !classes[position.axis]!.isOutput;
    if (isHidden || position && isTargetBatch(position)) return position;
    // In an output the position is visible, so it must be the only plausible one.
    const alternatives = leading.filter((other) =>
      isUnit(other) && !classes[other.axis]!.isMixed && other.axis !== position?.axis &&
      other.axis < sizes.length - 1
    );
    const isBatchFirst = computeOuterSize(this.#from[0]!, state.batch) === 1;
    const isAmbiguous = position &&
      (isUnit(position)
        ? alternatives.length > 0 && !(isBatchFirst && position.axis === 0)
        : alternatives.length > 0 || position.axis > 0 || position.outerSize > 1 || inputOffset > 1);
    if (!position || isAmbiguous) this.#markAmbiguous([{ size: 1, dim: state.batch! }]);
    return position;
  }

  /** The output axis that holds a factor of size above 1, after factors whose product is `offset`. */
  #findAxis(offset: number): number {
    return this.#boundaries.findLastIndex((boundary) => boundary <= offset);
  }

  /** `factors`, cut so that none spans one of the `cuts`. */
  #cutFactors(factors: Layout, cuts: readonly number[]): Factor[] {
    const parts: Factor[] = [];
    let offset = 1;
    for (const factor of factors) {
      const sizes = cutFactor(factor.size, offset, cuts);
      if (!sizes) {
        this.#markAmbiguous(factors);
        return this.#sizes.filter((size) => size !== 1).map(createStaticFactor);
      }
      const isSplit = sizes.length > 1 && isDynamicFactor(factor);
      const dynamicIndex = isSplit ? this.#chooseDynamicPart(factor, sizes, offset) : -1;
      const createPart = (size: number, index: number): Factor =>
        index === dynamicIndex
          ? { size, dim: factor.dim.floorDiv(factor.size / size), dividend: factor }
          : createStaticFactor(size);
      parts.push(...sizes.length === 1 ? [factor] : sizes.map(createPart));
      offset *= factor.size;
    }
    return parts;
  }

  /** The part of a split that stays dynamic: the only one that the target computes, or that no weight fixes. */
  #chooseDynamicPart(factor: Factor, sizes: readonly number[], offset: number): number {
    this.#splitsAxis = true;
    const parts = sizes.map((size, index) => {
      const start = offset * multiplySizes(sizes.slice(0, index)), axis = this.#findAxis(start);
      return { index, axis, size, stride: this.#boundaries[axis + 1]! / (start * size) };
    });
    if (this.#state.hasBatch(factor.dim)) {
      this.#markAmbiguous([factor]);
      return 0;
    }
    let free = parts.filter(({ axis }) =>
      this.#target[axis]?.symbols.some((s) => factor.dim.symbols.includes(s))
    );
    for (let depth = 0; free.length !== 1 && depth <= MAX_PIN_DEPTH; depth++) {
      free = parts.filter((part) => !this.#state.classes.isPinned(this.#step.outputs[0]!, part, depth, true));
    }
    if (free.length !== 1) this.#markAmbiguous([factor]);
    return free[0]?.index ?? 0;
  }

  #groupParts(parts: Layout, batchAxis: number | undefined): Factor[][] {
    const grouped = this.#sizes.map((): Factor[] => []);
    const hasSpareAxis = this.#sizes.some((size, axis) => size === 1 && axis !== batchAxis);
    let offset = 1;
    for (const part of parts) {
      // Only a computed target, or a -1 with no other candidate, tells the axis of a dynamic factor of size 1.
      const axis = part.size > 1
        ? this.#findAxis(offset)
        : this.#target.findIndex((dim, index) =>
          this.#boundaries[index]! <= offset && offset <= this.#boundaries[index + 1]! &&
          (dim?.symbols.some((symbol) => part.dim.symbols.includes(symbol)) ||
            dim?.value === -1 && !hasSpareAxis)
        );
      if (grouped[axis]) grouped[axis].push(part);
      else this.#markAmbiguous([part]);
      offset *= part.size;
    }
    return grouped;
  }

  /** `[1, H, 1, W]` may be a partition of an image that was exported at the size of one window. */
  #checkSingleWindows(to: readonly Layout[]): void {
    const suspects = to.filter((layout, axis) =>
      to[axis - 1]?.length === 0 && this.#target[axis]?.isConstant && isDynamic(layout) &&
      !this.#state.containsBatch(layout)
    );
    if (suspects.length > 1 && to.length > 4) this.#markAmbiguous(suspects.flat());
  }

  /** Adds the nodes that move `batch` between two flat offsets. Returns the result's name and layouts. */
  #moveBatch(parts: Layout, batch: Factor, inputOffset: number, outputOffset: number): [string, Layout[]] {
    const { editor } = this.#state, isForward = inputOffset < outputOffset;
    const [low, high] = isForward ? [inputOffset, outputOffset] : [outputOffset, inputOffset];
    const from = this.#from,
      offsets = [...from, []].map((_, axis) => computeSize(from.slice(0, axis).flat()));
    const batchAxis = from.findIndex((layout) => layout.length === 1 && layout[0] === batch);
    let data = editor.getInput(this.#step.node, 0), axes = from, source = batchAxis;
    let destination = offsets.indexOf(outputOffset) - +isForward;
    if (batchAxis < 0 || !offsets.includes(outputOffset)) {
      const pieces = this.#cutFactors(parts, [inputOffset]);
      const first = countLeadingFactors(pieces, low), second = countLeadingFactors(pieces, high);
      [source, destination] = isForward ? [1, 2] : [2, 1];
      const groups = [pieces.slice(0, first), pieces.slice(first, second), pieces.slice(second)];
      axes = groups.toSpliced(source, 0, [batch]);
      data = editor.addNode("Reshape", [data, editor.addShape(createTarget(from, axes, this.#splitsAxis))]);
    }
    const perm = [...axes.keys()].toSpliced(source, 1).toSpliced(destination, 0, source);
    return [editor.addNode("Transpose", [data], { perm }), perm.map((axis) => axes[axis]!)];
  }
}

/** The number of leading `factors` whose product is `size`. */
function countLeadingFactors(factors: Layout, size: number): number {
  let count = 0;
  while (count < factors.length && computeSize(factors.slice(0, count)) < size) count++;
  return count;
}

/** Sets the layouts of the output of `step`, a reshape of a tensor with dynamic axes, and rewrites its target. */
export const rewriteReshape = (state: PropagationState, step: Step): void =>
  new ReshapeRewriter(state, step).rewrite();
