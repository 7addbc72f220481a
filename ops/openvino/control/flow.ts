/** Branches and loops: https://docs.openvino.ai/2025/documentation/openvino-ir-format/operation-sets.html */

import {
  type AttributeValues,
  counts,
  defineOp,
  Dim,
  ge,
  getDeclaredInput,
  type InferenceContext,
  ints,
  optional,
  Shape,
  subgraph,
  TensorInfo,
} from "../../../lib/rule/mod.ts";
import { markStackedPositions, runLoop } from "../../common/control_flow/loop.ts";
import { ONE, ZERO } from "../../common/nn/window.ts";
import { requireOneElement } from "../../common/shape/fill.ts";
import { renameOpAndAttributes } from "../../common/builders/standard_rules.ts";
import { If as OnnxIf } from "../../onnx/standard/control/flow.ts";

/** Runs one of two subgraphs, which read the tensors of the outer graph. */
export const If = renameOpAndAttributes("If", OnnxIf, { then_branch: "then_body", else_branch: "else_body" });

const LOOP_ATTRS = {
  body: subgraph(),
  /** For each of the last inputs, the axis along which it is sliced. The next four lists describe those slices. */
  input_axes: ints([]),
  starts: ints([]),
  ends: ints([]),
  strides: ints([]),
  part_sizes: counts([]),
  /** For each of the body's last outputs, the axis along which its iterations are concatenated. */
  output_axes: ints([]),
  /** For each output, its index among the body's outputs after the condition. By default they correspond. */
  output_map: optional(ints()),
};

type LoopAttrs = AttributeValues<typeof LOOP_ATTRS>;

/** The operands that Loop has and TensorIterator lacks. */
interface LoopControl {
  readonly limit: Dim | undefined;
  readonly flag: TensorInfo;
  /** The body's first input at `iteration`. */
  createCounter(iteration: Dim): TensorInfo;
}

/** The number of parts in sliced input `i`, whose info is `input`. Its bounds are inclusive. */
function countParts(c: InferenceContext, attrs: LoopAttrs, input: TensorInfo, i: number): Dim {
  const length = c.dim(input.shape, attrs.input_axes[i]!), isForward = (attrs.strides[i] ?? 1) > 0;
  const [start, end] = [attrs.starts[i] ?? 0, attrs.ends[i] ?? -1].map((x) =>
    x < 0 ? length.add(x) : Dim.of(x)
  );
  const distance = end!.sub(start!), span = (isForward ? distance : c.max(distance, distance.neg())).add(1);
  const reason = `the span on axis ${
    attrs.input_axes[i]
  } of sliced input ${i} must be a multiple of part_size`;
  return c.divide(span, attrs.part_sizes[i] ?? 1, reason);
}

function inferLoop(c: InferenceContext, attrs: LoopAttrs, control?: LoopControl): void {
  const { body, input_axes, output_axes } = attrs, conditionCount = control ? 1 : 0;
  const operands = c.inputs.map((_, i) => c.info(i)).slice(2 * conditionCount);
  const stateCount = operands.length - input_axes.length, sliced = operands.slice(stateCount);
  const finalCount = body.outputs.length - conditionCount - output_axes.length;
  if (stateCount < 0 || finalCount < stateCount || body.inputs.length !== operands.length + conditionCount) {
    c.fail(`its body does not fit ${operands.length} operands, of which ${input_axes.length} are sliced`);
  }
  const parts = sliced.map(({ dtype, shape }, i) =>
    new TensorInfo(dtype, c.replaceDim(shape, input_axes[i]!, attrs.part_sizes[i] ?? 1))
  );
  const createInputs = (state: readonly TensorInfo[], iteration: Dim): TensorInfo[] => [
    ...control ? [control.createCounter(iteration)] : [],
    ...state.slice(0, stateCount),
    ...parts,
  ];
  const partCounts = control ? [] : sliced.map((input, i) => countParts(c, attrs, input, i));
  const reason = "the sliced inputs must have the same number of parts";
  const mergeCounts = (a: Dim, b: Dim, i: number): Dim =>
    c.merge(a, b, reason, { operand: stateCount + i, axis: input_axes[i] });
  const limit = control ? control.limit : partCounts.reduce(mergeCounts, partCounts[0] ?? ONE);

  const state = operands.slice(0, stateCount);
  if (finalCount > stateCount) {
    // An output without a back edge is carried as state too, starting from its shape in the first iteration.
    const { outputs, locals } = c.inferSubgraph(body, createInputs(state, ZERO), { dryRun: true });
    const hideLocals = (dim: Dim): Dim => dim.symbols.some((name) => locals.has(name)) ? c.unknownDim() : dim;
    for (const { dtype, shape } of outputs.slice(conditionCount + stateCount, conditionCount + finalCount)) {
      state.push(new TensorInfo(dtype, shape.map(hideLocals)));
    }
  }
  const result = runLoop(c, { body, state, limit, flag: control?.flag, inputs: createInputs });

  c.outputs.forEach((_, i) => {
    const index = attrs.output_map?.[i] ?? i, sliceIndex = index - finalCount;
    const info = result.state[index] ?? result.slices[sliceIndex] ??
      c.fail(`its body has no output ${index}`);
    const assumption = "a loop that never runs does not define this output";
    if (index >= stateCount && !c.presume(ge(result.count, 1), assumption)) {
      return c.setOutput(i, c.unknownShapeOfRank(info.shape.rank), info.dtype ?? null);
    }
    if (sliceIndex < 0) return c.setInfo(i, info);
    const axis = output_axes[sliceIndex]!, shape = info.shape.rank === 0 ? c.vector(1) : info.shape;
    c.setOutput(i, c.replaceDim(shape, axis, c.dim(shape, axis).mul(result.count)), info.dtype ?? null);
    markStackedPositions(c, i, info);
    if (axis === 0) c.setValues(i, () => result.computeStackedValues(sliceIndex));
  });
}

/** Converters write a trip count of -1, or one near the limit of its type, for an unbounded loop. */
const UNBOUNDED_TRIP_COUNT = 2n ** 31n - 1n;

function readTripCount(c: InferenceContext): Dim | undefined {
  const limit = c.scalarDim(0);
  if (limit?.isConstant) {
    return limit.constantTerm < 0n || limit.constantTerm >= UNBOUNDED_TRIP_COUNT ? undefined : limit;
  }
  if (limit && c.presume(ge(limit, 0), "a negative trip count is unbounded")) return c.max(limit, 0);
  return c.freshDim({ name: "trips", reason: "it is a loop's trip count, read from a tensor's values" });
}

/**
 * Repeats a subgraph. The inputs are the trip count, the condition, the state and the sliced tensors. The body
 * takes the iteration number, the state and the slices, and gives the condition, the next state and further outputs.
 */
export const Loop = defineOp({
  name: "Loop",
  controlFlow: "loop",
  attrs: LOOP_ATTRS,
  outputs: ({ body, output_map }) => output_map?.length ?? body.outputs.length - 1,
  infer(c, attrs) {
    for (const i of [0, 1]) requireOneElement(c, i);
    const declared = getDeclaredInput(attrs.body, 0), shape = Shape.of(declared?.shape.rank ? [1] : []);
    const createCounter = (iteration: Dim): TensorInfo =>
      new TensorInfo(declared?.dtype ?? "int64", shape, [iteration]);
    inferLoop(c, attrs, { limit: readTripCount(c), flag: c.info(1), createCounter });
  },
});

/** Runs a subgraph on each slice of its last inputs. It is `Loop` without the trip count, the conditions and the iteration number. */
export const TensorIterator = defineOp({
  name: "TensorIterator",
  controlFlow: "loop",
  attrs: LOOP_ATTRS,
  outputs: ({ body, output_map }) => output_map?.length ?? body.outputs.length,
  infer: (c, attrs) => inferLoop(c, attrs),
});
