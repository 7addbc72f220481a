/** Einstein summation. */

import {
  type AttributeKind,
  attributeKind,
  type Dim,
  type InferenceContext,
  Shape,
} from "../../../lib/rule/mod.ts";
import { broadcast, broadcastDims } from "./broadcast.ts";

const ELLIPSIS = "...";

/**
 * The labels of each operand and of the result. An ellipsis is one label.
 * @internal
 */
export interface Equation {
  /** The labels on the left of `->`. */
  readonly operands: readonly (readonly string[])[];
  /** Those on the right, or those that the equation implies. */
  readonly result: readonly string[];
}

const TERM = /^[a-z]*(\.\.\.)?[a-z]*$/i;
const splitLabels = (term: string): string[] => term.match(/\.\.\.|./g) ?? [];

function parseEquation(text: string): Equation | undefined {
  const [left, right, ...excess] = text.replace(/\s/g, "").split("->"), terms = left!.split(",");
  if (excess.length > 0 || ![...terms, right ?? ""].every((term) => TERM.test(term))) return undefined;
  const operands = terms.map(splitLabels), all = operands.flat();
  const once = all.filter((label) => label !== ELLIPSIS && all.indexOf(label) === all.lastIndexOf(label));
  return { operands, result: right === undefined ? [ELLIPSIS, ...once.sort()] : splitLabels(right) };
}

/** An equation such as `bij,bjk->bik`. Without an arrow, the result has the labels that occur once, sorted. */
export const equation: AttributeKind<Equation, string> = attributeKind(
  'an equation such as "bij,bjk->bik"',
  (x) => typeof x === "string" ? parseEquation(x) : undefined,
);

/** The dimension of each label, and the axes of the ellipsis. */
interface LabelDims {
  readonly labelled: ReadonlyMap<string, Dim>;
  readonly ellipsis: Shape;
}

function resolveLabels(
  c: InferenceContext,
  shapes: readonly Shape[],
  { operands }: Equation,
  broadcasts: boolean,
): LabelDims {
  if (operands.length !== shapes.length) {
    c.fail(`the equation has ${operands.length} operands, but there are ${shapes.length} inputs`);
  }
  const labelled = new Map<string, Dim>();
  const ellipses = operands.map((labels, operand) => {
    const start = labels.indexOf(ELLIPSIS), own = new Map<string, [size: Dim, axis: number]>();
    const shape = start < 0
      ? c.withRank(shapes[operand]!, labels.length, operand)
      : c.withRankAtLeast(shapes[operand]!, labels.length - 1, operand);
    labels.forEach((label, i) => {
      if (i === start) return;
      const axis = start >= 0 && i > start ? i - labels.length : i, size = c.dim(shape, axis);
      const reason = `the axes of a diagonal (label ${label}) must match`;
      own.set(label, [c.merge(own.get(label)?.[0] ?? size, size, reason, { operand, axis }), axis]);
    });
    for (const [label, [size, axis]] of own) {
      const known = labelled.get(label) ?? size, location = { operand, axis };
      const reason = `axes with the label ${label} must match`;
      labelled.set(
        label,
        broadcasts ? broadcastDims(c, known, size, location) : c.merge(known, size, reason, location),
      );
    }
    return start < 0 ? Shape.SCALAR : c.subshape(shape, start, start + 1 - labels.length || undefined);
  });
  return { labelled, ellipsis: broadcast(c, ...ellipses) };
}

/** The result shape of `equation` on operands of these `shapes`. With `broadcasts`, a labelled axis may also be 1. */
export function einsum(
  c: InferenceContext,
  shapes: readonly Shape[],
  equation: Equation,
  broadcasts: boolean,
): Shape {
  const { labelled, ellipsis } = resolveLabels(c, shapes, equation, broadcasts), { result } = equation;
  if (ellipsis.rank && !result.includes(ELLIPSIS)) c.fail("the result must keep the axes of an ellipsis");
  const getDim = (label: string): Dim => labelled.get(label) ?? c.fail(`no operand has the label ${label}`);
  return c.concatenate(...result.map((label) => label === ELLIPSIS ? ellipsis : [getDim(label)]));
}

/** The multiply-accumulates of contracting the operands from left to right. */
export function computeEinsumCost(
  c: InferenceContext,
  shapes: readonly Shape[],
  equation: Equation,
  broadcasts: boolean,
): Dim | undefined {
  const { labelled, ellipsis } = resolveLabels(c, shapes, equation, broadcasts),
    { operands, result } = equation;
  if (!ellipsis.dims) return undefined;
  let total = c.add(0, 0), liveLabels = operands[0]!;
  for (let i = 1; i < operands.length; i++) {
    const labels = [...new Set([...liveLabels, ...operands[i]!])],
      needed = [result, ...operands.slice(i + 1)].flat();
    total = total.add(c.numElements(labels.flatMap((label) => labelled.get(label) ?? ellipsis.dims!)));
    liveLabels = labels.filter((label) => needed.includes(label));
  }
  return total;
}
