/** The types that a file declares for its values. */

import { Dim } from "../../dim/mod.ts";
import { ONNX_DTYPES } from "../../schemas/onnx_dtypes.ts";
import { type DType, Shape, TensorInfo } from "../../shape/mod.ts";
import type { DeclaredDim } from "../shared/input_shapes.ts";
import { checkNesting } from "../shared/limits.ts";
import { markSingular } from "../shared/protobuf/merge.ts";
import type { Reader } from "../shared/protobuf/reader.ts";
import { DIMENSION, SHAPE, TYPE, TYPE_PARTS, VALUE_INFO } from "./schema.ts";

/** A type as a file declares it. Any part may be missing. */
export interface OnnxType {
  /** An element type, or `sequence`, `optional` or `map`. */
  dtype: DType | undefined;
  dims: DeclaredDim[] | undefined;
  /** What a sequence or an optional holds. */
  element: OnnxType | undefined;
  isSparse: boolean;
}

/** The range of a tensor's name in the reader's bytes. */
export interface NameRange {
  readonly nameStart: number;
  readonly nameEnd: number;
}

export interface DeclaredValue extends NameRange {
  readonly name: string;
  readonly type: OnnxType;
}

const NO_TYPE: OnnxType = { dtype: undefined, dims: undefined, element: undefined, isSparse: false };
/** Names that only mark an axis as dynamic: two axes that share one need not be equal. */
const PLACEHOLDER = /^\s*(\?*|\*|none|null|unknown|-\d+)\s*$/i;

function readDim(reader: Reader): DeclaredDim {
  let size: DeclaredDim = null;
  for (let end = reader.enter(), field; (field = reader.next(end));) {
    if (field === DIMENSION.value) size = reader.int64();
    else if (field === DIMENSION.param) size = reader.string();
  }
  return (typeof size === "string" ? PLACEHOLDER.test(size) : size !== null && size < 0) ? null : size;
}

/** Reads the current field, a type. */
export function readType(reader: Reader, depth = 0): OnnxType {
  checkNesting(depth, "types");
  let type = NO_TYPE;
  for (let end = reader.enter(), seen = 0, kind; (kind = reader.next(end));) {
    const isContainer = kind === TYPE.sequence || kind === TYPE.optional;
    if (kind === TYPE.map) type = { ...NO_TYPE, dtype: "map" };
    else if (isContainer || kind === TYPE.tensor || kind === TYPE.sparseTensor) {
      seen = markSingular(seen, kind);
      type = isContainer ? readContainerType(reader, kind, depth) : readTensorType(reader, kind);
    }
  }
  return type;
}

function readContainerType(reader: Reader, kind: number, depth: number): OnnxType {
  let element = NO_TYPE;
  for (let end = reader.enter(), seen = 0, field; (field = reader.next(end));) {
    if (field !== TYPE_PARTS.element) continue;
    seen = markSingular(seen, field);
    element = readType(reader, depth + 1);
  }
  return { ...NO_TYPE, dtype: kind === TYPE.sequence ? "sequence" : "optional", element };
}

function readTensorType(reader: Reader, kind: number): OnnxType {
  const type = { ...NO_TYPE, isSparse: kind === TYPE.sparseTensor };
  for (let end = reader.enter(), seen = 0, field; (field = reader.next(end));) {
    if (field === TYPE_PARTS.element) type.dtype = ONNX_DTYPES[reader.int()];
    else if (field === TYPE_PARTS.shape) {
      seen = markSingular(seen, field);
      type.dims = reader.readRepeated(SHAPE.dim, readDim);
    }
  }
  return type;
}

/** Finds the parts of the current field, a name and its type, without decoding them. `typeOffset` is 0 for no type. */
export function locateValue(reader: Reader): NameRange & { typeOffset: number } {
  let nameStart = 0, nameEnd = 0, typeOffset = 0;
  for (let end = reader.enter(), seen = 0, field; (field = reader.next(end));) {
    if (field === VALUE_INFO.name) ({ start: nameStart, end: nameEnd } = reader.expectBytes());
    else if (field === VALUE_INFO.type) {
      seen = markSingular(seen, field);
      typeOffset = reader.expectBytes().tagStart;
    }
  }
  return { nameStart, nameEnd, typeOffset };
}

/** Reads the current field, a name and its type. */
export function readValue(reader: Reader): DeclaredValue {
  const { end } = reader, { nameStart, nameEnd, typeOffset } = locateValue(reader);
  const type = typeOffset ? readType(reader.at(typeOffset)) : NO_TYPE;
  reader.seek(end);
  return { name: reader.decodeString(nameStart, nameEnd), nameStart, nameEnd, type };
}

/** The info that every value of a type has. It has a shape only if all dimensions are numbers. */
export function createInfoFromType({ dtype, dims }: OnnxType): TensorInfo {
  const isFixed = dims?.every((size) => size !== null && typeof size !== "string");
  return new TensorInfo(
    dtype,
    isFixed ? new Shape(dims!.map((size) => Dim.of(size as number))) : Shape.UNKNOWN,
  );
}
