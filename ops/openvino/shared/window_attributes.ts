/** The attributes that OpenVINO's convolutions and pools share. */

import {
  type AttributeValues,
  counts,
  type Dim,
  type InferenceContext,
  offsets,
  oneOf,
} from "../../../lib/rule/mod.ts";
import { checkLength } from "../../common/shape/constraints.ts";
import { createWindows, type Window, ZERO } from "../../common/nn/window.ts";

export const WINDOW_ATTRS = {
  strides: counts([]),
  dilations: counts([]),
  pads_begin: offsets([]),
  pads_end: offsets([]),
  auto_pad: oneOf("explicit", "valid", "same_upper", "same_lower"),
};

export type WindowAttrs = AttributeValues<typeof WINDOW_ATTRS>;

const AUTO_PADDING = { valid: "VALID", same_upper: "SAME", same_lower: "SAME_LOWER" } as const;

/** The window along each spatial axis. */
export function readWindows(c: InferenceContext, kernel: readonly Dim[], attrs: WindowAttrs): Window[] {
  const { strides, dilations, pads_begin, pads_end, auto_pad } = attrs;
  const lists = auto_pad === "explicit"
    ? { strides, dilations, pads_begin, pads_end }
    : { strides, dilations };
  for (const [name, list] of Object.entries(lists)) checkLength(c, name, list, kernel.length);
  if (auto_pad !== "explicit") return createWindows(kernel, attrs, () => AUTO_PADDING[auto_pad]);
  return createWindows(kernel, attrs, (i) => [pads_begin[i] ?? ZERO, pads_end[i] ?? ZERO]);
}
