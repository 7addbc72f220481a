/** How much of the input one position of a feature map sees, along paths of sliding windows. */

import { Dim } from "../../dim/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import type { WindowAxis } from "../../rule/mod.ts";
import { callOpHook, getInlinedGraph, type Step, type Value } from "../shared/inlined_graph.ts";
import { findSourceAxes } from "./axes.ts";

/** The receptive field of a node with a window, for each axis that the window moves along. */
export interface ReceptiveField {
  /** The node. */
  readonly name: string;
  /** The input positions that one output position sees. */
  readonly field: readonly Dim[];
  /** The input positions from one output position to the next, rounded up. */
  readonly stride: readonly Dim[];
}

/** `field` and `jump` are in units of `1/per` input positions, since upsampling makes them fractions. */
interface AxisField {
  readonly field: Dim;
  readonly jump: Dim;
  readonly per: Dim;
}

/** For each axis: undefined where no path from an input leads to it, and "lost" where one does in an unknown way. */
type AxisFields = readonly (AxisField | "lost" | undefined)[];

const ONE = Dim.of(1);
const START: AxisField = { field: ONE, jump: ONE, per: ONE };

function applyWindow(
  { field, jump, per }: AxisField,
  { extent, stride, upsampling = ONE }: WindowAxis,
): AxisField {
  const wider = field.add(extent.sub(1).mul(jump)), next = jump.mul(stride);
  if (next.mod(upsampling).value === 0) return { field: wider, jump: next.floorDiv(upsampling), per };
  return { field: wider.mul(upsampling), jump: next, per: per.mul(upsampling) };
}

function selectWider(a: AxisFields[number], b: AxisFields[number]): AxisFields[number] {
  if (a === "lost" || b === "lost") return "lost";
  if (!a || !b || a === b) return a ?? b;
  const [x, y] = [a.field.mul(b.per), b.field.mul(a.per)], order = x.is(">=", y);
  if (order !== undefined) return order ? a : b;
  return { field: x.max(y), jump: a.jump.mul(b.per), per: a.per.mul(b.per) };
}

/** Whether a node runs sliding windows, or unsupported ops that may be such, which cannot be followed. */
const hidesWindows = ({ node, subgraphs }: Step): boolean =>
  !node.op.infer || subgraphs.some(({ nodes }) => nodes.some(({ op }) => op.window || !op.infer));

const hasWindow = ({ node, subgraphs }: Step): boolean =>
  node.op.window !== undefined || subgraphs.some(({ nodes }) => nodes.some(({ op }) => op.window));

export function computeReceptiveFields(
  inference: Inference,
): { receptiveFields: ReceptiveField[]; unknownReceptiveFields: string[] } {
  const { inputs, steps } = getInlinedGraph(inference);
  const fields: ReceptiveField[] = [], unknown: string[] = [], last = steps.findLastIndex(hasWindow);
  const known = new Map<Value | undefined, AxisFields>(
    inputs.map((x) => [x, x.info.shape.dims?.map(() => START) ?? []]),
  );
  /** Whether a path from an input leads to `value`, whose rank is unknown. */
  const isUnranked = (value: Value | undefined): boolean => known.has(value) && !value!.info.shape.dims;

  function applyWindows(step: Step, windows: readonly WindowAxis[]): AxisFields {
    const axisFields = [...known.get(step.reads[windows[0]?.input ?? 0]) ?? []];
    const moved = windows.flatMap((window) => {
      const axisField = axisFields[window.axis];
      return typeof axisField === "object" ? axisFields[window.axis] = applyWindow(axisField, window) : [];
    });
    // A 1-D convolution often runs as a 2-D one, over a new axis of size 1.
    const isInsertedAxis = ({ axis, input = 0 }: WindowAxis): boolean =>
      !axisFields[axis] && step.reads[input]!.info.shape.at(axis)?.value === 1;
    if (windows.some(({ axis }) => axisFields[axis] === "lost")) unknown.push(step.name);
    else if (
      moved.length > 0 && moved.length === windows.filter((window) => !isInsertedAxis(window)).length
    ) {
      const roundUpPart = (part: "field" | "jump"): Dim[] =>
        moved.map((axisField) => axisField[part].ceilDiv(axisField.per));
      fields.push({ name: step.name, field: roundUpPart("field"), stride: roundUpPart("jump") });
    }
    return axisFields;
  }

  /** Propagates through a node with no window. A path ends at a global pool, as in squeeze-and-excitation. */
  function followInput(step: Step, index: number, output: Value): AxisFields[] {
    const axisFields = known.get(step.reads[index]), sizes = output.info.shape.dims;
    if (!axisFields || !sizes) return [];
    const sources = findSourceAxes(step, index, output, axisFields), before = step.reads[index]!.info.shape;
    const isLosing = axisFields.some((axisField, axis) =>
      axisField && before.at(axis)?.value !== 1 && !sources.includes(axis)
    );
    const getUnmatchedField = (axis: number): AxisFields[number] =>
      isLosing && sizes[axis]!.value !== 1 ? "lost" : undefined;
    return [sources.map((from, axis) => from === undefined ? getUnmatchedField(axis) : axisFields[from])];
  }

  for (const step of steps.slice(0, last + 1)) {
    // No path from an input leads to a resize of a weight, such as position embeddings.
    if (!step.reads.some((read) => known.has(read))) continue;
    const { node, reads } = step, isOpaque = hidesWindows(step) || reads.some(isUnranked);
    const windows = isOpaque ? undefined : callOpHook(inference, step, node.op.window);
    const windowed = windows && applyWindows(step, windows);
    if (!windowed && hasWindow(step)) unknown.push(step.name);
    for (const output of step.writes) {
      if (output.info.hasValues) continue;
      const paths = windowed
        ? [windowed]
        : node.op.window || isOpaque || !output.info.shape.dims
        ? [output.info.shape.dims?.map(() => "lost" as const) ?? []]
        : step.reads.flatMap((_, index) => followInput(step, index, output));
      if (paths.length === 0) continue;
      known.set(output, paths.reduce((a, b) => b.map((axisField, axis) => selectWider(a[axis], axisField))));
    }
  }
  return { receptiveFields: fields, unknownReceptiveFields: unknown };
}
