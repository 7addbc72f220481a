/** The table of built-in domains. Importing it loads none of their ops. */

import { type Op, Registry } from "../lib/rule/mod.ts";
import { Call } from "./common/control_flow/call.ts";

interface Domain {
  /** The name under which `mod.ts` exports its ops, if it does. */
  readonly exportName?: string;
  /** Imports its ops, which are usually the exports of a module. */
  readonly load: () => Promise<Readonly<Record<string, unknown>>>;
}

export type DomainName = keyof typeof TABLE;

const TABLE = {
  "ai.onnx": { exportName: "onnx", load: () => import("./onnx/standard/mod.ts") },
  "ai.onnx.ml": { exportName: "onnxMl", load: () => import("./onnx/ml/mod.ts") },
  "ai.onnx.preview": { load: () => import("./onnx/preview/preview.ts") },
  "ai.onnx.preview.training": { load: () => import("./onnx/preview/training.ts") },
  "com.microsoft": { exportName: "microsoft", load: () => import("./onnx/microsoft/mod.ts") },
  "com.microsoft.nchwc": { load: () => import("./onnx/microsoft/nchwc.ts") },
  tf: { exportName: "tf", load: () => import("./tf/mod.ts") },
  tflite: { exportName: "tflite", load: () => import("./tflite/mod.ts") },
  aten: { exportName: "aten", load: async () => (await import("./aten/mod.ts")).aten },
  torchvision: { load: () => import("./aten/torchvision.ts") },
  quantized_decomposed: { load: () => import("./aten/quantized_decomposed.ts") },
  transformers: { load: () => import("./aten/transformers.ts") },
  openvino: { exportName: "openvino", load: () => import("./openvino/mod.ts") },
  caffe: { exportName: "caffe", load: () => import("./caffe/mod.ts") },
  mxnet: { exportName: "mxnet", load: () => import("./mxnet/mod.ts") },
  keras: { exportName: "keras", load: () => import("./keras/layers/mod.ts") },
  "keras.ops": { load: async () => (await import("./keras/operations/mod.ts")).operations },
};

/** The built-in domains by name. */
export const DOMAINS: Readonly<Record<DomainName, Domain>> = TABLE;

/** The command line's registry. A domain's modules are compiled only when `load` is called for it. */
export const lazyRegistry: Registry = new Registry().register("symshape", Call);

for (const [domain, { load }] of Object.entries(DOMAINS)) {
  lazyRegistry.registerLoader(domain, async () => Object.values(await load()) as Op[]);
}
