/** Ops that read a shape, or change it and keep the elements' order: https://www.tensorflow.org/api_docs/python/tf/raw_ops */

import { defineOp, dtype, int, ints, partialShape } from "../../../lib/rule/mod.ts";
import { PLAIN_ZEROS, readTargetShape, setReshaped } from "../../common/shape/reshape.ts";
import { setCount, setSizes } from "../../common/shape/shape_of.ts";
import { changeRank } from "../../common/shape/squeeze.ts";
import { defineQuantizedOp } from "../shared/builders.ts";
import { readAxes } from "../../common/shape/reduce.ts";

const out_type = dtype("int32");

export const Shape = defineOp({
  name: "Shape",
  attrs: { out_type },
  infer: (c, { out_type }) => setSizes(c, 0, c.input(0).dims, out_type),
  example: { inputs: { input: ["N", "H", "W", "C"] } },
});

export const ShapeN = defineOp({
  name: "ShapeN",
  attrs: { N: int(1), out_type },
  outputs: ({ N }) => N,
  infer: (c, { out_type }) => c.inputShapes().forEach(({ dims }, i) => setSizes(c, i, dims, out_type)),
  example: { inputs: { a: ["N", "C"], b: ["T"] }, attrs: { N: 2 } },
});

export const Size = defineOp({
  name: "Size",
  attrs: { out_type },
  infer: (c, { out_type }) => setCount(c, c.numElements(c.input(0)), out_type),
  example: { inputs: { input: ["N", "C"] } },
});

export const Rank = defineOp({
  name: "Rank",
  infer: (c) => setCount(c, c.input(0).rank, "int32"),
  example: { inputs: { input: ["N", "C"] } },
});

/** The same elements in a target shape, where -1 takes the remainder. */
export const Reshape = defineOp({
  name: "Reshape",
  infer: (c) => setReshaped(c, readTargetShape(c, 1), PLAIN_ZEROS),
  example: { inputs: { tensor: ["N", "H", "W", "C"], shape: { values: ["N", -1] } } },
});

export const QuantizedReshape = defineQuantizedOp({
  ...Reshape,
  name: "QuantizedReshape",
  example: { inputs: { tensor: ["N", "T", "C"], shape: { values: ["N", -1] }, min: [], max: [] } },
}, 2);

export const Squeeze = defineOp({
  name: "Squeeze",
  attrs: { squeeze_dims: ints([]) },
  infer: (c, { squeeze_dims }) => changeRank(c, "squeeze", squeeze_dims),
  example: { inputs: { input: ["N", 1, "T"] }, attrs: { squeeze_dims: [1] } },
});

export const ExpandDims = defineOp({
  name: "ExpandDims",
  infer(c) {
    c.withValue(c.numElements(c.input(1)), 1, "there must be one axis to insert", { operand: 1 });
    changeRank(c, "unsqueeze", readAxes(c, 1));
  },
  example: { inputs: { input: ["N", "T"], dim: { values: -1 } } },
});

export const EnsureShape = defineOp({
  name: "EnsureShape",
  attrs: { shape: partialShape() },
  infer(c, { shape: { dims } }) {
    const shape = dims ? c.withRank(c.input(0), dims.length) : c.input(0);
    const ensured = shape.map((size, axis) =>
      dims?.[axis] ? c.withValue(size, dims[axis], undefined, { operand: 0, axis }) : size
    );
    c.forward(0, 0, ensured);
  },
});
