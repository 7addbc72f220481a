/** https://caffe.berkeleyvision.org/tutorial/layers/slice.html */

import { defineOp, Dim, int, sizes } from "../../lib/rule/mod.ts";
import { split } from "../common/shape/split.ts";
import { requireGreaterThan } from "../common/shape/constraints.ts";

/** Splits an axis at the given points, or into as many equal parts as there are outputs. */
export const Slice = defineOp({
  name: "Slice",
  attrs: { axis: int(1), slice_point: sizes([]) },
  outputs: ({ slice_point }) => slice_point.length + 1,
  infer(c, { axis, slice_point }) {
    if (slice_point.length === 0) return split(c, 0, axis, "equal");
    split(c, 0, axis, (size, _, location) =>
      [...slice_point, size].map((end, i) => {
        const start = slice_point[i - 1] ?? Dim.of(0);
        requireGreaterThan(c, end, start, "slice_point must be increasing and inside the axis", location);
        return end.sub(start);
      }));
  },
  example: { inputs: { bottom: ["N", "C"] }, attrs: { slice_point: ["k"] } },
});
