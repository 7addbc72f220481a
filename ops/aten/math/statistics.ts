/** Covariances and histograms: https://docs.pytorch.org/docs/stable/torch.html#other-operations */

import { Dim, eq, joinVariants, ne, Shape, TensorInfo } from "../../../lib/rule/mod.ts";
import { requireAtLeast } from "../../common/shape/constraints.ts";
import { padToRank } from "../../common/shape/numpy.ts";
import { defineAtenOp, deriveOp } from "../shared/define.ts";
import { requireRank } from "../shared/operands.ts";
import { toFloat } from "../shared/promotion.ts";

export const cov = defineAtenOp({
  names: "cov",
  operands: "self, fweights, aweights",
  infer(c) {
    const [variables, observations] = padToRank(c.withRankAtMost(c.input(0), 2), 2).dims as [Dim, Dim];
    ["fweights", "aweights"].forEach((name, i) => {
      if (!c.hasInput(i + 1)) return;
      const length = c.numElements(requireRank(c, i + 1, 0, 1));
      c.merge(observations, length, "each observation must have a weight", { operand: name });
    });
    // The result is squeezed, so one variable gives a scalar.
    const dtype = toFloat(c.dtype(0));
    const variants = [
      { when: eq(variables, 1), info: new TensorInfo(dtype, Shape.SCALAR) },
      { when: ne(variables, 1), info: new TensorInfo(dtype, c.matrix(variables, variables)) },
    ];
    c.setInfo(0, joinVariants(c, variants.filter(({ when }) => c.decide(when) !== false)));
  },
});
export const corrcoef = deriveOp("corrcoef", cov, { operands: "self" });

/** `bins` is a vector of edges, or the number of bins. */
export const histogram = defineAtenOp({
  names: "histogram",
  operands: "self, bins, weight",
  outputs: () => 2,
  infer(c) {
    const edgeCount = c.hasInput(1) ? requireRank(c, 1, 0, 1)[0] ?? c.sizeFrom(1).add(1) : Dim.of(101);
    requireAtLeast(c, edgeCount.sub(1), 1, "the number of bins must be at least 1", { operand: "bins" });
    if (c.hasInput(2)) {
      const [expected, actual] = [c.numElements(c.input(0)), c.numElements(c.input(2))];
      c.merge(expected, actual, "each element must have a weight", { operand: "weight" });
    }
    c.setOutput(0, [edgeCount.sub(1)]);
    c.setOutput(1, [edgeCount]);
  },
});
