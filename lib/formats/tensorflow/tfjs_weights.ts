/** The small constants of a TF.js model. A group's weights lie end to end across its shards. */

import { Dim } from "../../dim/mod.ts";
import { type DType, type Elements, isFloat, MAX_FOLDED } from "../../shape/mod.ts";
import { describeUnreadableFiles, readWeightBytes } from "../shared/byte_source.ts";
import { convertElements, decodeElements } from "../shared/decode_elements.ts";
import { asList, asNumber, asObject, asString, type Json } from "../shared/json.ts";
import type { ModelFiles } from "../shared/model_files.ts";

/** The bytes that an element takes, by the types that a manifest names. */
const WIDTHS = new Map(
  Object.entries({ bool: 1, uint8: 1, uint16: 2, float16: 2, int32: 4, float32: 4, complex64: 8 }),
);

/** The readable part of a model's weights. */
export interface Weights {
  readonly warnings: readonly string[];
  /** The elements of a constant, in the type that its node declares. */
  getElements(name: string, dtype: DType, count: number): Elements | undefined;
}

/** Reads a group's bytes in order. */
class Shards {
  /** The offset of the next byte from the start of the current shard. It may lie in a later one. */
  position = 0;
  /** The first shard that was needed and is missing or too short. */
  missing: string | undefined;
  readonly #paths: readonly string[];
  readonly #files: ModelFiles;
  #index = 0;

  constructor(paths: readonly string[], files: ModelFiles) {
    this.#paths = paths;
    this.#files = files;
  }

  readBytes(length: number): Uint8Array | undefined {
    const bytes = new Uint8Array(length);
    for (let filled = 0; filled < length;) {
      const path = this.#paths[this.#index], shard = path === undefined ? path : this.#files.openSync(path);
      if (shard && this.position >= shard.size) {
        this.position -= shard.size;
        this.#index++;
        continue;
      }
      const part = shard &&
        readWeightBytes(shard, this.position, Math.min(length - filled, shard.size - this.position));
      if (!part) return void (this.missing = path ?? this.#paths.at(-1) ?? "");
      bytes.set(part, filled);
      filled += part.length;
      this.position += part.length;
    }
    return bytes;
  }
}

/** A small weight's entry in the manifest, with its bytes. */
type StoredWeight = Json & { readonly bytes: Uint8Array };

const getStoredType = ({ quantization, dtype }: Json): DType =>
  asString(asObject(quantization).dtype ?? dtype);

/** Yields the small weights of a group, up to the first one whose size or bytes are unknown. */
function* readGroup(weights: readonly Json[], shards: Shards): Generator<StoredWeight> {
  for (const weight of weights) {
    const count = asList(weight.shape).reduce((product: number, size) => product * asNumber(size), 1);
    const type = getStoredType(weight), width = WIDTHS.get(type);
    if (!Number.isSafeInteger(count) || count < 0) return;
    if (type === "string") {
      // Each string has a 4-byte length prefix.
      for (let i = 0; i < count; i++) {
        const length = shards.readBytes(4);
        if (!length) return;
        shards.position += new DataView(length.buffer).getUint32(0, true);
      }
    } else if (width && count > MAX_FOLDED) shards.position += count * width;
    else {
      const bytes = width && shards.readBytes(count * width);
      if (!bytes) return;
      yield { ...weight, bytes };
    }
  }
}

/** The `count` elements of `weight`, dequantized. */
function decodeWeight(weight: StoredWeight, count: number): number[] | undefined {
  const numbers = decodeElements(getStoredType(weight), weight.bytes, count)?.map((x) =>
    x instanceof Dim ? x.value! : x as number
  );
  const { scale, min } = asObject(weight.quantization),
    round = weight.dtype === "int32" ? Math.round : Math.fround;
  return scale === undefined
    ? numbers
    : numbers?.map((step) => round(step * asNumber(scale) + asNumber(min)));
}

/** The weights that are small enough to matter to a shape. */
export function readWeights(manifest: readonly unknown[], files: ModelFiles): Weights {
  const byName = new Map<unknown, StoredWeight>(), missing: string[] = [];
  for (const { paths, weights } of manifest.map(asObject)) {
    const shards = new Shards(asList(paths).map(asString), files);
    for (const weight of readGroup(asList(weights).map(asObject), shards)) byName.set(weight.name, weight);
    if (shards.missing !== undefined) missing.push(shards.missing);
  }
  return {
    warnings: missing.length > 0 ? [describeUnreadableFiles(missing)] : [],
    getElements(name, dtype, count): Elements | undefined {
      const weight = byName.get(name), numbers = weight && decodeWeight(weight, count);
      if (isFloat(dtype)) return numbers;
      return numbers?.every(Number.isSafeInteger) ? convertElements(dtype, numbers) : undefined;
    },
  };
}
