/** The first step of each model command. It loads analyses and messages only if they can be needed. */

import { lazyRegistry } from "../../ops/domains.ts";
import { InputError, mapValues } from "../base/mod.ts";
import type { Bindings } from "../dim/mod.ts";
import { readModelWith } from "../formats/read_model.ts";
import { parseShape } from "../formula/mod.ts";
import type { Graph } from "../graph/mod.ts";
import { type Inference, inferForward, type InferOptions } from "../infer/mod.ts";
import { type Command, isFullJsonReport, type Outcome } from "./command.ts";
import type { Request } from "./options.ts";
import { parseBindings, parsePairs, parseValues } from "./parse_values.ts";

/** A model's inference, without and with the sizes of `--bind`. */
export interface Model {
  readonly inference: Inference;
  readonly bound: Inference;
  readonly bindings: Bindings | undefined;
}

/** `infer`. If `isFinal`, nothing binds or queries the result, so only an error needs the notes' analyses. */
async function inferGraph(graph: Graph, options: InferOptions, isFinal: boolean): Promise<Inference> {
  const withoutNotes = isFinal ? inferForward(graph, options) : undefined;
  if (withoutNotes?.errors.length === 0) return withoutNotes;
  const { infer } = await import("../report/messages/advisor.ts");
  return infer(graph, options);
}

/** Throws for a model with static inputs, explaining how to make its axes dynamic. */
async function checkHasSymbols(inference: Inference): Promise<void> {
  if (inference.symbols.length > 0) return;
  const { getStaticInputs } = await import("../analysis/static_export/static_inputs.ts");
  const { describeStaticInputs } = await import("../report/messages/static_export.ts");
  const fixed = getStaticInputs(inference);
  const lines = fixed ? describeStaticInputs("Cannot choose sizes, since the model's are fixed", fixed) : [];
  if (lines.length > 0) throw new InputError(lines.join("\n"));
}

/** Reads and infers the model at `source`, with the options of `request`. */
export async function loadModel(
  request: Request,
  source: string,
  setPhase: Parameters<Command>[1],
): Promise<Model> {
  const { options } = request;
  const bindings = options.bind.length > 0 ? parseBindings("bind", options.bind) : undefined;
  const values = mapValues(parsePairs("value", options.value), parseValues);
  const known = options.known.length > 0
    ? mapValues(parsePairs("known", options.known), parseShape)
    : undefined;
  const inputs = parsePairs("input", options.input, "*");
  setPhase("Reading");
  const signature = options.signature.at(-1),
    graph = await readModelWith(lazyRegistry, source, { inputs, signature });
  setPhase("Inferring shapes");
  const isFinal = isFullJsonReport(request) && !bindings;
  const inference = await inferGraph(graph, { assume: options.assume, values, known }, isFinal);
  if (bindings || options.near.length > 0) await checkHasSymbols(inference);
  const bound = bindings ? inference.bind(bindings) : inference;
  return { inference, bound, bindings };
}

/** A command that starts by inferring the model that its first operand names. */
export function defineModelCommand(
  runQuery: (request: Request, model: Model) => Outcome | Promise<Outcome>,
): Command {
  return async (request, setPhase) => {
    const { options, operands: [source] } = request;
    const model = await loadModel(request, source!, setPhase), { inference, bound } = model;
    setPhase("Analyzing");
    const outcome = await runQuery(request, model);
    if (bound.errors.length === 0) return outcome;
    const unmodifiedGraph = options.input.length > 0 &&
      await readModelWith(lazyRegistry, source!, { signature: options.signature.at(-1) });
    const { describeNearestInputs } = await import("../report/messages/nearest.ts");
    const advice = unmodifiedGraph
      ? describeNearestInputs(inference, await inferGraph(unmodifiedGraph, {}, false))
      : [];
    return { status: 1, ...outcome, messages: [...outcome.messages ?? [], ...advice] };
  };
}
