/** Constants. Their shapes are read at once, and their elements only when a shape function requests them. */

import { ModelError } from "../../base/mod.ts";
import { Dim } from "../../dim/mod.ts";
import { ONNX_DTYPES } from "../../schemas/onnx_dtypes.ts";
import {
  type DType,
  type Element,
  type Elements,
  isFloat,
  MAX_FOLDED,
  Shape,
  TensorInfo,
} from "../../shape/mod.ts";
import { type ByteSource, readWeightBytes } from "../shared/byte_source.ts";
import {
  convertElements,
  decodeElements,
  getByteWidth,
  type Int64,
  MAX_CONSTANT_ELEMENTS,
} from "../shared/decode_elements.ts";
import { DamagedError } from "../shared/errors.ts";
import type { ModelFiles } from "../shared/model_files.ts";
import { markSingular } from "../shared/protobuf/merge.ts";
import { Reader } from "../shared/protobuf/reader.ts";
import { readEntry, SKIPPED_DATA, SPARSE_TENSOR, TENSOR } from "./schema.ts";

function createShape(sizes: readonly Int64[]): Shape {
  if (sizes.length === 0) return Shape.SCALAR;
  const dims = new Array<Dim>(sizes.length);
  for (let axis = 0; axis < sizes.length; axis++) {
    if (sizes[axis]! < 0) throw new DamagedError("a constant has a negative size");
    dims[axis] = Dim.of(sizes[axis]!);
  }
  return new Shape(dims);
}

const countElements = (sizes: readonly Int64[]): number =>
  sizes.reduce<number>((count, size) => count * Number(size), 1);

/** Floats that determine a dimension are scalars, or a Resize's scales or region: at most two for each of five axes. */
const MAX_SIZE_FLOATS = 10;

/** The data fields of a tensor. `raw` takes its last occurrence, and `numbers` all of theirs. */
interface TensorData {
  readonly numbers: number[];
  external: Map<string, string> | undefined;
  raw: Uint8Array | undefined;
  isExternal: boolean;
}

/** Reads the tensors of one model. */
export class TensorReader {
  /** The range of the name of the tensor that was read last; for a sparse tensor, that of its values. */
  nameStart = 0;
  nameEnd = 0;
  /** The external files that could not be read for a constant that sizes may depend on. */
  readonly unreadableFiles = new Set<string>();
  readonly #reader: Reader;
  /** Elements are read at any time, so not with the reader that walks the graph. */
  readonly #elementReader: Reader;
  readonly #sizes: Int64[] = [];
  readonly #source: ByteSource;
  readonly #files: ModelFiles;

  constructor(reader: Reader, source: ByteSource, files: ModelFiles) {
    this.#reader = reader;
    this.#elementReader = new Reader(reader.bytes);
    this.#source = source;
    this.#files = files;
  }

  /** Reads the current field, a tensor. */
  readDense(): TensorInfo {
    const reader = this.#reader, end = reader.enter(), { start } = reader, sizes = this.#sizes;
    while (sizes.length > 0) sizes.pop();
    let dtype: DType | undefined, isExternal = false;
    this.nameStart = this.nameEnd = 0;
    for (let field; (field = reader.next(end));) {
      if (field === TENSOR.dims) reader.int64s(sizes);
      else if (field === TENSOR.dataType) dtype = ONNX_DTYPES[reader.int()];
      else if (field === TENSOR.dataLocation) isExternal = reader.int() === 1;
      else if (field === TENSOR.name) ({ start: this.nameStart, end: this.nameEnd } = reader.expectBytes());
    }
    const count = countElements(sizes),
      isRead = count <= MAX_CONSTANT_ELEMENTS && getByteWidth(dtype) !== undefined;
    if (!isRead) return new TensorInfo(dtype, createShape(sizes));
    const readElements = (): Elements | undefined => this.#readElements(start, end, dtype!, count);
    // Read at once, so that the graph has the warning about a missing file before any inference starts.
    const isEager = isExternal && count <= (isFloat(dtype) ? MAX_SIZE_FLOATS : MAX_FOLDED);
    return new TensorInfo(dtype, createShape(sizes), isEager ? readElements() : readElements);
  }

  /** Reads the current field, a sparse tensor, as the dense one that it represents. */
  readSparse(): TensorInfo {
    const reader = this.#reader, sizes: Int64[] = [];
    let values = TensorInfo.UNKNOWN, indices = TensorInfo.UNKNOWN, nameStart = 0, nameEnd = 0;
    for (let end = reader.enter(), seen = 0, field; (field = reader.next(end));) {
      if (field === SPARSE_TENSOR.values || field === SPARSE_TENSOR.indices) seen = markSingular(seen, field);
      if (field === SPARSE_TENSOR.values) {
        values = this.readDense();
        ({ nameStart, nameEnd } = this);
      } else if (field === SPARSE_TENSOR.indices) indices = this.readDense();
      else if (field === SPARSE_TENSOR.dims) reader.int64s(sizes);
    }
    this.nameStart = nameStart;
    this.nameEnd = nameEnd;
    const isRead = values.hasValues && countElements(sizes) <= MAX_CONSTANT_ELEMENTS;
    return new TensorInfo(
      values.dtype,
      createShape(sizes),
      isRead ? () => scatterValues(values, indices, sizes) : undefined,
    );
  }

  #readElements(start: number, end: number, dtype: DType, count: number): Elements | undefined {
    if (count === 0) return [];
    try {
      this.#elementReader.seek(start);
      const data: TensorData = { numbers: [], external: undefined, raw: undefined, isExternal: false };
      this.#readData(this.#elementReader, end, dtype, count, data);
      const raw = data.isExternal
        ? this.#readExternal(data.external ?? new Map(), count * getByteWidth(dtype)!)
        : data.raw;
      if (raw) return decodeElements(dtype, raw, count);
      return data.numbers.length === count ? convertElements(dtype, data.numbers) : undefined;
    } catch (error) {
      // Data that is damaged or gone is unknown, like that in a missing weights file.
      if (error instanceof ModelError) return undefined;
      throw error;
    }
  }

  #readData(reader: Reader, end: number, dtype: DType, count: number, data: TensorData): void {
    const typed = TYPED_FIELDS[dtype] ?? TENSOR.int32s;
    for (let field; (field = reader.next(end));) {
      if (field === TENSOR.raw) data.raw = reader.view();
      else if (field === TENSOR.externalData) (data.external ??= new Map()).set(...readEntry(reader));
      else if (field === TENSOR.dataLocation) data.isExternal = reader.int() === 1;
      else if (field === SKIPPED_DATA.field && reader === this.#elementReader) {
        const bytes = this.#readSkippedField(reader, count);
        this.#readData(new Reader(bytes), bytes.length, dtype, count, data);
      } else if (field !== typed) continue;
      else if (field === TENSOR.floats) reader.floats(data.numbers);
      else if (field === TENSOR.doubles) reader.doubles(data.numbers);
      else reader.int64s(data.numbers);
    }
  }

  #readExternal(entries: ReadonlyMap<string, string>, length: number): Uint8Array | undefined {
    if (Number(entries.get("length") || length) !== length) return undefined;
    const location = entries.get("location") ?? "";
    const bytes = readWeightBytes(this.#files.openSync(location), Number(entries.get("offset") ?? 0), length);
    if (!bytes) this.unreadableFiles.add(location);
    return bytes;
  }

  #readSkippedField(reader: Reader, count: number): Uint8Array {
    const bounds: number[] = [];
    for (const end = reader.enter(); reader.next(end);) bounds.push(reader.int());
    const [start = 0, end = 0] = bounds;
    // An element takes at most ten bytes, and the field's own header no more than two elements.
    if (start < 0 || end - start > 10 * (count + 2)) throw new DamagedError("a constant has too much data");
    return this.#source.read(start, end);
  }
}

/** By element type, the field that holds elements that are not raw bytes; `int32s` for the other types. */
const TYPED_FIELDS: Partial<Record<DType, number>> = {
  float32: TENSOR.floats,
  float64: TENSOR.doubles,
  int64: TENSOR.int64s,
  uint32: TENSOR.uint64s,
  uint64: TENSOR.uint64s,
};

/** The indices are positions in the flat tensor, or rows of coordinates. */
function scatterValues(
  values: TensorInfo,
  indices: TensorInfo,
  sizes: readonly Int64[],
): Elements | undefined {
  const given = values.values,
    coordinates = indices.values,
    extents = indices.shape.rank === 2 ? sizes : [countElements(sizes)];
  if (!given || coordinates?.length !== given.length * extents.length) return undefined;
  const dense = new Array<Element>(countElements(sizes)).fill(isFloat(values.dtype) ? 0 : Dim.of(0));
  for (const [i, value] of given.entries()) {
    let flatIndex = 0;
    for (const [axis, extent] of extents.entries()) {
      const item = coordinates[i * extents.length + axis],
        index = item instanceof Dim ? item.value : undefined;
      if (index === undefined || index < 0 || index >= extent) return undefined;
      flatIndex = flatIndex * Number(extent) + index;
    }
    dense[flatIndex] = value;
  }
  return dense;
}
