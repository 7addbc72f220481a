import { createArgumentError, createNameError, InputError } from "../base/mod.ts";
import { getConditionSymbols, printCondition } from "../dim/mod.ts";
import { Graph } from "../graph/mod.ts";
import { inferBidirectional } from "./backward.ts";
import { type InferOptions, parseSettings } from "./engine/options.ts";
import { runGraph } from "./engine/run.ts";
import { type DiagnosticNoteProvider, Inference } from "./inference.ts";

/** Infers every tensor of `graph`. An invalid graph gives error diagnostics; invalid `options` throw. */
export function inferForward(
  graph: Graph,
  options: InferOptions = {},
  notes?: DiagnosticNoteProvider,
): Inference {
  if (!(graph instanceof Graph)) {
    throw createArgumentError("infer", "graph", "a Graph", graph);
  }
  const settings = parseSettings(options), { known } = options;
  const [leadingName] = graph.symbols.variadic;
  if (known && leadingName !== undefined) {
    throw new InputError(
      `an input has the leading axes *${leadingName}; give it a fixed rank, or use bindShapes`,
      {
        context: 'Cannot use the option "known"',
      },
    );
  }
  const run = known
    ? inferBidirectional(graph.snapshot(), { settings, known: { ...known } })
    : runGraph(graph.snapshot(), settings);
  const { all } = run.driver.symbols;
  for (const condition of settings.assume) {
    const name = getConditionSymbols(condition).find((name) => !all.has(name));
    if (name === undefined) continue;
    const context = `Cannot assume ${printCondition(condition)}`;
    throw createNameError(context, `there is no symbol ${name}`, name, all.keys());
  }
  return new Inference(run, notes);
}
