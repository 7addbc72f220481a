import type { Dim } from "../dim/mod.ts";
import { defineOp, type InferenceContext, offsets, oneOf } from "../rule/mod.ts";
import { requireAtLeast, requireAtMost, requireLessThan } from "../../ops/common/shape/constraints.ts";

/** The dimension `size` of `axis` after the padding of `mode`. */
function padAxis(
  c: InferenceContext,
  size: Dim,
  axis: number,
  [before, after]: readonly Dim[],
  mode: string,
): Dim {
  if (!before || !after) return size;
  for (const amount of [before, after]) {
    if (mode === "reflect") {
      requireLessThan(c, amount, size, `reflect padding must be less than the dimension of axis ${axis}`);
    }
    if (mode === "circular") {
      requireAtMost(c, amount, size, `circular padding must be at most the dimension of axis ${axis}`);
    }
  }
  const padded = size.add(before).add(after), cropped = c.max(before.neg(), 0).add(c.max(after.neg(), 0));
  if (mode === "constant") c.subtract(size, cropped, `the crops must fit in axis ${axis}`);
  else requireAtLeast(c, padded, mode === "circular" ? 0 : 1, `the crops must leave some of axis ${axis}`);
  return padded;
}

/** `torch.nn.functional.pad`. ONNX's Pad has other constraints where one side crops and the other pads. */
export const TorchPad = defineOp({
  name: "Pad",
  attrs: { padding: offsets(), mode: oneOf("constant", "reflect", "replicate", "circular") },
  infer(c, { padding, mode }) {
    const x = c.withRankAtLeast(c.input(0), padding.length / 2);
    c.setOutput(
      0,
      x.map((size, axis) => padAxis(c, size, axis, padding.slice(2 * (x.rank! - 1 - axis)), mode)),
    );
  },
});
