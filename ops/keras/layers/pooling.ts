/** Pooling layers: https://keras.io/api/layers/pooling_layers/ */

import { bool, type Op } from "../../../lib/rule/mod.ts";
import { definePoolOp } from "../../common/nn/pool_op.ts";
import { ONE } from "../../common/nn/window.ts";
import { DATA_FORMAT, readLayout } from "../shared/attributes.ts";
import { defineLayer, LAYER } from "../shared/layer.ts";
import {
  ADAPTIVE_POOL,
  createFeatureMapExample,
  POOL_WINDOW,
  poolAdaptively,
  readPoolOperands,
} from "../shared/windows.ts";

const POOL = { ...LAYER, ...POOL_WINDOW };
const GLOBAL = { ...LAYER, ...DATA_FORMAT, keepdims: bool(false) };
const ADAPTIVE = { ...LAYER, ...ADAPTIVE_POOL };

function definePooling(name: string, rank: number): Op<typeof POOL> {
  return defineLayer(definePoolOp({
    name,
    attrs: POOL,
    readOperands: (c, attrs) => readPoolOperands(c, attrs, rank),
    example: { inputs: createFeatureMapExample(rank), attrs: { pool_size: "k", strides: "s" } },
  }));
}

function defineGlobalPooling(name: string, rank: number): Op<typeof GLOBAL> {
  return defineLayer({
    name,
    attrs: GLOBAL,
    infer(c, attrs) {
      const layout = readLayout(attrs), { batch, channels } = layout.split(c, c.input(0), rank);
      const spatial = new Array(attrs.keepdims ? rank : 0).fill(ONE);
      c.setOutput(0, layout.join(c, { batch, channels, spatial }));
    },
    example: { inputs: createFeatureMapExample(rank) },
  });
}

function defineAdaptivePooling(name: string, rank: number): Op<typeof ADAPTIVE> {
  return defineLayer({
    name,
    attrs: ADAPTIVE,
    infer: (c, attrs) => poolAdaptively(c, attrs, rank),
    example: { inputs: createFeatureMapExample(rank), attrs: { output_size: "S" } },
  });
}

export const MaxPooling1D = definePooling("MaxPooling1D", 1);
export const AveragePooling1D = definePooling("AveragePooling1D", 1);
export const MaxPooling2D = definePooling("MaxPooling2D", 2);
export const AveragePooling2D = definePooling("AveragePooling2D", 2);
export const MaxPooling3D = definePooling("MaxPooling3D", 3);
export const AveragePooling3D = definePooling("AveragePooling3D", 3);
export const GlobalMaxPooling1D = defineGlobalPooling("GlobalMaxPooling1D", 1);
export const GlobalAveragePooling1D = defineGlobalPooling("GlobalAveragePooling1D", 1);
export const GlobalMaxPooling2D = defineGlobalPooling("GlobalMaxPooling2D", 2);
export const GlobalAveragePooling2D = defineGlobalPooling("GlobalAveragePooling2D", 2);
export const GlobalMaxPooling3D = defineGlobalPooling("GlobalMaxPooling3D", 3);
export const GlobalAveragePooling3D = defineGlobalPooling("GlobalAveragePooling3D", 3);
export const AdaptiveMaxPooling1D = defineAdaptivePooling("AdaptiveMaxPooling1D", 1);
export const AdaptiveAveragePooling1D = defineAdaptivePooling("AdaptiveAveragePooling1D", 1);
export const AdaptiveMaxPooling2D = defineAdaptivePooling("AdaptiveMaxPooling2D", 2);
export const AdaptiveAveragePooling2D = defineAdaptivePooling("AdaptiveAveragePooling2D", 2);
export const AdaptiveMaxPooling3D = defineAdaptivePooling("AdaptiveMaxPooling3D", 3);
export const AdaptiveAveragePooling3D = defineAdaptivePooling("AdaptiveAveragePooling3D", 3);
