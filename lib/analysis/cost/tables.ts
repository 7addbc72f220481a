/**
 * Finds the float constants that are not learned. An exporter stores them like weights, so they are recognized by their
 * use: the frequencies and the tables of a positional encoding, masks, and the scales of a resize.
 */

import { isFloat } from "../../shape/mod.ts";
import { flattenSteps, type Step, type Value } from "../shared/inlined_graph.ts";
import { getArithmeticKind } from "../shared/rerun.ts";

/** The maximum number of tensors in the computation of one table. */
const MAX_TABLE_TENSORS = 32;

/** Whether at most one axis of `value` is longer than 1. */
const isVector = ({ info }: Value): boolean =>
  !!info.shape.dims && info.shape.dims.filter(({ value }) => value !== 1).length <= 1;

/**
 * The float constants that `table` is computed from, if otherwise it depends only on positions: integers, or an input
 * with one number for each sample, such as a time step. Undefined if it depends on an activation.
 */
function findTableConstants(table: Value): Value[] | undefined {
  const reached = new Set([table]), constants: Value[] = [];
  for (const value of reached) {
    const { info: { dtype, shape }, producer } = value;
    if (dtype && !isFloat(dtype)) continue;
    if (value.isConstant) constants.push(value);
    else if (!producer) {
      if ((shape.rank ?? Infinity) > 1) return undefined;
    } else {
      const { node: { op }, reads, subgraphs } = producer;
      const isLayer = op.parameters || op.cost && reads.some((read) => read?.isConstant && !isVector(read));
      if (isLayer || subgraphs.length > 0 || reached.size > MAX_TABLE_TENSORS) return undefined;
      for (const read of reads) if (read) reached.add(read);
    }
  }
  return constants;
}

/** The constants of the cosines and the sines, if `step` completes the rotation `x*cosines + y*sines`. */
function findRotationConstants({ node, reads }: Step): Value[] {
  const isProduct = (read: Value | undefined): boolean =>
    !!read?.producer && !read.isConstant && getArithmeticKind(read.producer.node) === "product";
  if (reads.length !== 2 || !reads.every(isProduct)) return [];
  const kind = getArithmeticKind(node);
  if (kind !== "sum" && kind !== "difference") return [];
  const [first, second] = reads.map((read) => {
    const [table, other] = read!.producer!.reads.filter((factor) => findTableConstants(factor!));
    // A constant vector is a learned scale for each channel.
    return other || table?.isConstant && isVector(table) ? undefined : table;
  });
  const isRotation = first && second && first !== second &&
    first.info.shape.structurallyEquals(second.info.shape);
  return isRotation ? [first, second].flatMap((table) => findTableConstants(table)!) : [];
}

function findUnlearnedInputs(step: Step): readonly (Value | undefined)[] {
  const { node: { op }, reads, writes } = step, [data] = reads;
  // The sizes and scales of a resize are vectors, unlike a learned filter or grid.
  if (op.window && !op.cost) return reads.slice(1).filter((read) => read && isVector(read));
  if (data && op.isPeriodic) {
    // Angles that are looked up in a matrix are learned.
    const frequencies = findTableConstants(data);
    return frequencies?.every(isVector) ? frequencies : [];
  }
  const isMask = data && op.dequantizationStep === "convert" && writes[0]?.info.dtype === "bool";
  return isMask ? findTableConstants(data) ?? [] : findRotationConstants(step);
}

/** The inputs of `steps`, and of the steps upstream of them, that hold no parameters. */
export const findUnlearnedConstants = (steps: readonly Step[]): Set<Value | undefined> =>
  new Set(flattenSteps(steps).flatMap(findUnlearnedInputs));
