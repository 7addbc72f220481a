/** The hyperparameters of a module, from its ops' hooks and the shapes of its weights. */

import type { Value } from "../../analysis/shared/inlined_graph.ts";
import { Dim } from "../../dim/mod.ts";
import type { WindowAxis } from "../../rule/mod.ts";
import type { FlowStep } from "./flow.ts";
import { isMlp } from "./module_types.ts";
import { multiplyDims, type StepRoles } from "./step_roles.ts";

/** A field is undefined if it does not apply, has its default value or differs between the module's layers. */
export interface Configuration {
  /** The kernel, or the output size of a global or adaptive pooling. */
  readonly kernel?: readonly Dim[];
  readonly channels?: Dim;
  readonly stride?: readonly Dim[];
  readonly upsampling?: readonly Dim[];
  readonly dilation?: readonly Dim[];
  readonly groups?: Dim | "depthwise";
  /** The widths from the input to the output: two for a linear layer or an embedding, three for an MLP. */
  readonly features?: readonly Dim[];
  readonly heads?: Dim;
  /** The length of the keys, if it is fixed, as in window attention. */
  readonly positions?: Dim;
}

const ONE = Dim.of(1);

/** The value of `dim` at one point, which gives the ratio of two proportional expressions. */
const sampleDim = (dim: Dim | undefined): number =>
  dim?.substitute(Object.fromEntries(dim.symbols.map((name) => [name, 256]))).value ?? NaN;

const omitAllOnes = (dims: readonly Dim[]): readonly Dim[] | undefined =>
  dims.some(({ value }) => value !== 1) ? dims : undefined;

/** The value that all of `items` have. */
const findUniform = <T>(items: readonly T[]): T | undefined =>
  items.every((item) => String(item) === String(items[0])) ? items[0] : undefined;

/** The axes of a window, without one of size 1 that was inserted to run a 1-D op as a 2-D one. */
function getSlidingAxes(roles: StepRoles, step: FlowStep): readonly WindowAxis[] {
  const axes = roles.getWindow(step) ?? [], shape = roles.flow.getShape(step.writes[0]!);
  const sliding = axes.filter(({ axis, extent }) => extent.value !== 1 || shape.at(axis)?.value !== 1);
  return sliding.length > 0 ? sliding : axes;
}

const findChannelAxis = (roles: StepRoles, step: FlowStep): number =>
  roles.getWindow(step)?.some(({ axis }) => axis === 1) ? -1 : 1;

function describeWindow(roles: StepRoles, step: FlowStep): Configuration {
  const { flow } = roles, axes = getSlidingAxes(roles, step);
  if (axes.length === 0) return {};
  const kernel = axes.every((axis) => axis.kernel) ? axes.map((axis) => axis.kernel!) : undefined;
  const window = {
    kernel,
    stride: omitAllOnes(axes.map(({ stride }) => stride)),
    upsampling: omitAllOnes(axes.map(({ upsampling = ONE }) => upsampling)),
    dilation: omitAllOnes(axes.map(({ dilation = ONE }) => dilation)),
  };
  if (roles.get(step) !== "convolution") return window;
  const axis = findChannelAxis(roles, step), channels = flow.getShape(step.writes[0]!).dims?.at(axis);
  const inputChannels = step.reads[0] && flow.getShape(step.reads[0]).dims?.at(axis);
  // A grouped convolution has that many times fewer multiply-accumulates than a dense one.
  const output = step.writes[0]!.info.shape.dims;
  const isFixed = kernel && output && inputChannels?.isConstant && !window.upsampling;
  const groups = isFixed
    ? sampleDim(multiplyDims([...kernel, ...output, inputChannels])) / sampleDim(roles.computeOwnMacs(step))
    : 1;
  if (!Number.isInteger(groups) || groups <= 1) return { ...window, channels };
  return { ...window, channels, groups: groups === inputChannels!.value ? "depthwise" : Dim.of(groups) };
}

/** The product of the strides along the most strided path from the arguments of `steps` to their result. */
function computeTotalStride(roles: StepRoles, steps: readonly FlowStep[]): number | undefined {
  const strides = new Map<Value, number>();
  for (const step of steps) {
    const factors = getSlidingAxes(roles, step).map(({ stride, upsampling = ONE }) =>
      (stride.value ?? NaN) / (upsampling.value ?? NaN)
    );
    const isUnknown = step.node.op.window && !roles.getWindow(step);
    const own = isUnknown ? NaN : factors.length === 0 ? 1 : findUniform(factors) ?? NaN;
    const before = step.reads.length > 0 ? Math.max(...step.reads.map((read) => strides.get(read) ?? 1)) : 1;
    for (const value of step.writes) strides.set(value, before * own);
  }
  return strides.get(roles.flow.getResult(steps)) || undefined;
}

/** The kernel that the convolutions share, apart from pointwise and transposed ones, and the channels and stride of the whole. */
function describeConvolutions(
  roles: StepRoles,
  steps: readonly FlowStep[],
  convolutions: readonly FlowStep[],
): Configuration {
  const { flow } = roles, windows = convolutions.map((step) => describeWindow(roles, step));
  const kernels = windows.flatMap(({ kernel, upsampling }) => upsampling ? [] : [kernel]);
  const spatial = kernels.filter((kernel) => !kernel || omitAllOnes(kernel));
  const result = flow.getShape(flow.getResult(steps)).dims, axis = findChannelAxis(roles, convolutions[0]!);
  const formatOtherDims = (dims: readonly Dim[] | undefined): string => `${dims?.toSpliced(axis, 1)}`;
  const isFeatureMap = steps.some((step) =>
    step.node.op.window && formatOtherDims(flow.getShape(step.writes[0]!).dims) === formatOtherDims(result)
  );
  if (!isFeatureMap) return {};
  const kernel = findUniform(spatial.length > 0 ? spatial : kernels),
    stride = computeTotalStride(roles, steps) ?? 1;
  return {
    kernel,
    channels: result?.at(axis),
    stride: stride > 1 && Number.isInteger(stride) ? [Dim.of(stride)] : undefined,
    upsampling: stride < 1 && Number.isInteger(1 / stride) ? [Dim.of(1 / stride)] : undefined,
  };
}

/** The output size of a single step that reduces the spatial axes of a feature map to fixed sizes. */
function describeAdaptivePooling({ flow }: StepRoles, { reads, writes }: FlowStep): Configuration {
  const [from, to] = [reads[0], writes[0]].map((value) => value && flow.getShape(value).dims);
  if (reads.length !== 1 || !from || from.length !== to?.length || from.length < 4) return {};
  const changed = to.filter((size, axis) => !size.equals(from[axis]!));
  return changed.length === from.length - 2 && changed.every(({ isConstant }) => isConstant)
    ? { kernel: changed }
    : {};
}

function describeLayer(roles: StepRoles, step: FlowStep): Configuration {
  const role = roles.get(step);
  if (role === "linear") return { features: roles.getLinearFeatures(step) };
  if (role === "embedding") return { features: roles.getEmbeddingFeatures(step) };
  // A layer with its own weights and no fixed window, such as ConvLSTM, is described by its features.
  const isPlainConvolution = role === "convolution" && !step.node.op.parameters;
  if (isPlainConvolution || roles.getWindow(step)) return describeWindow(roles, step);
  if (role === "window" || role === "resizing") return describeAdaptivePooling(roles, step);
  const widths = [step.reads[0], step.writes[0]].map((x) => x && roles.flow.getShape(x).dims?.at(-1));
  const isProjection = step.node.op.cost && step.parameters.value !== 0 && widths.every((x) => x?.isConstant);
  return isProjection ? { features: widths as Dim[] } : {};
}

export function computeConfiguration(roles: StepRoles, steps: readonly FlowStep[]): Configuration {
  const attentions = steps.flatMap((step) => roles.getAttention(step) ?? []);
  if (attentions.length > 0) {
    const positions = findUniform(attentions.map(({ positions }) => positions));
    return {
      heads: findUniform(attentions.map(({ heads }) => heads)),
      positions: positions?.isConstant ? positions : undefined,
    };
  }
  const layers = steps.filter((step) => roles.isWeighted(step) || roles.get(step) === "window");
  const main = layers.length > 0 ? layers : roles.select(steps, "resizing");
  if (main.length === 1) return describeLayer(roles, main[0]!);
  if (isMlp(roles, steps)) {
    const widths = roles.select(steps, "linear").map((step) => roles.getLinearFeatures(step)!);
    // The two inner projections of a gated MLP have the same widths.
    const chain = widths.filter((pair, i) => i === 0 || pair[0].equals(widths[i - 1]![1]));
    return { features: [widths[0]![0], ...chain.map(([, output]) => output)] };
  }
  const convolutions = roles.select(steps, "convolution");
  return convolutions.length > 0 ? describeConvolutions(roles, steps, convolutions) : {};
}
