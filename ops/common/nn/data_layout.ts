/** The order of the batch, channel and spatial axes of a feature map. */

import { type Dim, type InferenceContext, Shape } from "../../../lib/rule/mod.ts";

/** The dimensions of a feature map, independent of its layout. */
export interface FeatureMapDims {
  readonly batch: readonly Dim[];
  readonly channels: Dim;
  readonly spatial: readonly Dim[];
}

/** `[...batch, channels, ...spatial]` or `[...batch, ...spatial, channels]`. */
export class DataLayout {
  readonly isChannelsLast: boolean;
  /** The number of batch axes; 0 for an unbatched input. */
  readonly batchRank: number;
  readonly firstSpatialAxis: number;
  /** -1 if the channels are last. */
  readonly channelAxis: number;

  constructor(isChannelsLast: boolean, batchRank = 1) {
    this.isChannelsLast = isChannelsLast;
    this.batchRank = batchRank;
    this.firstSpatialAxis = isChannelsLast ? batchRank : batchRank + 1;
    this.channelAxis = isChannelsLast ? -1 : batchRank;
  }

  /** The number of spatial axes of `shape`, which must be at least 1; undefined for an unknown rank. */
  getSpatialRank(c: InferenceContext, shape: Shape): number | undefined {
    const { rank } = c.withRankAtLeast(shape, this.batchRank + 2);
    return rank === undefined ? undefined : rank - this.batchRank - 1;
  }

  /** Splits `shape`, which must have `spatialRank` spatial axes. */
  split(c: InferenceContext, shape: Shape, spatialRank: number): FeatureMapDims {
    return this.splitList(c.withRank(shape, this.batchRank + 1 + spatialRank).dims);
  }

  /** Splits a list with one entry for each axis, such as TensorFlow's `strides`. */
  splitList(list: readonly Dim[]): FeatureMapDims {
    const spatial = list.slice(this.firstSpatialAxis, this.isChannelsLast ? -1 : undefined);
    return { batch: list.slice(0, this.batchRank), channels: list.at(this.channelAxis)!, spatial };
  }

  /** The inverse of `split`. */
  join(_c: InferenceContext, { batch, channels, spatial }: FeatureMapDims): Shape {
    return new Shape(
      this.isChannelsLast ? [...batch, ...spatial, channels] : [...batch, channels, ...spatial],
    );
  }
}

export const CHANNELS_FIRST: DataLayout = new DataLayout(false);
export const CHANNELS_LAST: DataLayout = new DataLayout(true);

export const getDataLayout = (isChannelsLast: boolean): DataLayout =>
  isChannelsLast ? CHANNELS_LAST : CHANNELS_FIRST;

/** The conventional symbols of spatial axes, for examples. */
export const getSpatialNames = (spatialRank: number, lengthName = "L"): string[] =>
  spatialRank === 1 ? [lengthName] : ["D", "H", "W"].slice(-spatialRank);
