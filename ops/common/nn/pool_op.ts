/** Pooling of any framework: the shape function and the window from one description. */

import {
  type Attributes,
  defineOp,
  type Dim,
  type InferenceContext,
  type Op,
  type Shape,
} from "../../../lib/rule/mod.ts";
import { requireLessThan } from "../shape/constraints.ts";
import type { ConvOperands, WindowOpDefinition } from "./conv_op.ts";
import { computeOutputSize, getWindowAxes, type Window } from "./window.ts";

/** One node's input and parameters. */
export interface PoolOperands extends Pick<ConvOperands, "input" | "layout" | "computeSpatialDim"> {
  /** The window on each spatial axis. */
  readonly windows: readonly Window[];
  /** The name of `input` in errors, if it is not one of the node's inputs. */
  readonly operand?: string;
  /** Maps the input channels to the output channels; the identity by default. */
  computeChannels?(channels: Dim): Dim;
}

/** Checks the input of a pooling, and returns its output shape. */
export function computePoolShape(c: InferenceContext, operands: PoolOperands): Shape {
  const { input, operand = input, layout, windows, computeChannels, computeSpatialDim } = operands;
  const { batch, channels, spatial } = layout.split(c, input, windows.length);
  const pooled = spatial.map((dim, i) =>
    computeSpatialDim?.(dim, windows[i]!, i) ??
      computeOutputSize(c, dim, windows[i]!, layout.firstSpatialAxis + i, operand)
  );
  return layout.join(c, { batch, channels: computeChannels?.(channels) ?? channels, spatial: pooled });
}

/** Requires one side's `padding` on `axis` to be smaller than `kernel`, so that no window is only padding. */
export function checkPoolPadding(c: InferenceContext, padding: Dim, kernel: Dim, axis: number): void {
  requireLessThan(c, padding, kernel, `the padding on axis ${axis} must be smaller than its kernel`);
}

/** Defines a pooling. `readOperands` returns undefined if the spatial rank is unknown; the output's rank is then too. */
export function definePoolOp<A extends Attributes>(
  definition: WindowOpDefinition<A, PoolOperands | undefined>,
): Op<A> {
  const { readOperands, setOutputs = (c, shape) => c.setOutput(0, shape) } = definition;
  return defineOp<A>({
    infer(c, attrs) {
      const operands = readOperands(c, attrs);
      setOutputs(c, operands ? computePoolShape(c, operands) : c.unknownShape(), attrs);
    },
    window(c, attrs) {
      const operands = readOperands(c, attrs);
      return operands && getWindowAxes(operands.windows, operands.layout.firstSpatialAxis);
    },
    ...definition,
  });
}
