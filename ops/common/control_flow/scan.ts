/** Loops over the slices of tensors, as ONNX's Scan, ATen's scan and OpenVINO's TensorIterator are. */

import { type Dim, type InferenceContext, Shape, type Subgraph, TensorInfo } from "../../../lib/rule/mod.ts";
import { computeStackShape } from "../shape/concat.ts";
import { createDetails } from "../containers/lattice_join.ts";
import { runLoop } from "./loop.ts";

interface Scan {
  /** Takes the state, then a slice of each of `scanned`. Returns the next state, then the slices to stack. */
  readonly body: Subgraph;
  readonly state: readonly TensorInfo[];
  readonly scanned: readonly TensorInfo[];
  /** The body's last inputs, which are the same at each iteration. */
  readonly additional?: readonly TensorInfo[];
  /** The axis along which each of `scanned` is sliced; 0 by default. */
  readonly inputAxes?: readonly number[];
  /** The axis along which each output slice is stacked; 0 by default. */
  readonly outputAxes?: readonly number[];
}

export const removeAxis = (
  c: InferenceContext,
  { dtype, shape, hasGrowingElements }: TensorInfo,
  axis: number,
): TensorInfo =>
  new TensorInfo(
    dtype,
    new Shape(shape.dims?.toSpliced(c.axis(axis, shape.dims), 1)),
    undefined,
    createDetails(hasGrowingElements),
  );

export const insertAxis = (c: InferenceContext, info: TensorInfo, axis: number, size: Dim): TensorInfo =>
  new TensorInfo(
    info.dtype,
    computeStackShape(c, info.shape, size, axis),
    undefined,
    createDetails(info.details.isPositional ?? false),
  );

/** Merges the dimensions of each of `infos` on its entry of `axes`, which is 0 by default. */
export function mergeAxes(
  c: InferenceContext,
  infos: readonly TensorInfo[],
  axes: readonly number[],
  reason: string,
): Dim {
  const locations = infos.flatMap(({ shape }, i) =>
    shape.dims ? [{ operand: shape, axis: axes[i] ?? 0 }] : []
  );
  const dims = locations.map(({ operand, axis }) => c.dim(operand, axis));
  return dims.reduce((a, b, i) => c.merge(a, b, reason, locations[i]), dims[0] ?? c.unknownDim());
}

/** Infers a scan. Returns the final state, then the stacked outputs. */
export function runScan(c: InferenceContext, scan: Scan): TensorInfo[] {
  const { body, state, scanned, inputAxes = [], outputAxes = [] } = scan;
  const limit = mergeAxes(c, scanned, inputAxes, "the scan inputs must match on their scan axes");
  const slices = scanned.map((info, i) => removeAxis(c, info, inputAxes[i] ?? 0));
  const result = runLoop(c, {
    body,
    state,
    limit,
    hasFixedShapes: true,
    inputs: (s) => [...s, ...slices, ...scan.additional ?? []],
  });
  const stacks = result.slices.map((slice, i) => insertAxis(c, slice, outputAxes[i] ?? 0, result.count));
  return [...result.state, ...stacks];
}
