/** The archives that `torch.export.save` writes. Nothing in them is unpickled. */

import { quote } from "../../base/mod.ts";
import { getBuilder, Graph, type Tensor } from "../../graph/mod.ts";
import { Shape, TensorInfo } from "../../shape/mod.ts";
import { createSignatureError, DamagedError } from "../shared/errors.ts";
import type { ReadContext } from "../shared/format.ts";
import { asList, asObject, asString, readJsonObject } from "../shared/json.ts";
import type { ModelFiles } from "../shared/model_files.ts";
import { PROGRAM_PATH } from "./format.ts";
import { GraphReader } from "./graph_reader.ts";
import { readInputs } from "./inputs.ts";
import {
  decodeArgument,
  decodeTensorMeta,
  decodeUnion,
  SCHEMA_VERSION,
  type TensorMeta,
  ValueName,
} from "./schema.ts";
import { openPayloads } from "./weights.ts";

const WEIGHT_KINDS = ["parameter", "buffer", "tensor_constant"];

/** The program that `signature` names; by default `model`, else the first. */
function selectProgram(
  files: ModelFiles,
  signature: string | undefined,
): Record<"path" | "root" | "name", string> {
  const programs = [...files.entrySizes!.keys()].flatMap((path) => {
    const [isProgram, root = "", name = "model"] = path.match(PROGRAM_PATH) ?? [];
    return isProgram ? { path, root, name } : [];
  });
  const found = programs.find(({ name }) => name === (signature ?? "model"));
  if (found || signature === undefined) return found ?? programs[0]!;
  throw createSignatureError(signature, programs.map(({ name }) => name));
}

export async function readModel(
  files: ModelFiles,
  { registry, inputs, signature }: ReadContext,
): Promise<Graph> {
  const { path, root, name: programName } = selectProgram(files, signature);
  const program = readJsonObject((await files.open(path))!), module = asObject(program.graph_module);
  const json = asObject(module.graph),
    { input_specs: inputSpecs, output_specs: outputSpecs } = asObject(module.signature);
  if (!Array.isArray(inputSpecs)) throw new DamagedError(`${quote(path)} is not an exported program`);
  const specs = inputSpecs.map(decodeUnion).map(([kind, spec]) => ({ kind, spec: asObject(spec) }));
  const outputs = asList(outputSpecs).map(decodeUnion);

  const graph = new Graph(), builder = getBuilder(graph), { major } = asObject(program.schema_version);
  if (typeof major === "number" && major > SCHEMA_VERSION) {
    graph.warnings.push(`The export has schema version ${major}, and is read as version ${SCHEMA_VERSION}`);
  }
  const userInputs = specs.flatMap(({ kind, spec }) => kind === "user_input" ? decodeArgument(spec.arg) : [])
    .filter((item) => item instanceof ValueName);
  for (const { name } of userInputs) builder.getOrCreateTensor(name);
  const storedTypes = new Map<Tensor, TensorMeta>(),
    reader = new GraphReader(graph, json, { registry, storedTypes });
  reader.read((index) => ["user_output", "loss_output"].includes(outputs[index]?.[0] ?? "user_output"));

  const readElements = await openPayloads(files, root, programName), aliases = new Map<string, string>();
  const mutatedBuffers = new Set(outputs.map(([, spec]) => asObject(spec).buffer_name));
  for (const { kind, spec } of specs.filter(({ kind }) => WEIGHT_KINDS.includes(kind))) {
    const { name } = new ValueName(asObject(spec.arg).name, false),
      qualifiedName = asString(spec[`${kind}_name`]);
    const { dtype, sizes } = decodeTensorMeta(asObject(json.tensor_values)[name]),
      isParameter = kind === "parameter";
    const shape = sizes?.every((size) => typeof size === "number") ? Shape.of(sizes) : Shape.UNKNOWN;
    // The stored elements of a buffer that the program updates are those of its first call only.
    const isConstant = !isParameter && !mutatedBuffers.has(qualifiedName) &&
      !reader.isOverwritten(builder.getOrCreateTensor(name));
    const values = isConstant ? await readElements(qualifiedName) : undefined;
    const hasShape = values?.length === shape.toNumbers()?.reduce((a, b) => a * b, 1);
    builder.define(name, new TensorInfo(dtype, shape, hasShape ? values : undefined, { isParameter }));
    aliases.set(name, qualifiedName);
  }
  builder.getAlias = (name) => aliases.get(name);

  const resolveSize = readInputs(graph, userInputs, {
    json,
    ranges: asObject(program.range_constraints),
    overrides: inputs,
  });
  for (const [tensor, { dtype, sizes }] of storedTypes) {
    getBuilder(tensor.graph).declaredTypes.set(tensor, { dtype, dims: sizes?.map(resolveSize) });
  }
  return graph;
}
