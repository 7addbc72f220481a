/** The attributes that ONNX's convolutions and pools share. */

import {
  type AttributeValues,
  counts,
  type Dim,
  type InferenceContext,
  oneOf,
  optional,
  sizes,
} from "../../../lib/rule/mod.ts";
import { checkLength } from "../../common/shape/constraints.ts";
import { createWindows, type Window } from "../../common/nn/window.ts";

export const STEP_ATTRS = { strides: counts([]), dilations: counts([]), pads: sizes([]) };

export const WINDOW_ATTRS = {
  ...STEP_ATTRS,
  kernel_shape: optional(counts()),
  // Some converters write an empty string for the default.
  auto_pad: oneOf("NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER", ""),
};

type WindowAttrs =
  & AttributeValues<typeof STEP_ATTRS>
  & Partial<AttributeValues<typeof WINDOW_ATTRS>>
  & { readonly ceil_mode?: boolean };

const AUTO_PADDING = { VALID: "VALID", SAME_UPPER: "SAME", SAME_LOWER: "SAME_LOWER" } as const;

/** The window along each spatial axis. */
export function readWindows(c: InferenceContext, kernel: readonly Dim[], attrs: WindowAttrs): Window[] {
  const { strides, dilations, pads, auto_pad } = attrs, axes = kernel.length;
  const automatic = auto_pad && auto_pad !== "NOTSET" ? AUTO_PADDING[auto_pad] : undefined;
  checkLength(c, "strides", strides, axes);
  checkLength(c, "dilations", dilations, axes);
  checkLength(c, "pads", pads, 2 * axes);
  const padding = automatic ?? (pads.length === 0 ? "VALID" : undefined);
  return createWindows(kernel, attrs, (i) => padding ?? [pads[i]!, pads[axes + i]!], attrs.ceil_mode);
}
