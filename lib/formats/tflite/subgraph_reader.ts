/** Turns the subgraphs of a model into graphs. */

import { getBuilder, Graph, type GraphBuilder, type NodeMetadata, type Tensor } from "../../graph/mod.ts";
import type { Registry } from "../../rule/mod.ts";
import { MAX_RANK, TensorInfo } from "../../shape/mod.ts";
import { declareType } from "../shared/declared_types.ts";
import { DamagedError } from "../shared/errors.ts";
import { checkNesting } from "../shared/limits.ts";
import type { Operation } from "../tensorflow/op_resolver.ts";
import { readFlexMap, type Table } from "./flatbuffer.ts";
import type { resolveFlexOperator } from "./flex.ts";
import {
  getItem,
  type Model,
  type OperatorCode,
  type OperatorDef,
  readDType,
  readRankedDims,
  type SubgraphDef,
} from "./model.ts";
import { getNodeName, parseNodeMetadata } from "./node_names.ts";
import { readOptions } from "./options.ts";
import { TENSOR } from "./schema.ts";
import { findVariableDeclarations, getVariableKey } from "./variables.ts";

export const isFlexOperator = ({ name, isCustom }: OperatorCode): boolean =>
  isCustom && name.startsWith("Flex");

/** The state that the subgraphs of one model share. */
export class ModelReader {
  readonly model: Model;
  readonly registry: Registry;
  readonly #resolveFlex: typeof resolveFlexOperator | undefined;
  /** Undefined while the subgraph is being read. */
  readonly #graphs = new Map<number, Graph | undefined>();
  #variableDeclarations: Map<string, Table> | undefined;
  #depth = 0;

  /** `resolveFlex` must be given if the model has a Flex operator. */
  constructor(model: Model, registry: Registry, resolveFlex?: typeof resolveFlexOperator) {
    this.model = model;
    this.registry = registry;
    this.#resolveFlex = resolveFlex;
  }

  /** The graph of a branch, a loop's body or a function. Its caller determines the shapes of its inputs. */
  readonly getSubgraph = (index: number): Graph => {
    if (!this.#graphs.has(index)) {
      checkNesting(++this.#depth, "subgraphs");
      this.#graphs.set(index, undefined);
      const reader = new SubgraphReader(this, index);
      for (const { name } of reader.inputs) getBuilder(reader.graph).addInput(name, TensorInfo.UNKNOWN);
      reader.addNodes();
      reader.declareTypes(() => false);
      this.#graphs.set(index, reader.graph);
      this.#depth--;
    }
    const graph = this.#graphs.get(index);
    if (!graph) throw new DamagedError(`subgraph ${index} calls itself`);
    return graph;
  };

  /** The op and the attributes of `operator`, whose last output is `result`. */
  resolveOperation(operator: OperatorDef, result: Table | undefined): Operation {
    if (isFlexOperator(operator)) {
      return this.#resolveFlex!(this.model.readCustomOptions(operator), this.registry);
    }
    const op = this.registry.resolve("tflite", operator.name), names = Object.keys(op.attrs);
    if (names.length === 0) return { op, attrs: {} };
    const attrs = operator.isCustom
      ? readFlexMap(this.model.readCustomOptions(operator), names)
      : readOptions(operator.table, op.attrs, this.getSubgraph);
    const declaration = operator.name === "VAR_HANDLE"
      ? (this.#variableDeclarations ??= findVariableDeclarations(this.model)).get(getVariableKey(operator))
      : result;
    // Some kernels take these parameters from their output tensor, not from their options.
    if (declaration && "output_dtype" in op.attrs) attrs.output_dtype = readDType(declaration);
    if (declaration && "output_shape" in op.attrs) {
      attrs.output_shape = readRankedDims(declaration) ?? "unknown";
    }
    if (result && "allocated_shape" in op.attrs) {
      attrs.allocated_shape = result.readNumbers(TENSOR.shape).map((size) => Math.max(size, 0));
    }
    return { op, attrs };
  }
}

export class SubgraphReader {
  readonly graph = new Graph();
  readonly definition: SubgraphDef;
  readonly inputs: readonly Tensor[];
  readonly #reader: ModelReader;
  readonly #builder: GraphBuilder = getBuilder(this.graph);
  /** By tensor index; undefined until the tensor is used. */
  readonly #tensors: (Tensor | undefined)[];
  readonly #computedIndices: ReadonlySet<number>;

  constructor(reader: ModelReader, index: number) {
    this.#reader = reader;
    const { inputs, outputs, operators, tensors } = this.definition = reader.model.getSubgraph(index);
    this.#tensors = new Array(tensors.length).fill(undefined);
    this.#computedIndices = new Set(operators.flatMap(({ outputs }) => outputs));
    if (new Set(inputs).size < inputs.length) {
      throw new DamagedError(`subgraph ${index} lists an input twice`);
    }
    // Names need not be unique, and the interface has the first choice.
    this.inputs = inputs.map((input) => this.#createTensor(input));
    this.graph.setOutputs(outputs.map((output) => this.getTensor(output)));
  }

  #createTensor(index: number): Tensor {
    const name = getItem(this.definition.tensors, index, "tensor").readString(TENSOR.name);
    const isFree = name && !this.#builder.tensorsByName.has(name);
    const uniqueName = isFree ? name : this.graph.createUniqueName(`${name || "tensor"}_${index}`);
    return this.#tensors[index] = this.#builder.createTensor(uniqueName);
  }

  /** The tensor at `index`. One that is neither an input nor computed is a constant or a recurrent state. */
  getTensor(index: number): Tensor {
    if (this.#tensors[index]) return this.#tensors[index];
    const tensor = this.#createTensor(index), table = this.definition.tensors[index]!;
    return this.#computedIndices.has(index)
      ? tensor
      : this.#builder.define(tensor.name, this.#reader.model.createConstant(table));
  }

  addNodes(): void {
    const { operators, tensors } = this.definition, builder = this.#builder;
    /** By tensor index of a handle, the key of its variable; by key, the value that was last assigned. */
    const variableKeys = new Map<number | undefined, string>(),
      assignedValues = new Map<unknown, Tensor | undefined>();
    for (const operator of operators) {
      const [inputs, outputs] = [operator.inputs, operator.outputs].map((indices) =>
        indices.map((index) => index === -1 ? undefined : this.getTensor(index))
      ) as [(Tensor | undefined)[], (Tensor | undefined)[]];
      const { op, attrs } = this.#reader.resolveOperation(operator, tensors[operator.outputs.at(-1)!]);
      const variable = variableKeys.get(operator.inputs[0]) ?? operator.inputs[0];
      if (builder.registerSubgraphs(attrs).length > 0) assignedValues.clear();
      else if (operator.name === "VAR_HANDLE") {
        variableKeys.set(operator.outputs[0], getVariableKey(operator));
      } else if (operator.name === "ASSIGN_VARIABLE") assignedValues.set(variable, inputs[1]);
      else if (operator.name === "READ_VARIABLE" && assignedValues.has(variable)) {
        inputs[1] = assignedValues.get(variable);
      }
      const name = outputs[0] ? getNodeName(outputs[0].name) : `${operator.name}_${builder.nodes.length}`;
      const metadata = (): NodeMetadata => parseNodeMetadata(name, operator.name);
      builder.append({ name, op, attrs, inputs, outputs, metadata });
    }
  }

  /** Records the declared type of each computed tensor, with its dimensions where `isShapeCurrent` accepts it. */
  declareTypes(isShapeCurrent: (tensor: Table) => boolean): void {
    for (const index of this.#computedIndices) {
      const tensor = this.#tensors[index], table = this.definition.tensors[index];
      if (!tensor || !table) continue;
      const sizes = isShapeCurrent(table) ? readRankedDims(table) : undefined;
      const dims = sizes && sizes.length <= MAX_RANK ? sizes.map((size) => size || null) : undefined;
      declareType(tensor, readDType(table), dims);
    }
  }
}
