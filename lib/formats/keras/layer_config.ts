/** The serialized layers and models of Keras 2 and 3, in one form. */

import { asList, asObject, asString, type Json } from "../shared/json.ts";
import { checkNesting } from "../shared/limits.ts";
import {
  decodeValue,
  isReferenceList,
  listReferences,
  mapChildren,
  stripLiterals,
  TensorReference,
} from "./serialization.ts";

/** The decoded arguments of one call of a layer. */
export interface Call {
  readonly args: readonly unknown[];
  readonly kwargs: Json;
}

export const CUSTOM_DOMAIN = "keras.custom";

const MODEL_CLASSES = ["Functional", "Model", "Sequential", "Pipeline"];
/** Keras 2 ships with TensorFlow and as `tf_keras`. */
const BUILT_IN_MODULE = /^(tf_keras|keras|tensorflow\.python\.keras)(\.|$)/;
/** Classes of Keras that run the user's code. */
const OPAQUE_CLASSES = ["Lambda", "TFSMLayer", "TorchModuleWrapper", "JaxLayer", "FlaxLayer"];

/** A layer, a `keras.ops` operation or a model. */
export class LayerConfig {
  readonly entry: Json;
  readonly className: string;
  readonly config: Json;
  readonly name: string;

  constructor(serialized: unknown) {
    const entry = this.entry = asObject(serialized);
    // A legacy file writes a registered class as `package>Class`.
    this.className = asString(entry.class_name).split(">").at(-1)!;
    // Before Keras 2.2.3, a Sequential model's configuration was the list of its layers.
    this.config = Array.isArray(entry.config) ? { layers: entry.config } : asObject(entry.config);
    this.name = asString(entry.name) || asString(this.config.name) || this.className;
  }

  /** Whether it lists its layers and their wiring. A subclass of a functional model may do so too. */
  get isFunctional(): boolean {
    return Array.isArray(this.config.layers) && "output_layers" in this.config;
  }

  get isModel(): boolean {
    return this.isFunctional || Array.isArray(this.config.layers) && MODEL_CLASSES.includes(this.className);
  }

  get layers(): LayerConfig[] {
    return asList(this.config.layers).map((layer) => new LayerConfig(layer));
  }

  /** Whether its class is the user's, even if it has the name of one of Keras's. */
  get isCustom(): boolean {
    const { module, registered_name, class_name } = this.entry;
    if (OPAQUE_CLASSES.includes(this.className) || asString(class_name).includes(">")) return true;
    if (typeof module === "string") return !BUILT_IN_MODULE.test(module);
    // Legacy files have no modules, and `Attention` is a common name for a user's layer.
    return typeof registered_name === "string" && module === null ||
      this.className === "Attention" && !("use_scale" in this.config);
  }

  /** The domain of its op. A wrapper of a custom layer or cell is custom too. */
  getDomain(depth = 0): string {
    checkNesting(depth, "layers");
    const { layer, backward_layer, cell, cells } = this.config;
    const wrapped = [layer, backward_layer, cell, cells].flat().filter((item) =>
      "class_name" in asObject(item)
    );
    const hasCustomPart = wrapped.map((item) => new LayerConfig(item))
      .some((part) =>
        !/^(Stacked|Simple|Conv)?(RNN|GRU|LSTM)(Cells?|\dD)?$/.test(part.className) ||
        part.getDomain(depth + 1) === CUSTOM_DOMAIN
      );
    if (this.isCustom || hasCustomPart) return CUSTOM_DOMAIN;
    const { module } = this.entry;
    // Without a module, an operation differs from a layer of the same name in having no `trainable`.
    const isOperation = typeof module === "string"
      ? /\.ops(\.|$)/.test(module)
      : !("trainable" in this.config) && "args" in asObject(asList(this.entry.inbound_nodes)[0]);
    return isOperation ? "keras.ops" : "keras";
  }

  /** Its configuration as attributes. A policy gives `dtype`, the compute type, `variable_dtype` and `quantization`. */
  readAttributes(): Record<string, unknown> {
    const attrs = asObject(stripLiterals(decodeValue(this.config)));
    const policy = asObject(asObject(attrs.dtype).config);
    const name = asString(attrs.dtype) || asString(policy.name) || asString(policy.source_name);
    const [, mode = policy.mode, type] = name.match(/^(?:(.*)_from_)?(?:mixed_)?(.*)$/s)!;
    const storesComputeType = type && !name.includes("mixed_") && /^(b?float16|float64)$/.test(type);
    return {
      ...attrs,
      dtype: type || undefined,
      ...storesComputeType ? { variable_dtype: type } : {},
      ...mode ? { quantization: mode, amax_history_length: policy.amax_history_length } : {},
    };
  }

  /** The shape that an input layer, or the first layer of a Sequential model, declares. */
  get batchShape(): unknown {
    return decodeValue(this.config.batch_shape ?? this.config.batch_input_shape);
  }

  /** The shapes that its `build` method received. */
  get builtShapes(): unknown[] {
    const { input_shape, shapes_dict } = asObject(decodeValue(this.entry.build_config));
    if (input_shape) return Array.isArray(asList(input_shape)[0]) ? [...asList(input_shape)] : [input_shape];
    const { query_shape, value_shape, key_shape } = {
      ...asObject(shapes_dict),
      ...asObject(decodeValue(this.config)),
    };
    return query_shape ? [query_shape, value_shape, key_shape] : [];
  }

  get calls(): Call[] {
    return asList(this.entry.inbound_nodes).map((node) =>
      !("args" in asObject(node)) ? readLegacyCall(node) : {
        args: asList(decodeValue(asObject(node).args)),
        kwargs: asObject(decodeValue(asObject(node).kwargs)),
      }
    );
  }
}

/** Applies `map` to each `[layer, call, output, kwargs]` list in a nested structure, in order. */
function mapReferenceLists(structure: unknown, map: (list: unknown[]) => unknown, depth = 0): unknown {
  checkNesting(depth, "values");
  const isLeaf = isReferenceList(structure) || asList(structure)[0] === "_CONSTANT_VALUE";
  return isLeaf
    ? map(structure as unknown[])
    : mapChildren(structure, (child) => mapReferenceLists(child, map, depth + 1));
}

/** Keras 2 stores the first argument, and repeats the other arguments by name in each of its tensors. */
function readLegacyCall(node: unknown): Call {
  let kwargs: Json | undefined;
  const argument = mapReferenceLists(node, (list) => {
    kwargs ??= asObject(decodeValue(list[3], true));
    return list[0] === "_CONSTANT_VALUE" ? decodeValue(list[2]) : new TensorReference(list);
  });
  return { args: [argument], kwargs: kwargs ?? {} };
}

/** The tensors of a model's `input_layers` or `output_layers`. Keras flattens a dictionary in the order of its keys. */
export function readEndpoints(structure: unknown): TensorReference[] {
  return listReferences(
    mapReferenceLists(sortKeys(decodeValue(structure)), (list) => new TensorReference(list)),
  );
}

/** `value` with the entries of a dictionary sorted by key. */
export function sortKeys(value: unknown): unknown {
  if (Object.getPrototypeOf(value ?? 0) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value as Json).sort(([a], [b]) => a < b ? -1 : 1));
}
