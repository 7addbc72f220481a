/** Walks the calls of a functional model in topological order. */

import { quote } from "../../base/mod.ts";
import type { Tensor } from "../../graph/mod.ts";
import { DamagedError } from "../shared/errors.ts";
import { asList, asObject, type Json } from "../shared/json.ts";
import { type Call, type LayerConfig, readEndpoints } from "./layer_config.ts";
import { listReferences, type TensorReference } from "./serialization.ts";

/** One call of a layer, with what the model records of its outputs. */
export interface CallSite extends Call {
  readonly layer: LayerConfig;
  readonly callIndex: number;
  /** By output index, the stored type of each output that is used. */
  readonly usedOutputs: ReadonlyMap<number, Json>;
  resolve(reference: TensorReference): Tensor;
}

interface PendingCall extends Omit<CallSite, "resolve"> {
  readonly usedOutputs: Map<number, Json>;
  readonly references: readonly TensorReference[];
  outputs?: readonly Tensor[];
  isVisiting?: boolean;
}

/** Calls `addCall` for each call in `model`, whose inputs are `inputs`, and returns the model's outputs. */
export function walkFunctional(
  model: LayerConfig,
  inputs: readonly Tensor[],
  addCall: (site: CallSite) => readonly Tensor[],
): Tensor[] {
  const callsByLayer = new Map(model.layers.map((layer): [string, PendingCall[]] => [
    layer.name,
    layer.calls.map((call, callIndex) => ({
      ...call,
      layer,
      callIndex,
      usedOutputs: new Map(),
      references: listReferences([call.args, call.kwargs]),
    })),
  ]));
  const inputByName = new Map(
    readEndpoints(model.config.input_layers).map(({ layerName }, i) => [layerName, inputs[i]]),
  );
  const calls = [...callsByLayer.values()].flat(), outputs = readEndpoints(model.config.output_layers);
  const references = [...calls.flatMap((call) => call.references), ...outputs];

  // A nested model's own construction is its call 0 in Keras 2, and in Keras 3 only among the `output_layers`.
  const isKeras3 = calls.some(({ layer }) => "args" in asObject(asList(layer.entry.inbound_nodes)[0]));
  const outputSet = new Set(outputs), byLayer = Map.groupBy(references, ({ layerName }) => layerName);
  function findCall(reference: TensorReference): PendingCall | undefined {
    const { layerName, callIndex } = reference;
    if (inputByName.get(layerName)) return undefined;
    const candidates = callsByLayer.get(layerName) ?? [], layer = candidates[0]?.layer;
    const startsAtOne = layer?.isModel && callIndex > 0 &&
      (callIndex === candidates.length || isKeras3 && layer.isFunctional && outputSet.has(reference) ||
        byLayer.get(layerName)!.every((other) => other.callIndex > 0));
    const call = candidates[callIndex - (startsAtOne ? 1 : 0)];
    if (!call) {
      throw new DamagedError(
        `the model ${quote(model.name)} has no call ${callIndex} of a layer ${quote(layerName)}`,
      );
    }
    return call;
  }
  const producers = new Map(references.map((reference) => [reference, findCall(reference)]));
  for (const [{ outputIndex, declaration }, call] of producers) {
    call?.usedOutputs.set(outputIndex, { ...declaration, ...call.usedOutputs.get(outputIndex) });
  }

  function resolve(reference: TensorReference): Tensor {
    const { layerName, outputIndex } = reference;
    const tensor = inputByName.get(layerName) ?? producers.get(reference)!.outputs![outputIndex];
    if (!tensor) throw new DamagedError(`the layer ${quote(layerName)} has no output ${outputIndex}`);
    return tensor;
  }

  // The calls of a shared layer are listed together, so the file's order is not topological.
  for (const stack = calls.toReversed(); stack.length > 0;) {
    const call = stack.at(-1)!;
    const sources = call.references.flatMap((reference) => producers.get(reference) ?? []);
    const missing = sources.filter(({ outputs }) => !outputs);
    if (missing.length === 0) {
      call.outputs ??= addCall({ ...call, resolve });
      stack.pop();
    } else if (call.isVisiting) {
      throw new DamagedError(`the layer ${quote(call.layer.name)} depends on its own output`);
    } else {
      call.isVisiting = true;
      for (const producer of missing.reverse()) stack.push(producer);
    }
  }
  return outputs.map(resolve);
}
