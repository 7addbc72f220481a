/** The ops of `torch.ops.higher_order`: https://docs.pytorch.org/docs/stable/cond.html */

import {
  bool,
  type InferenceContext,
  int,
  type Op,
  subgraph,
  type TensorInfo,
} from "../../../lib/rule/mod.ts";
import { runIf } from "../../common/control_flow/branch.ts";
import { callSubgraph } from "../../common/control_flow/call.ts";
import { runLoop } from "../../common/control_flow/loop.ts";
import { removeAxis, runScan } from "../../common/control_flow/scan.ts";
import { defineAtenOp, deriveOp } from "../shared/define.ts";

const getInputs = (c: InferenceContext, start: number, end?: number): TensorInfo[] =>
  c.inputs.slice(start, end).filter((input) => input !== undefined);
const setOutputs = (c: InferenceContext, infos: readonly TensorInfo[]): void =>
  infos.forEach((info, i) => c.setInfo(i, info));

export const cond = defineAtenOp({
  names: "cond",
  operands: "pred, operands",
  positional: ["pred", "true_fn", "false_fn", "operands"],
  attrs: { true_fn: subgraph(), false_fn: subgraph() },
  controlFlow: "branch",
  acceptsUnknownRank: true,
  outputs: ({ true_fn }) => true_fn.outputs.length,
  infer: (c, { true_fn, false_fn }) =>
    runIf(c, { selector: c.info(0), branches: [true_fn, false_fn], inputs: c.inputs.slice(1) }),
});

/** The body returns the carried inputs, which come first. The others are the same at each iteration. */
export const while_loop = defineAtenOp({
  names: "while_loop",
  operands: "operands",
  positional: ["cond_fn", "body_fn", "operands"],
  attrs: { cond_fn: subgraph(), body_fn: subgraph() },
  controlFlow: "loop",
  acceptsUnknownRank: true,
  outputs: ({ body_fn }) => body_fn.outputs.length,
  infer(c, { cond_fn: test, body_fn: body }) {
    const carriedCount = body.outputs.length, additional = getInputs(c, carriedCount);
    const state = getInputs(c, 0, carriedCount);
    const inputs = (carried: readonly TensorInfo[]): TensorInfo[] => [...carried, ...additional];
    setOutputs(c, runLoop(c, { body, test, testInputs: additional, state, inputs }).state);
  },
});

/** Runs the body on each slice of `xs` along axis 0, and returns the final state and the stacked outputs. */
export const scan = defineAtenOp({
  names: "scan",
  operands: "init, xs, additional_inputs",
  positional: ["combine_fn", "init", "xs", "additional_inputs"],
  attrs: { combine_fn: subgraph(), init_count: int(0), xs_count: int(1) },
  controlFlow: "loop",
  acceptsUnknownRank: true,
  outputs: ({ combine_fn }) => combine_fn.outputs.length,
  infer(c, { combine_fn: body, init_count, xs_count }) {
    const end = init_count + xs_count;
    const state = getInputs(c, 0, init_count), scanned = getInputs(c, init_count, end);
    setOutputs(c, runScan(c, { body, state, scanned, additional: getInputs(c, end) }));
  },
});
export const map_impl = deriveOp("map_impl", scan, {
  operands: "xs, additional_inputs",
  positional: ["combine_fn", "xs", "additional_inputs"],
});

/** The body combines two slices of each of `xs`, so it is a scan whose state is such a slice. */
export const associative_scan = deriveOp("associative_scan", map_impl, {
  infer(c, { combine_fn: body, xs_count }) {
    const scanned = getInputs(c, 0, xs_count), state = scanned.map((info) => removeAxis(c, info, 0));
    runScan(c, { body, state, scanned, additional: getInputs(c, xs_count) });
    scanned.forEach(({ shape, dtype }, i) => c.setOutput(i, shape, dtype ?? null));
  },
});

const CALL = { body: subgraph() };

/** An op that calls `body` once. `leading` names the arguments before the body's inputs. */
const defineCallOp = <A extends typeof CALL>(names: string, attrs: A, leading = "body"): Op<A> =>
  defineAtenOp<typeof CALL>({
    names,
    operands: "operands",
    positional: [...leading.split(", "), "operands"],
    attrs,
    acceptsUnknownRank: true,
    outputs: ({ body }) => body.outputs.length,
    infer: (c, { body }) => callSubgraph(c, body),
  }) as Op<A>;

export const wrap_with_set_grad_enabled = defineCallOp(
  "wrap_with_set_grad_enabled",
  CALL,
  "enable_grad, body",
);
/** The reader gives the ops in an `enabled` body the float types that the export stored. */
export const wrap_with_autocast = defineCallOp(
  "wrap_with_autocast",
  { ...CALL, enabled: bool(true) },
  "device_type, dtype, enabled, cache_enabled, body",
);
export const invoke_subgraph = defineCallOp("invoke_subgraph", CALL, "body, identifier");
export const wrap = defineCallOp("wrap strict_mode tag_activation_checkpoint", CALL);
