/** The variables of a kernel under each quantization mode. `count_params()` counts them as they are stored. */

import {
  type AttributeValues,
  type Dim,
  type InferenceContext,
  int,
  type Op,
  optional,
  size,
  string,
} from "../../../lib/rule/mod.ts";
import { ONE, ZERO } from "../../common/nn/window.ts";
import { countIf, countVariableBytes, LAYER } from "./layer.ts";

/** `quantization` is the mode of a quantized policy, such as `int8`, `int4/128` or `gptq/4/128`. */
export const KERNEL = {
  ...LAYER,
  lora_rank: size(0),
  quantization: optional(string()),
  amax_history_length: int(1024),
};

type KernelAttributes = AttributeValues<typeof KERNEL>;

/** The weights of a layer that can be quantized. */
export interface KernelWeights {
  /** The kernel as a matrix. Each column has its own scales, and a group is a range of rows. */
  readonly rows: Dim;
  readonly columns: Dim;
  /** The elements of the bias and of the LoRA factors, which are never quantized. */
  readonly unquantized: Dim;
  /** For an embedding, the number of its tables. Those are packed along the rows. */
  readonly tableCount?: number;
  /** The number of matrices side by side in `columns`, where an einsum's input and output share a kernel axis. */
  readonly batch?: Dim;
}

/** The elements of one kernel: 8-bit integers, floats, and the group indices that all tables share. */
type StoredCounts = Readonly<{ integers: Dim; floats: Dim; indices?: Dim }>;

/** Undefined for an unknown mode. */
function countStored(
  { rows, columns, tableCount, batch = ONE }: KernelWeights,
  attrs: KernelAttributes,
): StoredCounts | undefined {
  const [mode, ...options] = attrs.quantization?.split("/") ?? [], elements = rows.mul(columns);
  const countPacked = (perByte: number): Dim =>
    tableCount ? rows.ceilDiv(perByte).mul(columns) : rows.mul(columns.ceilDiv(perByte));
  const groupSize = Number(options.at(-1)), isGrouped = Number.isSafeInteger(groupSize) && groupSize > 0;
  const scales = isGrouped ? rows.ceilDiv(groupSize).mul(columns) : columns;
  switch (mode) {
    case undefined:
      return { integers: ZERO, floats: elements };
    case "int8":
      return { integers: elements, floats: scales };
    case "int4":
      // Only groups have zero points.
      return {
        integers: countPacked(2).add(countIf(isGrouped, scales)),
        floats: scales,
        indices: countIf(isGrouped, rows),
      };
    case "gptq":
    case "awq": {
      // These modes stack the matrices of a batch along the rows.
      const perByte = options[0] === "4" ? 2 : options[0] === "2" ? 4 : 1, indices = batch.mul(rows);
      const integers = indices.mul(columns.floorDiv(batch).ceilDiv(perByte)).add(scales);
      return { integers, floats: scales.add(countIf(mode === "awq", indices)), indices };
    }
    case "float8":
      // The inputs, the kernel and the output gradients each have a scale and a history.
      return { integers: ZERO, floats: elements.add(3 * (attrs.amax_history_length + 1)) };
    case "ternary":
      return { integers: countPacked(5), floats: ONE };
  }
}

/** The `parameters` and `weightBytes` of a layer whose weights `readWeights` describes. */
export function createWeightHooks<A extends typeof KERNEL>(
  readWeights: (c: InferenceContext, attrs: AttributeValues<A>) => KernelWeights,
): Pick<Op<A>, "parameters" | "weightBytes"> {
  function countWeights(c: InferenceContext, attrs: AttributeValues<A>, inBytes: boolean): Dim | undefined {
    const weights = readWeights(c, attrs), stored = countStored(weights, attrs as KernelAttributes);
    if (!stored) return undefined;
    const { tableCount = 1, unquantized } = weights, floats = stored.floats.mul(tableCount).add(unquantized);
    return stored.integers.mul(tableCount)
      .add(inBytes ? countVariableBytes(floats, attrs as KernelAttributes) : floats)
      .add(stored.indices?.mul(inBytes ? 4 : 1) ?? 0);
  }
  return {
    parameters: (c, attrs) => countWeights(c, attrs, false),
    weightBytes: (c, attrs) => countWeights(c, attrs, true),
  };
}
