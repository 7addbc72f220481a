/** Puts an inference's shapes into a model's declared values, and touches no other byte. */

import { InputError } from "../../base/mod.ts";
import { getBuilder, Graph, type Node, type Tensor } from "../../graph/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import { ONNX_DTYPES } from "../../schemas/onnx_dtypes.ts";
import type { DType, TensorInfo } from "../../shape/mod.ts";
import type { ByteSource } from "../shared/byte_source.ts";
import { encode } from "../shared/protobuf/reader.ts";
import {
  createFieldReader,
  type FieldRange,
  findFields,
  type Piece,
  type Range,
  rewriteFields,
  splice,
  wrapInField,
} from "../shared/protobuf/splice.ts";
import { DimParams } from "./dim_params.ts";
import { ATTRIBUTE, GRAPH, MODEL, NODE } from "./schema.ts";
import { type DeclaredValue, readValue } from "./types.ts";
import { TypeWriter } from "./write_type.ts";

const isTensorType = (dtype: DType | undefined): dtype is DType => ONNX_DTYPES.indexOf(dtype) > 0;

const createMismatchError = (): InputError =>
  new InputError("the inference is of another graph, or of an edited one", {
    context: "Cannot annotate the model",
  });

/** The info of each tensor. A subgraph that ran more than once has no single shape for a tensor. */
function collectTensorInfos(inference: Inference): Map<Tensor, TensorInfo> {
  const runs = Map.groupBy(inference.frames, ({ graph }) => graph.graph);
  const entries = inference.tensors().filter(({ tensor }) => runs.get(tensor.graph)?.length === 1);
  return new Map(entries.map(({ tensor, info }) => [tensor, info]));
}

class Annotator {
  readonly #source: ByteSource;
  readonly #infos: ReadonlyMap<Tensor, TensorInfo>;
  readonly #names: DimParams;
  readonly #types = new TypeWriter();
  /** Whether an input's static dimension was overridden, which invalidates every declared dimension. */
  #isStale = false;

  constructor(source: ByteSource, inference: Inference) {
    this.#source = source;
    this.#infos = collectTensorInfos(inference);
    this.#names = new DimParams(inference);
  }

  annotateGraph(range: Range, graph: Graph, nodes: readonly Node[]): Piece[] {
    if (!graph.parent) this.#compareInputs(range, graph);
    const nodesById = nodes.toSorted((a, b) => a.id - b.id), declared = new Set<Tensor | undefined>();
    let nodeIndex = 0;
    const pieces = splice(this.#source, range, (field) => {
      if (field.number === GRAPH.node) return this.#annotateNode(field, nodesById[nodeIndex++]);
      if (field.number < GRAPH.input || field.number > GRAPH.valueInfo) return undefined;
      const value = readValue(createFieldReader(this.#source, field)),
        tensor = getBuilder(graph).tensorsByName.get(value.name);
      declared.add(tensor);
      return this.#annotateValue(field, value, tensor, graph);
    }) ?? [range];
    if (nodeIndex !== nodes.length) throw createMismatchError();

    const values = nodesById.flatMap((node) => node.outputs).flatMap((tensor) => {
      const info = tensor && !declared.has(tensor) ? this.#infos.get(tensor) : undefined;
      if (!isTensorType(info?.dtype)) return [];
      return this.#types.declare(tensor!.name, info.dtype, this.#names.resolveDims(tensor!, info.shape));
    });
    return [...pieces, encode([GRAPH.valueInfo, values])];
  }

  #compareInputs(range: Range, graph: Graph): void {
    const inputs = new Set(graph.inputs);
    for (const { name, type } of findFields(this.#source, range, GRAPH.input).map(readValue)) {
      const tensor = getBuilder(graph).tensorsByName.get(name);
      if (!tensor) throw createMismatchError();
      const shape = inputs.has(tensor) ? this.#infos.get(tensor)?.shape : undefined;
      this.#isStale ||= !!shape &&
        !!type.dims?.some((size, axis) => typeof size === "number" && shape.at(axis)?.value !== size);
    }
  }

  /** The field for a value that the file declares already. */
  #annotateValue(
    field: FieldRange,
    { type }: DeclaredValue,
    tensor: Tensor | undefined,
    graph: Graph,
  ): Piece[] | undefined {
    const info = tensor && this.#infos.get(tensor), dtype = type.dtype ?? info?.dtype;
    if (!isTensorType(dtype) || type.isSparse) {
      return this.#isStale && field.number === GRAPH.valueInfo ? [] : undefined;
    }
    let sizes = info && this.#names.resolveDims(tensor, info.shape);
    // A runtime feeds a loop's counter and condition in the rank that the body declares for them.
    if (graph.parent && field.number === GRAPH.input && type.dims && sizes?.length !== type.dims.length) {
      sizes = undefined;
    }
    if (this.#isStale) sizes ??= type.dims?.map(() => null);
    const old = this.#source.read(field.start, field.end);
    return sizes && [encode([field.number, this.#types.retype(old, dtype, sizes)])];
  }

  /** The field for a node, if it has subgraphs. */
  #annotateNode(field: FieldRange, node: Node | undefined): Piece[] | undefined {
    const source = this.#source, output = findFields(source, field, NODE.output).next().value?.string() ?? "";
    if (!node || output !== (node.outputs[0]?.name ?? "")) throw createMismatchError();
    if (!Object.values(node.attrs).some((value) => value instanceof Graph && value.parent)) return undefined;
    const pieces = rewriteFields(source, field, NODE.attribute, (attribute) => {
      const inner =
        node.attrs[findFields(source, attribute, ATTRIBUTE.name).toArray().at(-1)?.string() ?? ""];
      if (!(inner instanceof Graph)) return undefined;
      return rewriteFields(
        source,
        attribute,
        ATTRIBUTE.graph,
        (range) => this.annotateGraph(range, inner, inner.nodes),
      );
    });
    return pieces && wrapInField(GRAPH.node, pieces);
  }
}

export function annotateModel(source: ByteSource, inference: Inference): Piece[] {
  const annotator = new Annotator(source, inference), { graph, nodes } = inference.graph;
  const model = { start: 0, end: source.size };
  return rewriteFields(source, model, MODEL.graph, (range) => annotator.annotateGraph(range, graph, nodes))!;
}
