/** Locates the dimensions that a node cannot reconcile. */

import { Dim } from "../../dim/mod.ts";
import type { Node } from "../../graph/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import { type DimLocation, isSameValue, multiplyValues } from "./dim_location.ts";
import { traceSteps } from "./explain.ts";
import { getTracer } from "./tracer.ts";

/** A dimension in one location of the node's inputs, or as the product of the axes or elements of one input. */
export type MismatchSource =
  | { readonly location: DimLocation }
  | {
    readonly factors: readonly DimLocation[];
    readonly isConstant: boolean;
    /** The `factors` that derive from the graph's inputs. */
    readonly traced: readonly DimLocation[];
  };

function traceProduct(inference: Inference, factors: readonly DimLocation[]): MismatchSource {
  const traced = factors.filter((location) => {
    const { steps, isTruncated } = traceSteps(inference, location);
    return isTruncated || steps.some(({ origin }) => origin === "input");
  });
  return { factors, isConstant: getTracer(inference).isConstant(factors[0]!), traced };
}

/** Where the first two of `sizes` are in the inputs of `node`. */
export function locateMismatch(inference: Inference, node: Node, sizes: readonly Dim[]): MismatchSource[] {
  const tracer = getTracer(inference), frame = tracer.getFrame(node);
  const inputs = node.inputs.map((input) => input ? tracer.getLocations(input, frame) : []);
  const [first = [], second = []] = sizes.map((size) =>
    inputs.flat().filter(({ value }) => isSameValue(value, size))
  );

  // Sizes that must match mostly stand on the same axis of two tensors.
  const getIndexFromEnd = (location: DimLocation): number =>
    location.index - (tracer.getInfo(location.tensor, frame).shape.rank ?? 0);
  const scorePair = (a: DimLocation, b: DimLocation): number =>
    a.tensor === b.tensor ? 0 : a.kind === b.kind && getIndexFromEnd(a) === getIndexFromEnd(b) ? 2 : 1;
  const pairs = first.flatMap((a) => second.map((b) => [a, b] as const));
  if (pairs.length > 0) {
    return pairs.reduce((best, pair) => scorePair(...pair) > scorePair(...best) ? pair : best)
      .map((location) => ({ location }));
  }

  // Otherwise they are likely to be counts of elements.
  const groups = inputs.flatMap((locations) =>
    ["axis", "element"].map((kind) => locations.filter((s) => s.kind === kind))
  )
    .filter((locations) => locations.length > 1 && locations.every(({ value }) => value instanceof Dim));
  return sizes.slice(0, 2).flatMap((size, i) => {
    const factors = groups.find((locations) => multiplyValues(locations).structurallyEquals(size)),
      [location] = i === 0 ? first : second;
    return factors ? traceProduct(inference, factors) : location ? { location } : [];
  });
}
