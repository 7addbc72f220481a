/** Maps the axes of a node's output to the axes of its input. */

import { Dim, findAtom, includesDim } from "../../dim/mod.ts";
import { Shape, TensorInfo } from "../../shape/mod.ts";
import type { Step, Value } from "../shared/inlined_graph.ts";
import { inferOutputs } from "../shared/rerun.ts";

/** Whether two sizes differ as little as padding or cropping usually makes them. */
function isNear(a: Dim, b: Dim): boolean {
  if (a.isConstant && b.isConstant) return 2 * Math.abs(a.value! - b.value!) < Math.min(a.value!, b.value!);
  const difference = a.sub(b);
  return !a.isConstant && !b.isConstant && difference.is("<=", 256) === true &&
    difference.is(">=", -256) === true;
}

/** The dimensions of `output` if input `inputIndex` has `dims`; empty if the shape function rejects them. */
function probeOutputDims(
  { node, reads }: Step,
  inputIndex: number,
  dims: Dim[],
  output: Value,
): readonly Dim[] {
  const probe = new TensorInfo(reads[inputIndex]!.info.dtype, new Shape(dims));
  const outputs = inferOutputs(node, reads.map((read) => read?.info).with(inputIndex, probe));
  return outputs[node.outputs.indexOf(output.tensor)]?.shape.dims ?? [];
}

/**
 * For each axis of `output`, the corresponding axis of input `inputIndex`. Axes are matched by dimension. Equal
 * dimensions with different `tags`, such as 56 channels and 56 rows, are resolved by running the shape function.
 */
export function findSourceAxes(
  step: Step,
  inputIndex: number,
  output: Value,
  tags: readonly unknown[],
): (number | undefined)[] {
  const before = step.reads[inputIndex]!.info.shape.dims ?? [], after = output.info.shape.dims!;
  const findAxes = (sizes: readonly Dim[], size: Dim): number[] =>
    sizes.flatMap((other, axis) => other.structurallyEquals(size) ? axis : []);
  const isAmbiguous = before.some((size, axis) =>
    size.isConstant && size.value !== 1 && findAxes(before, size).some((twin) => tags[twin] !== tags[axis])
  );
  const isAlone = inputIndex === 0 && step.reads.slice(1).every((read) => !read || read.isConstant);
  const getName = (axis: number): string => `axis${axis}`;
  const probed = isAmbiguous && isAlone
    ? probeOutputDims(step, 0, before.map((_, i) => Dim.symbol(getName(i))), output)
    : [];
  /** A resize or an adaptive pool ignores or divides the dimension. Padding and cropping do neither. */
  const isPaddedOrCropped = (axis: number): boolean => {
    const name = getName(axis),
      size = probeOutputDims(step, inputIndex, before.with(axis, Dim.symbol(name)), output)[axis];
    return !!size?.symbols.includes(name) &&
      !findAtom(size, (atom) => atom.kind === "floor" && atom.numerator.symbols.includes(name));
  };
  return after.map((size, axis) => {
    const same = findAxes(before, size),
      duplicates = findAxes(after, size),
      isAligned = before.length === after.length;
    // `a + 2` is axis `a`, padded.
    const probedName = probed[axis]?.sub(probed[axis].constantTerm).name;
    const source = probedName ? before.findIndex((_, i) => getName(i) === probedName) : -1;
    if (source >= 0) return source;
    if (isAligned && same.includes(axis)) return axis;
    if (same.length === duplicates.length) return same[duplicates.indexOf(axis)];
    if (!isAligned || !isNear(before[axis]!, size)) return undefined;
    const isMerged = step.reads.some((read, i) =>
      i !== inputIndex && includesDim(read?.info.shape.dims ?? [], size)
    );
    return isMerged || isPaddedOrCropped(axis) ? axis : undefined;
  });
}
