/** Branches, loops and calls: https://www.tensorflow.org/api_docs/python/tf/raw_ops/While and its siblings. */

import {
  and,
  type Condition,
  defineOp,
  eq,
  ge,
  listOf,
  lt,
  ne,
  not,
  or,
  subgraph,
} from "../../../lib/rule/mod.ts";
import { runBranches, runIf } from "../../common/control_flow/branch.ts";
import { Call } from "../../common/control_flow/call.ts";
import { runLoop } from "../../common/control_flow/loop.ts";
import { createGuard, exitLoop, mergeBranches } from "../../common/control_flow/switch_merge.ts";
import { defineIdentityOp } from "../../common/builders/elementwise.ts";
import { renameOpAndAttributes } from "../../common/builders/standard_rules.ts";

export const If = defineOp({
  name: "If",
  controlFlow: "branch",
  attrs: { then_branch: subgraph(), else_branch: subgraph() },
  outputs: ({ then_branch }) => then_branch.outputs.length,
  infer(c, { then_branch, else_branch }) {
    // A non-scalar predicate is true unless it is empty.
    const selector = c.info(0), { dims } = selector.shape;
    const condition = dims?.length ? and(...dims.map((size) => ne(size, 0))) : undefined;
    runIf(c, { selector, branches: [then_branch, else_branch], inputs: c.inputs.slice(1) }, condition);
  },
});

/** Runs the function at an index, or the last one if the index is out of range. */
export const Case = defineOp({
  name: "Case",
  controlFlow: "branch",
  attrs: { branches: listOf(subgraph())() },
  outputs: ({ branches }) => branches[0]?.outputs.length ?? 0,
  infer(c, { branches }) {
    c.withRank(c.input(0), 0);
    if (branches.length === 0) c.fail("the attribute branches must have at least 1 element, but has 0");
    const index = c.scalarDim(0), last = branches.length - 1;
    const getCondition = (i: number): Condition | undefined =>
      index && (i < last ? eq(index, i) : or(lt(index, 0), ge(index, last)));
    const cases = branches.map((graph, i) => ({ graph, when: getCondition(i) }));
    runBranches(c, { selector: c.info(0), branches: cases, inputs: c.inputs.slice(1) });
  },
});

export const While = defineOp({
  name: "While",
  controlFlow: "loop",
  attrs: { cond: subgraph(), body: subgraph() },
  outputs: ({ body }) => body.outputs.length,
  infer(c, { cond, body }) {
    const { state } = runLoop(c, { body, test: cond, state: c.inputs.map((_, i) => c.info(i)) });
    state.forEach((info, i) => c.setInfo(i, info));
  },
});

export const PartitionedCall = renameOpAndAttributes("PartitionedCall", Call, { body: "f" });

/** Sends a tensor to output 1 if a predicate is true, else to output 0. */
export const Switch = defineOp({
  name: "Switch",
  outputs: () => 2,
  infer(c) {
    c.withRank(c.input(1), 0);
    const isTrue = createGuard(c, c.info(1));
    [not(isTrue), isTrue].forEach((guard, i) => c.setInfo(i, c.info(0).with({ guard })));
  },
});

/** Whichever of its inputs exists, and that input's index. */
export const Merge = defineOp({ name: "Merge", outputs: () => 2, joinsBranches: true, infer: mergeBranches });

/** Passes a tensor into a loop's frame. */
export const Enter = defineIdentityOp("Enter");
/** Passes a tensor out of a loop's frame. */
export const Exit = defineOp({ name: "Exit", joinsBranches: true, infer: exitLoop });
export const NextIteration = { ...Enter, name: "NextIteration" };
export const LoopCond = defineOp({
  name: "LoopCond",
  infer: (c) => c.forward(0, 0, c.withRank(c.input(0), 0)),
});

// Side effects do not change shapes.
export const StatelessIf = { ...If, name: "StatelessIf" };
export const StatelessCase = { ...Case, name: "StatelessCase" };
export const StatelessWhile = { ...While, name: "StatelessWhile" };
export const StatefulPartitionedCall = { ...PartitionedCall, name: "StatefulPartitionedCall" };

// The variants for reference variables.
export const RefSwitch = { ...Switch, name: "RefSwitch" };
export const RefMerge = { ...Merge, name: "RefMerge" };
export const RefEnter = { ...Enter, name: "RefEnter" };
export const RefExit = { ...Exit, name: "RefExit" };
export const RefNextIteration = { ...NextIteration, name: "RefNextIteration" };
