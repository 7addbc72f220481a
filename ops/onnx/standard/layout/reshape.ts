/** Ops that read a shape, or change it and keep the elements' order: https://onnx.ai/onnx/operators/ */

import { bool, defineOp, int, ints, offsets, optional, withExample } from "../../../../lib/rule/mod.ts";
import { PLAIN_ZEROS, setReshaped, type ZeroSemantics } from "../../../common/shape/reshape.ts";
import { setCount, setSizes } from "../../../common/shape/shape_of.ts";
import { changeRank, squeezeAll } from "../../../common/shape/squeeze.ts";
import { readAxisVector } from "../../../common/shape/operands.ts";
import { readAxes } from "../../../common/shape/reduce.ts";

const COPYING_ZEROS: ZeroSemantics = { copies: true, inferredDimWithZero: "error" };

export const Shape = defineOp({
  name: "Shape",
  attrs: { start: int(0), end: optional(int()) },
  infer: (c, { start, end }) => setSizes(c, 0, c.input(0).dims?.slice(start, end), "int64"),
  example: { inputs: { data: ["N", "C", "H", "W"] } },
});

export const Size = defineOp({
  name: "Size",
  infer: (c) => setCount(c, c.numElements(c.input(0)), "int64"),
  example: { inputs: { data: ["N", "C"] } },
});

/** The same elements in a target shape, where -1 takes the remainder and 0 copies a size unless `allowzero`. */
export const Reshape = defineOp({
  name: "Reshape",
  attrs: {
    allowzero: withExample(
      bool(false),
      (allowsZero) => Boolean(allowsZero) && { inputs: { shape: { values: ["N", -1] } } },
    ),
    shape: optional(offsets()),
  },
  infer(c, { allowzero, shape }) {
    if (c.opset < 5 && shape) return setReshaped(c, shape, COPYING_ZEROS);
    c.withRank(c.input(1), 1);
    setReshaped(c, c.dims(1), allowzero ? PLAIN_ZEROS : COPYING_ZEROS);
  },
  example: { inputs: { data: ["N", "C", "H", "W"], shape: { values: [0, -1] } } },
});

/** A matrix whose rows are the axes before `axis`. */
export const Flatten = defineOp({
  name: "Flatten",
  attrs: { axis: int(1) },
  infer(c, { axis }) {
    const x = c.withRankAtLeast(c.input(0), Math.abs(axis));
    const rows = axis === 0 ? 1 : c.numElements(c.subshape(x, 0, axis));
    c.forward(0, 0, c.matrix(rows, c.numElements(c.subshape(x, axis))));
  },
  example: { inputs: { input: ["N", "C", "H", "W"] } },
});

export const Squeeze = defineOp({
  name: "Squeeze",
  attrs: { axes: ints([]) },
  infer(c, { axes }) {
    if (c.hasInput(1)) changeRank(c, "squeeze", readAxisVector(c, 1));
    else if (axes.length === 0) squeezeAll(c);
    else changeRank(c, "squeeze", axes);
  },
  example: { inputs: { data: ["N", 1, "T"], axes: { values: [1] } } },
});

export const Unsqueeze = defineOp({
  name: "Unsqueeze",
  requiredInputs: (opset) => opset < 13 ? [0] : [0, 1],
  attrs: { axes: optional(ints()) },
  infer(c, { axes }) {
    if (!axes) c.withRankAtMost(c.input(1), 1, "axes");
    changeRank(c, "unsqueeze", axes ?? readAxes(c, 1));
  },
  example: { inputs: { data: ["N", "T"], axes: { values: [1] } } },
});
