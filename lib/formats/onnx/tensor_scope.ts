/** Resolves the tensor names of one graph by their bytes, so that a name is decoded once and never hashed as text. */

import type { GraphBuilder, Tensor } from "../../graph/mod.ts";
import { ByteRangeCache } from "../shared/protobuf/byte_range_cache.ts";
import { Reader } from "../shared/protobuf/reader.ts";
import { NODE } from "./schema.ts";

/** Each method takes a name as the range from `start` to `end` of the reader's bytes. */
export class TensorScope {
  readonly #reader: Reader;
  readonly #builder: GraphBuilder;
  readonly #parent: TensorScope | undefined;
  /** The graph's own tensors. Where it lacks some, the builder's index by name is used too. */
  readonly #tensors: ByteRangeCache<Tensor>;
  /** The offsets of the nodes, until `#declareNodeOutputs` has used them. */
  #nodeOffsets: readonly number[];

  /** `sourceCount` is the number of the graph's inputs and constants. */
  constructor(
    reader: Reader,
    builder: GraphBuilder,
    nodeOffsets: readonly number[],
    sourceCount: number,
    parent?: TensorScope,
  ) {
    this.#reader = reader;
    this.#builder = builder;
    this.#parent = parent;
    this.#nodeOffsets = nodeOffsets;
    this.#tensors = new ByteRangeCache(reader, sourceCount + nodeOffsets.length);
  }

  /** The graph's own tensor of that name, created if there is none. It shadows an outer one. */
  declare(start: number, end: number): Tensor {
    return this.#tensors.find(start, end) ?? this.#tensors.keep(this.#getOrCreateByName(start, end));
  }

  /** The graph's own tensor of that name, if any. */
  findOwn(start: number, end: number): Tensor | undefined {
    const tensor = this.#tensors.find(start, end);
    if (tensor || this.#hasAllTensors) return tensor;
    return this.#builder.tensorsByName.get(this.#reader.decodeString(start, end));
  }

  /** The tensor that the name refers to here. Graph validation reports an undefined one. */
  resolve(start: number, end: number): Tensor {
    if (!this.#parent) return this.declare(start, end);
    return this.#find(start, end) ?? this.#declareNodeOutputs().#find(start, end) ?? this.declare(start, end);
  }

  get #hasAllTensors(): boolean {
    return this.#tensors.size === this.#builder.tensors.length && this.#reader.isDecodingInjective;
  }

  #getOrCreateByName(start: number, end: number): Tensor {
    const name = this.#reader.decodeString(start, end);
    return this.#hasAllTensors ? this.#builder.createTensor(name) : this.#builder.getOrCreateTensor(name);
  }

  #find(start: number, end: number): Tensor | undefined {
    return this.findOwn(start, end) ?? (this.#parent && this.#parent.#find(start, end));
  }

  /** Where nodes are out of order, a name's graph can be determined only once all outputs are known. */
  #declareNodeOutputs(): this {
    const reader = new Reader(this.#reader.bytes);
    for (const offset of this.#nodeOffsets) {
      for (let end = reader.at(offset).enter(), field; (field = reader.next(end));) {
        if (field === NODE.output && !reader.isEmpty) this.declare(reader.expectBytes().start, reader.end);
      }
    }
    this.#nodeOffsets = [];
    if (this.#parent) this.#parent.#declareNodeOutputs();
    return this;
  }
}
