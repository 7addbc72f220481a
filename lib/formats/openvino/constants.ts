/** The Const layers, whose elements are in the weights file. */

import { quote } from "../../base/mod.ts";
import { parseOpenvinoType } from "../../schemas/openvino_dtypes.ts";
import { isInteger, MAX_FOLDED, Shape, TensorInfo } from "../../shape/mod.ts";
import { getStaticValue, parsePartialShape } from "./attributes.ts";
import { readWeightBytes } from "../shared/byte_source.ts";
import { decodeElements, getByteWidth, MAX_CONSTANT_ELEMENTS } from "../shared/decode_elements.ts";
import { DamagedError } from "../shared/errors.ts";
import type { Model } from "./graph_reader.ts";
import type { Layer } from "./network.ts";

/** The constant of a Const layer. Its elements are read on first use. */
export function readConstant({ name, data }: Layer, model: Model): TensorInfo {
  const dims = parsePartialShape(data.shape ?? "...")?.map(getStaticValue);
  if (!dims?.every((dim) => dim !== null)) {
    throw new DamagedError(`the constant ${quote(name)} has no static shape`);
  }
  const dtype = parseOpenvinoType(data.element_type ?? ""), shape = Shape.of(dims);
  const count = dims.reduce((a, b) => a * b, 1), width = getByteWidth(dtype);
  if (!width || count > MAX_CONSTANT_ELEMENTS) return new TensorInfo(dtype, shape);
  if (count === 0) return new TensorInfo(dtype, shape, []);

  const offset = Number(data.offset), length = count * width, { weights } = model;
  if (!weights || !(offset + length <= weights.size) || Number(data.size) < length) {
    model.hasMissingValues ||= !weights ||
      isInteger(dtype) && width >= 4 && count <= MAX_FOLDED && dims.length <= 1;
    return new TensorInfo(dtype, shape);
  }
  return new TensorInfo(dtype, shape, () => {
    const bytes = readWeightBytes(weights, offset, length);
    return bytes && decodeElements(dtype, bytes, count);
  });
}
