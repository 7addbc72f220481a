/** Adds the nodes of a Keras model to a graph. Nested models and wrapped layers are inlined. */

import { quote, unlessFailed } from "../../base/mod.ts";
import { Dim } from "../../dim/mod.ts";
import { getBuilder, type Graph, type NodeMetadata, type NodeParts, type Tensor } from "../../graph/mod.ts";
import { type Op, readAttributes, type Registry } from "../../rule/mod.ts";
import { KERAS_SIGNATURES } from "../../schemas/keras_signatures.ts";
import { declareType, toStoredDims } from "../shared/declared_types.ts";
import { createLimitError } from "../shared/errors.ts";
import { asList, asString, type Json } from "../shared/json.ts";
import { checkNesting } from "../shared/limits.ts";
import { addConstant, bindArguments, createConstant, flattenTensors, type Operands } from "./arguments.ts";
import { type CallSite, walkFunctional } from "./functional.ts";
import { CUSTOM_DOMAIN, LayerConfig } from "./layer_config.ts";
import { listReferences, TensorReference } from "./serialization.ts";
import { collectSharedIds } from "./shared_layers.ts";
import { findTfFunction } from "./tf_functions.ts";

/** Shared nested models multiply the nodes, so a small file could otherwise exhaust the memory. */
const MAX_TENSORS = 200_000;

/** The position of a call in the tree of modules. */
interface Scope {
  /** The name of its node: the path of layer names, with `@N` for a layer's later calls. */
  readonly name: string;
  readonly modules: NonNullable<NodeMetadata["modules"]>;
  /** Equal for all calls of one layer. */
  readonly weightsId: string;
  /** Set unless the file records sharing: the layer's class and name, which are equal in all models that share it. */
  readonly sharingKey?: string;
}

const joinPath = (parent: string, name: string): string => parent ? `${parent}/${name}` : name;

/** A call of `layer` on `inputs`, for layers whose wiring is implicit. */
function createCallSite(
  layer: LayerConfig,
  inputs: readonly Tensor[],
  usedOutputs = new Map<number, Json>(),
): CallSite {
  return {
    layer,
    callIndex: 0,
    args: [inputs.map((_, index) => new TensorReference([layer.name, 0, index]))],
    kwargs: {},
    usedOutputs,
    resolve: ({ outputIndex }) => inputs[outputIndex]!,
  };
}

/** An invalid attribute gives 1. Inference reports it, with the node's name. */
function countOutputs(op: Op, attrs: Json): number {
  return unlessFailed(() => op.outputs?.(readAttributes(op.attrs, attrs, (size) => size))) ?? 1;
}

/** The top-level model of a file. */
export interface ModelSource {
  readonly model: LayerConfig;
  readonly registry: Registry;
  readonly majorVersion: number;
  /** Whether the file marks every layer that several nested models share. */
  readonly recordsSharing: boolean;
  /** By `weightsId`, the input shapes that each layer was built for. They replace the shapes in the file. */
  readonly builtShapes?: ReadonlyMap<string, readonly unknown[]>;
}

export class ModelBuilder {
  readonly #graph: Graph;
  readonly #source: ModelSource;
  readonly #sharedIds: ReadonlyMap<Json, number>;

  constructor(graph: Graph, source: ModelSource) {
    this.#graph = graph;
    this.#source = source;
    this.#sharedIds = collectSharedIds(source.model, source.majorVersion);
  }

  /** Adds the top-level model, and returns its outputs. */
  addRootModel(inputs: readonly Tensor[]): readonly Tensor[] {
    const { model } = this.#source, modules = [{ name: "", className: model.className }];
    return this.#addModel(model, inputs, { name: "", weightsId: "", modules });
  }

  #addModel(model: LayerConfig, inputs: readonly Tensor[], scope: Scope): readonly Tensor[] {
    if (model.isFunctional) return walkFunctional(model, inputs, (site) => this.#addCall(site, scope));
    const layers = model.layers.filter(({ className }) => className !== "InputLayer");
    return layers.reduce((tensors, layer, index) => {
      // The next layer was built for this one's output.
      const [shape] = layers[index + 1]?.builtShapes ?? [];
      return this.#addCall(createCallSite(layer, tensors, new Map([[0, { shape }]])), scope);
    }, inputs);
  }

  #enterLayer(parent: Scope, { layer: { name, className, entry }, callIndex }: CallSite): Scope {
    checkNesting(parent.modules.length, "models");
    const path = joinPath(parent.name, callIndex > 0 ? `${name}@${callIndex}` : name);
    const sharedId = this.#sharedIds.get(entry);
    return {
      name: path,
      modules: [...parent.modules, { name: path, className }],
      weightsId: sharedId !== undefined ? `#${sharedId}` : joinPath(parent.weightsId, name),
      sharingKey: this.#source.recordsSharing ? undefined : `${className} ${name}`,
    };
  }

  #addCall(site: CallSite, parent: Scope): readonly Tensor[] {
    const { layer } = site, { className } = layer, scope = this.#enterLayer(parent, site);
    const toInputs = (value: unknown): (Tensor | undefined)[] =>
      flattenTensors(this.#graph, scope.name, site, value);
    const readFirstArgument = (): Tensor[] =>
      toInputs(site.args[0] ?? Object.values(site.kwargs)[0]).filter((tensor) => !!tensor);
    if (layer.isModel) {
      const op = this.#source.registry.resolve("keras", "ModelOutput");
      return this.#addModel(layer, readFirstArgument(), scope).flatMap((tensor, index) =>
        this.#addNode(scope, op, { inputs: [tensor] }, [`:${index}`])
      );
    }
    if (["TimeDistributed", "SpectralNormalization"].includes(className) && !layer.isCustom) {
      return this.#addWrapper(layer, readFirstArgument(), scope);
    }
    if (["TFOpLambda", "SlicingOpLambda"].includes(className)) return this.#addTfFunction(site, scope);

    const domain = layer.getDomain();
    const found = domain === CUSTOM_DOMAIN ? undefined : this.#source.registry.find(domain, className),
      config = layer.readAttributes();
    // A legacy file names no module, so a user's class may be known only by lacking the built-in one's attributes.
    const isNamesake = found && !layer.entry.module && domain === "keras" &&
      Object.entries(found.attrs).some(([name, { optional }]) => !optional && !(name in config));
    const builtIn = isNamesake ? undefined : found;
    const { inputs, attrs } = bindArguments(
      site,
      builtIn && KERAS_SIGNATURES.get(`${domain}.${className}`),
      toInputs,
    );
    const op = builtIn ?? this.#resolveCustomOp(layer, domain),
      allAttrs = { ...config, ...attrs };
    if ("built_shapes" in op.attrs) {
      allAttrs.built_shapes = this.#source.builtShapes?.get(scope.weightsId) ?? layer.builtShapes;
    }
    return this.#addLayerNode(site, scope, op, { inputs, attrs: allAttrs });
  }

  /** The user's op for the layer's name or its class, else an unsupported op. */
  #resolveCustomOp({ name, className }: LayerConfig, domain: string, opName = className): Op {
    const { registry } = this.#source,
      op = registry.find(CUSTOM_DOMAIN, name) ?? registry.resolve(CUSTOM_DOMAIN, opName);
    const hasNoWeights = domain === "keras.ops" || className === "Lambda";
    return op.parameters ? op : { ...op, parameters: () => hasNoWeights ? Dim.of(0) : undefined };
  }

  #addWrapper(wrapper: LayerConfig, inputs: readonly Tensor[], scope: Scope): readonly Tensor[] {
    const { registry } = this.#source, layer = new LayerConfig(wrapper.config.layer);
    const op = registry.resolve("keras", wrapper.className),
      merge = registry.resolve("keras", "MergeTimeAxis");
    const mergeSteps = (tensor: Tensor, index: number): readonly Tensor[] =>
      this.#addNode(scope, merge, { inputs: [tensor] }, [`/steps:${index}`]);
    const innerInputs = wrapper.className === "TimeDistributed" ? inputs.flatMap(mergeSteps) : inputs;
    const { data_format, depth_multiplier } = layer.config,
      attrs = { data_format, depth_multiplier, layer_class: layer.className };
    return this.#addCall(createCallSite(layer, innerInputs), scope).flatMap((tensor, index) =>
      this.#addNode(scope, op, { inputs: [tensor, inputs[0]], attrs }, [`:${index}`])
    );
  }

  #addTfFunction(site: CallSite, scope: Scope): readonly Tensor[] {
    const path = asString(site.layer.config.function), found = findTfFunction(path, site.kwargs);
    const packTensor = (value: unknown): Tensor | undefined => {
      if (value instanceof TensorReference) return site.resolve(value);
      if (value === null || value === undefined) return undefined;
      if (listReferences(value).length === 0) {
        return addConstant(this.#graph, `${scope.name}/constant`, createConstant(value, false));
      }
      const pack = this.#source.registry.resolve("tf", "Pack");
      return this.#addNode(scope, pack, { inputs: asList(value).map(packTensor) }, ["/stack"])[0];
    };
    const { inputs, attrs } = bindArguments(site, found?.signature, (value, parameter) => {
      if (found?.domain !== "tf") return flattenTensors(this.#graph, scope.name, site, value);
      return (parameter.startsWith("...") ? [value].flat() : [value]).map(packTensor);
    });
    const op = found
      ? this.#source.registry.resolve(found.domain, found.opName)
      : this.#resolveCustomOp(site.layer, "keras.ops", `tf.${path}`);
    const named = found ? { ...op, name: `tf.${path}`, parameters: () => Dim.of(0) } : op;

    return this.#addLayerNode(site, scope, named, { inputs, attrs: found?.mapAttributes?.(attrs) ?? attrs });
  }

  #addLayerNode({ usedOutputs }: CallSite, scope: Scope, op: Op, operands: Operands): readonly Tensor[] {
    const count = usedOutputs.keys().reduce(
      (count, index) => Math.max(count, index + 1),
      countOutputs(op, operands.attrs),
    );
    this.#checkTensorCount(count, scope);
    const suffixes = Array.from({ length: count }, (_, index) => `:${index}`);
    const outputs = this.#addNode(scope, op, operands, suffixes);
    // Stored shapes hold only for the declared inputs, and Keras's own shape functions are not always right.
    if (op.infer || this.#source.builtShapes) return outputs;
    for (const [index, { shape, dtype }] of usedOutputs) {
      const dims = toStoredDims(shape)?.map((size, axis) => axis > 0 ? size : null);
      declareType(outputs[index]!, asString(dtype) || undefined, dims);
    }
    return outputs;
  }

  #checkTensorCount(addedCount: number, { name }: Scope): void {
    if (getBuilder(this.#graph).tensorsByName.size + addedCount <= MAX_TENSORS) return;
    throw createLimitError(`it has more than ${MAX_TENSORS} tensors at the layer ${quote(name)}`);
  }

  /** Adds a node with one output for each of `suffixes`, which follow the name of `scope`. */
  #addNode(
    scope: Scope,
    op: Op,
    operands: Pick<NodeParts, "inputs" | "attrs">,
    suffixes: readonly string[],
  ): readonly Tensor[] {
    this.#checkTensorCount(suffixes.length, scope);
    const builder = getBuilder(this.#graph), { modules, weightsId, sharingKey } = scope;
    const outputs = suffixes.map((suffix) =>
      builder.createTensor(this.#graph.createUniqueName(scope.name + suffix))
    );
    const isMainNode = outputs[0]!.name === `${scope.name}:0`;
    builder.append({
      ...operands,
      op,
      outputs,
      opset: this.#source.majorVersion,
      name: isMainNode ? scope.name : outputs[0]!.name,
      metadata: () => isMainNode ? { modules, weightsId, sharingKey } : { modules },
    });
    return outputs;
  }
}
