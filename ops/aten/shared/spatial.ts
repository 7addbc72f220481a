/** The attributes and layouts of the ops on feature maps. */

import { bool, type Dim, type InferenceContext, type Shape } from "../../../lib/rule/mod.ts";
import { countList, sizeList } from "../../common/builders/list_attributes.ts";
import { CHANNELS_FIRST, DataLayout } from "../../common/nn/data_layout.ts";
import { requireRank } from "./operands.ts";

export const AVERAGE_POOL_ATTRS = {
  kernel_size: countList(),
  stride: countList([]),
  padding: sizeList(0),
  ceil_mode: bool(false),
};
export const MAX_POOL_ATTRS = { ...AVERAGE_POOL_ATTRS, dilation: countList(1) };

const UNBATCHED = new DataLayout(false, 0);

/** The layout of `input`, whose batch axis is optional. */
export const getLayout = (input: Shape, spatialRank: number): DataLayout =>
  input.rank === spatialRank + 1 ? UNBATCHED : CHANNELS_FIRST;

/** Input 0's shape with `spatial` as its last dimensions. Its batch axis is optional. */
export function replaceSpatialDims(c: InferenceContext, spatial: readonly Dim[]): Shape {
  const { length } = spatial;
  return c.concatenate(requireRank(c, 0, length + 1, length + 2).slice(0, -length), spatial);
}
