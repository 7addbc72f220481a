import { Graph } from "../../lib/graph/mod.ts";
import { parseCondition } from "../../lib/formula/mod.ts";
import { mapDims } from "../../lib/dim/mod.ts";
import { defineOp, infer } from "../../mod.ts";

/** Infers a chain of nodes `n0`, `n1`, ... on an input with these axes, each of which requires one condition. */
export function inferWithConstraints(axes, conditions, options) {
  const g = new Graph();
  conditions.reduce((x, text, i) => {
    const op = defineOp({
      name: "Need",
      infer(c) {
        // The symbols are read from the input, so that they are numbers once they are bound.
        const sizes = Object.fromEntries(axes.map((axis, i) => [axis, c.dim(c.input(0), i)]));
        c.require(mapDims(parseCondition(text), (e) => e.substitute(sizes)), "it says so");
        c.forward(0, 0);
      },
    });
    return g.add(op, [x], {}, { name: `n${i}` });
  }, g.input("x", axes));
  return infer(g, options);
}

/** The text of each constraint, with the nodes that require it. */
export const summarizeConstraints = (rules) =>
  rules.map(({ text, nodes }) => `${text} @ ${nodes.map(({ name }) => name)}`);
