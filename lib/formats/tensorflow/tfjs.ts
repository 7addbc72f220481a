/** A TensorFlow.js graph model's `model.json`: a GraphDef as JSON, whose constants lie in shards beside it. */

import type { Int64 } from "../shared/decode_elements.ts";
import type { DType } from "../../shape/mod.ts";
import { createReadError, DamagedError } from "../shared/errors.ts";
import type { ModelFiles } from "../shared/model_files.ts";
import { createConstant, toDeclaredDim } from "./attr_value.ts";
import {
  type Endpoint,
  FunctionAttribute,
  type FunctionDef,
  type ModelDef,
  type NodeDef,
  type ShapeAttribute,
  UNRESOLVED,
} from "./definitions.ts";
import { toDType } from "./dtypes.ts";
import { asList, asNumber, asObject, asString, type Json, parseJsonObject } from "../shared/json.ts";
import { readWeights, type Weights } from "./tfjs_weights.ts";

/** The model that the text of a `model.json` describes. */
export function readTfjs(text: string, files: ModelFiles): ModelDef {
  const file = parseJsonObject(text), topology = asObject(file.modelTopology);
  if (file.format === "layers-model" || topology.model_config || topology.class_name) {
    throw createReadError(
      "it is a TF.js layers model, which holds no graph; " +
        "convert it with `tensorflowjs_converter --output_format=tfjs_graph_model`",
      "unsupported-format",
    );
  }
  if (!Array.isArray(topology.node)) {
    throw createReadError("it is JSON, but not a TF.js graph model's model.json");
  }
  const weights = readWeights(asList(file.weightsManifest), files);
  const library = new Map<string, () => FunctionDef>(), outputArguments = new Map<string, string[]>();
  for (const definition of asList(asObject(topology.library).function).map(asObject)) {
    const { name, outputArg } = asObject(definition.signature);
    library.set(asString(name), () => readFunction(definition, weights));
    outputArguments.set(asString(name), readNames(outputArg));
  }
  const served = asObject(file.signature ?? asObject(file.userDefinedMetadata).signature);
  const [inputs, outputs] = [readEndpoints(served.inputs), readEndpoints(served.outputs)];
  return {
    nodes: topology.node.map((node) => readNode(asObject(node), weights)),
    library,
    outputArguments,
    // The converter leaves the version out, and is newer than every change of semantics.
    producer: Infinity,
    signature: outputs.length > 0 ? { inputs, outputs } : undefined,
    warnings: weights.warnings,
  };
}

function readEndpoints(map: unknown): Endpoint[] {
  return Object.entries(asObject(map)).map(([key, value]) => {
    const { name, dtype, tensorShape } = asObject(value);
    return { key, tensor: asString(name) || key, dtype: readDType(dtype), shape: readShape(tensorShape) };
  });
}

const readNames = (list: unknown): string[] => asList(list).map((item) => asString(asObject(item).name));

function readFunction({ signature, nodeDef, ret, controlRet }: Json, weights: Weights): FunctionDef {
  const { inputArg, outputArg } = asObject(signature);
  return {
    parameters: readNames(inputArg),
    nodes: asList(nodeDef).map((node) => readNode(asObject(node), weights)),
    results: readNames(outputArg).map((name) => asString(asObject(ret)[name]) || name),
    effects: Object.values(asObject(controlRet)).map(asString),
  };
}

function readNode(node: Json, weights: Weights): NodeDef {
  const name = asString(node.name), op = asString(node.op), attrs = asObject(node.attr);
  if (!name || !op) throw new DamagedError("a node has no name or no op");
  const reads = asList(node.input).map(asString);
  return {
    name,
    op,
    inputs: reads.filter((input) => input[0] !== "^"),
    controls: reads.filter((input) => input[0] === "^").map((input) => input.slice(1)),
    attribute(key: string): unknown {
      const [kind, value] = Object.entries(asObject(attrs[key]))[0] ?? [];
      if (kind === "tensor") {
        const { dtype, tensorShape } = asObject(value);
        return createConstant(
          readDType(dtype),
          readShape(tensorShape),
          (type, count) => weights.getElements(name, type, count),
        );
      }
      if (kind !== "list") return readItem(kind, value);
      return Object.entries(asObject(value)).flatMap(([kind, items]) =>
        asList(items).map((x) => readItem(kind, x))
      );
    },
  };
}

function readItem(kind: string | undefined, value: unknown): unknown {
  switch (kind) {
    case "s":
      return decodeString(value);
    case "i":
      return readInteger(value);
    case "f":
      return Math.fround(asNumber(value));
    case "b":
      return value === true;
    case "type":
      return readDType(value);
    case "shape":
      return readShape(value);
    case "func":
      return new FunctionAttribute(asString(asObject(value).name));
    case "placeholder":
      return UNRESOLVED;
  }
}

/** TF.js takes a string attribute as base64 or as an array of bytes. */
function decodeString(value: unknown): string {
  if (Array.isArray(value)) return new TextDecoder().decode(Uint8Array.from(value, asNumber));
  try {
    return atob(asString(value));
  } catch {
    throw new DamagedError("an attribute's text is not in base64");
  }
}

function readInteger(value: unknown): Int64 {
  const rounded = asNumber(value);
  return Number.isSafeInteger(rounded) || !/^-?\d{1,20}$/.test(asString(value))
    ? rounded
    : BigInt(asString(value));
}

const readDType = (value: unknown): DType | undefined =>
  toDType(typeof value === "number" ? value : asString(value));

function readShape(value: unknown): ShapeAttribute {
  const { dim, unknownRank } = asObject(value);
  return unknownRank ? "unknown" : asList(dim).map((item) => toDeclaredDim(asNumber(asObject(item).size)));
}
