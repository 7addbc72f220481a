/** Turns a static ONNX export into a dynamic one, or says which constants prevent that. */

import { checkOptions, InputError, quote } from "../base/mod.ts";
import { getConditionSymbols, printCondition } from "../dim/mod.ts";
import { type ModelSource, OnnxDocument, type ReadOptions } from "../formats/mod.ts";
import { type Inference, inferForward } from "../infer/mod.ts";
import type { Registry } from "../rule/mod.ts";
import { toNodeReference } from "./shared/node_reference.ts";
import { tryBindSizes } from "./shared/rerun.ts";
import { getValidConditions } from "./sizes/valid_sizes.ts";
import type { ConstantEdit, Obstacle } from "./static_export/findings.ts";
import { findFixedSymbols, getOverriddenSizes, propagateOverrides } from "./static_export/overridden_axes.ts";
import type { PropagationState } from "./static_export/propagation_state.ts";

/** The options of `makeDynamic`. */
export interface MakeDynamicOptions extends Omit<ReadOptions, "signature"> {
  /** Input shapes with a symbol for each axis to make dynamic: `{ x: "N,3,H,W" }`. */
  readonly inputs: NonNullable<ReadOptions["inputs"]>;
  /** The path to which the model is streamed. Without it, the result has the model's bytes. */
  readonly output?: string;
}

/** The result of `makeDynamic`. */
export interface DynamicModel {
  /** Nothing is written if it is `refused`. */
  readonly status: "converted" | "refused";
  /** The exported value of each requested symbol. */
  readonly original: Readonly<Record<string, number>>;
  /** The requested symbols that can be made dynamic together; all of them if it is converted. */
  readonly convertible: readonly string[];
  /** The rewritten constants. */
  readonly edits: readonly ConstantEdit[];
  /** Why it is refused. */
  readonly obstacles: readonly Obstacle[];
  /** The shapes of the converted model's outputs, by name; null for an unknown rank. */
  readonly outputs: Readonly<Record<string, readonly (number | string)[] | null>>;
  /** The conditions that the converted model puts on its symbols. */
  readonly constraints: readonly string[];
  /** One for each weights file that is not beside `output`. */
  readonly warnings: readonly string[];
  /** The converted model, if no `output` was given. */
  readonly bytes?: Uint8Array;
}

interface Conversion {
  readonly document: OnnxDocument;
  readonly inference: Inference;
  readonly edits: readonly ConstantEdit[];
}

const CONTEXT = "Cannot make the model dynamic";

/** Throws unless the overrides replace static dimensions with symbols, and change nothing else. */
function checkOverrides(inference: Inference, original: DynamicModel["original"]): void {
  for (const input of inference.graph.inputs) {
    const replaced = inference.graph.graph.replacedSizes.get(input) ?? [];
    inference.of(input).dims?.forEach((dim, axis) => {
      const size = replaced[axis];
      if (size === undefined || size === (dim.name === undefined ? dim.value : original[dim.name])) return;
      const detail = dim.name === undefined
        ? `must be ${size} or a symbol, got ${dim}; annotate --bind gives a dynamic model other fixed sizes`
        : `is ${size}, but ${dim} is ${
          original[dim.name]
        } on another axis; give the two axes different symbols`;
      throw new InputError(`axis ${axis} of ${quote(input.name)} ${detail}`, { context: CONTEXT });
    });
  }
  if (Object.keys(original).length > 0) return;
  throw new InputError("give a static axis of an input a symbol, as in --input x=N,3,H,W", {
    context: CONTEXT,
  });
}

/** Checks the rewritten model by inference, independently of the propagation that produced it. */
function verifyConversion(before: Inference, after: Inference, state: PropagationState): Obstacle[] {
  const { sizes, symbols, batchSymbol } = state.settings;
  function createObstacle(node = after.graph.nodes[0]!, affected = symbols, values: string[] = []): Obstacle {
    const constant = { node: toNodeReference(node), tensor: node.outputs[0]?.name ?? node.name };
    return { ...constant, kind: "elements", values, symbols: affected, isSilent: false, cause: "constraint" };
  }
  if (after.errors.length > 0) return after.errors.map(({ node }) => createObstacle(node));
  const expected = tryBindSizes(before, sizes)!, actual = tryBindSizes(after, sizes);
  const changed = before.graph.nodes.find(({ outputs }) =>
    outputs.some((tensor) => {
      if (!tensor || !after.graph.graph.find(tensor.name)) return false;
      const shape = expected.of(tensor).toNumbers();
      return !actual || shape && `${shape}` !== `${actual.of(tensor.name).toNumbers()}`;
    })
  );
  if (changed) return [createObstacle(changed)];

  const exported = Object.fromEntries(symbols.map((name) => [name, sizes[name]!]));
  const fixed = new Set(findFixedSymbols(after, exported));
  const rejectsBatch = (size: number): boolean => !tryBindSizes(after, { ...sizes, [batchSymbol!]: size });
  if (batchSymbol && [1, 2, 3].some(rejectsBatch)) fixed.add(batchSymbol);
  const explained = state.findings.filter((finding) => "cause" in finding)
    .map((weight) => ({ ...weight, symbols: weight.symbols.filter((symbol) => fixed.has(symbol)) }))
    .filter((weight) => weight.symbols.length > 0);
  const unexplained = fixed.difference(new Set(explained.flatMap((weight) => weight.symbols)));
  return [
    ...explained,
    ...[...unexplained].map((symbol) => {
      const last = after.constraints.findLast(({ condition }) =>
        getConditionSymbols(condition).includes(symbol)
      );
      return createObstacle(last?.node, [symbol], last ? [printCondition(last.condition)] : []);
    }),
  ];
}

/** Converts the model with the symbols that `inference` gives its inputs. */
async function convertModel(
  registry: Registry,
  document: OnnxDocument,
  inference: Inference,
  inputs: MakeDynamicOptions["inputs"],
): Promise<Conversion | Obstacle[]> {
  const state = propagateOverrides(inference, getOverriddenSizes(inference));
  if (!state) {
    const [error] = inferForward(await document.readGraph(registry, {})).errors;
    const detail = error?.message ?? "no sample value of its dynamic axes is valid; give them numbers";
    throw new InputError(detail, { context: CONTEXT });
  }
  // The constraints of the result decide whether a weight allows other values of an axis.
  const obstacles = state.findings.filter((finding) => "cause" in finding).filter(({ cause }) =>
    cause !== "weight"
  );
  if (obstacles.length > 0) return obstacles;
  const patched = await document.applyPatch(state.editor.createPatch());
  const result = inferForward(await patched.readGraph(registry, inputs)),
    failures = verifyConversion(inference, result, state);
  if (failures.length > 0) return failures;
  const edits = state.findings.filter((finding) => "replacement" in finding);
  return { document: patched, inference: result, edits };
}

/** Adds to `obstacles` until the symbols that none of them names convert, and returns those symbols. */
async function findConvertibleSymbols(
  registry: Registry,
  document: OnnxDocument,
  inference: Inference,
  obstacles: Obstacle[],
): Promise<string[]> {
  const entries = Object.entries(getOverriddenSizes(inference)), { graph } = inference.graph;
  while (true) {
    const blocked = Object.fromEntries(
      entries.filter(([name]) => obstacles.some((o) => o.symbols.includes(name))),
    );
    const remaining = entries.map(([name]) => name).filter((name) => !Object.hasOwn(blocked, name));
    if (remaining.length === 0) return [];
    const inputs = Object.fromEntries(
      [...graph.replacedSizes.keys()].map((input) => [
        input.name,
        inference.of(input).map((dim) => dim.substitute(blocked)),
      ]),
    );
    const narrowed = inferForward(await document.readGraph(registry, inputs));
    const result = await convertModel(registry, document, narrowed, inputs);
    if (!Array.isArray(result)) return remaining;
    obstacles.push(...result);
  }
}

/** `makeDynamic` with the ops of `registry`. */
export async function makeDynamicWith(
  registry: Registry,
  source: ModelSource,
  options: MakeDynamicOptions,
): Promise<DynamicModel> {
  checkOptions("makeDynamic", options, ["inputs", "output", "registry", "signal", "timeout"]);
  const { inputs = {}, output } = options;
  const document = await OnnxDocument.open(source, options, (label) => `Cannot make ${label} dynamic`);
  if (output !== undefined) document.checkOutput(output);
  const inference = inferForward(await document.readGraph(registry, inputs)),
    original = getOverriddenSizes(inference);
  checkOverrides(inference, original);
  const empty = { original, edits: [], obstacles: [], outputs: {}, constraints: [], warnings: [] };

  const result = await convertModel(registry, document, inference, inputs);
  if (Array.isArray(result)) {
    const convertible = await findConvertibleSymbols(registry, document, inference, result);
    return { status: "refused", ...empty, convertible, obstacles: result };
  }
  const annotated = await result.document.annotate(result.inference), { graph } = result.inference;
  return {
    status: "converted",
    ...empty,
    convertible: Object.keys(original),
    edits: result.edits,
    outputs: Object.fromEntries(
      graph.outputs.map((tensor) => [tensor.name, result.inference.of(tensor).toJSON()]),
    ),
    constraints: getValidConditions(result.inference).map((condition) => printCondition(condition)),
    ...output === undefined ? { bytes: annotated.encode() } : { warnings: await annotated.write(output) },
  };
}
