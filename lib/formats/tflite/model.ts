/** The tables of a TensorFlow Lite file, decoded on demand. */

import { unlessFailed } from "../../base/mod.ts";
import { type DType, type Elements, Shape, TensorInfo } from "../../shape/mod.ts";
import type { ByteSource } from "../shared/byte_source.ts";
import { decodeElements, getByteWidth, MAX_CONSTANT_ELEMENTS } from "../shared/decode_elements.ts";
import { createReadError, DamagedError } from "../shared/errors.ts";
import { PagedBuffer, Table } from "./flatbuffer.ts";
import {
  BUFFER,
  BUILTIN_OPERATORS,
  CUSTOM_OPTIONS,
  DTYPES,
  MODEL,
  OPERATOR,
  OPERATOR_CODE,
  QUANTIZATION,
  SIGNATURE,
  SUBGRAPH,
  TENSOR,
  TENSOR_MAP,
} from "./schema.ts";

const SCHEMA_VERSION = 3;

/** The name of a builtin op, or the custom code of another. */
export interface OperatorCode {
  readonly name: string;
  readonly isCustom: boolean;
}

export interface OperatorDef extends OperatorCode {
  readonly table: Table;
  /** Tensor indices; -1 is an omitted operand. */
  readonly inputs: readonly number[];
  readonly outputs: readonly number[];
}

export interface SubgraphDef {
  readonly tensors: readonly Table[];
  readonly inputs: readonly number[];
  readonly outputs: readonly number[];
  readonly operators: readonly OperatorDef[];
}

export interface SignatureDef {
  readonly key: string;
  readonly subgraphIndex: number;
  /** The signature's name for each of its inputs and outputs, by tensor index. */
  readonly tensorNames: ReadonlyMap<number, string>;
}

/** `items[index]`, where `description` names an item in the error for an index that is out of range. */
export function getItem<T>(items: readonly T[], index: number, description: string): T {
  if (index >= 0 && index < items.length) return items[index]!;
  throw new DamagedError(`it refers to ${description} ${index}, but has ${items.length}`);
}

export const readDType = (tensor: Table): DType | undefined => DTYPES[tensor.readNumber(TENSOR.type, "int8")];

/** The dimensions that `tensor` declares, with `null` for a dynamic one. */
export function readDeclaredDims(tensor: Table): (number | null)[] {
  const signature = tensor.readNumbers(TENSOR.shapeSignature);
  return (signature.length > 0 ? signature : tensor.readNumbers(TENSOR.shape)).map((size) =>
    size < 0 ? null : size
  );
}

/** `readDeclaredDims`, but undefined for an unknown rank, which older files cannot tell from a scalar. */
export function readRankedDims(tensor: Table): (number | null)[] | undefined {
  const dims = readDeclaredDims(tensor);
  return dims.length > 0 || tensor.readNumber(TENSOR.hasRank, "uint8") ? dims : undefined;
}

/** The bytes of a tensor's scales and zero points: undefined without scales, and null for a custom or blockwise form. */
function countQuantizationBytes(tensor: Table): number | null | undefined {
  const quantization = tensor.readTable(TENSOR.quantization);
  if (quantization?.readNumber(QUANTIZATION.detailsType, "uint8")) return null;
  const scaleCount = quantization?.findVector(QUANTIZATION.scale, 4).length;
  return scaleCount
    ? 4 * scaleCount + 8 * quantization.findVector(QUANTIZATION.zeroPoint, 8).length
    : undefined;
}

function readOperatorCode(table: Table): OperatorCode {
  // Codes above 127 do not fit the older field, and old files lack the newer one.
  const code = Math.max(
    table.readNumber(OPERATOR_CODE.deprecatedCode, "int8"),
    table.readNumber(OPERATOR_CODE.code),
  );
  const name = BUILTIN_OPERATORS[code] ?? `BUILTIN_${code}`, isCustom = name === "CUSTOM";
  return { name: isCustom && table.readString(OPERATOR_CODE.customCode) || name, isCustom };
}

export class Model {
  readonly operatorCodes: readonly OperatorCode[];
  readonly signatures: readonly SignatureDef[];
  readonly #file: PagedBuffer;
  readonly #buffers: readonly Table[];
  readonly #subgraphTables: readonly Table[];
  readonly #subgraphs = new Map<number, SubgraphDef>();

  constructor(content: ByteSource) {
    const root = new Table(this.#file = new PagedBuffer(content), 0),
      version = root.readNumber(MODEL.version);
    if (version !== SCHEMA_VERSION) {
      throw createReadError(`its schema version must be ${SCHEMA_VERSION}, but is ${version}`);
    }
    this.operatorCodes = root.readTables(MODEL.operatorCodes).map(readOperatorCode);
    this.#buffers = root.readTables(MODEL.buffers);
    this.#subgraphTables = root.readTables(MODEL.subgraphs);
    this.signatures = root.readTables(MODEL.signatures).map((table) => ({
      key: table.readString(SIGNATURE.key),
      subgraphIndex: table.readNumber(SIGNATURE.subgraphIndex),
      tensorNames: new Map(
        [SIGNATURE.outputs, SIGNATURE.inputs].flatMap((field) => table.readTables(field))
          .map((entry) => [entry.readNumber(TENSOR_MAP.tensorIndex), entry.readString(TENSOR_MAP.name)]),
      ),
    }));
  }

  get subgraphCount(): number {
    return this.#subgraphTables.length;
  }

  getSubgraph(index: number): SubgraphDef {
    return this.#subgraphs.getOrInsertComputed(index, () => {
      const table = getItem(this.#subgraphTables, index, "subgraph");
      return {
        tensors: table.readTables(SUBGRAPH.tensors),
        inputs: table.readNumbers(SUBGRAPH.inputs),
        outputs: table.readNumbers(SUBGRAPH.outputs),
        operators: table.readTables(SUBGRAPH.operators).map((operator) => ({
          ...getItem(this.operatorCodes, operator.readNumber(OPERATOR.opcodeIndex), "operator code"),
          table: operator,
          inputs: operator.readNumbers(OPERATOR.inputs),
          outputs: operator.readNumbers(OPERATOR.outputs),
        })),
      };
    });
  }

  readCustomOptions({ table }: OperatorDef): Uint8Array {
    return this.#file.consumeBytes(table.findData(CUSTOM_OPTIONS));
  }

  /** The info of the constant or state `tensor`. Its elements are read on first use, if they are few and not encoded. */
  createConstant(tensor: Table): TensorInfo {
    const sizes = tensor.readNumbers(TENSOR.shape);
    if (sizes.some((size) => size < 0)) throw new DamagedError("a constant has a negative dimension");
    const dtype = readDType(tensor), shape = Shape.of(sizes), index = tensor.readNumber(TENSOR.buffer);
    const { start = 0, length = 0 } = index === 0
      ? {}
      : getItem(this.#buffers, index, "buffer").findData(BUFFER);
    const count = sizes.reduce((a, b) => a * b, 1);
    // A recurrent state changes with each run, and a quantized int32 or int64 vector is a bias.
    if (tensor.readNumber(TENSOR.isVariable, "uint8")) {
      return new TensorInfo(dtype, shape, undefined, { isParameter: false });
    }
    const quantizationBytes = countQuantizationBytes(tensor);
    if (quantizationBytes !== undefined) {
      return new TensorInfo(dtype, shape, undefined, { isParameter: shape.rank! > 0, quantizationBytes });
    }
    if (tensor.readTable(TENSOR.sparsity)) return new TensorInfo(dtype, shape);
    // This runs during inference, so a file that has changed only leaves the elements unknown.
    const readElements = (): Elements | undefined =>
      unlessFailed(() => decodeElements(dtype, this.#file.readBytes(start, length), count));
    const isReadable = count <= MAX_CONSTANT_ELEMENTS && length === count * (getByteWidth(dtype) ?? NaN);
    return new TensorInfo(dtype, shape, isReadable ? readElements : undefined);
  }
}
