/**
 * The built-in ops for synchronous use. Each import is deferred: a domain is evaluated on first access.
 * `domains.ts` lists the same modules for asynchronous use, which also avoids compiling the unused ones.
 */

import { registerSchemas, Registry } from "../lib/rule/mod.ts";
import defer * as atenOps from "./aten/mod.ts";
import defer * as quantizedOps from "./aten/quantized_decomposed.ts";
import defer * as torchvisionOps from "./aten/torchvision.ts";
import defer * as transformersOps from "./aten/transformers.ts";
import defer * as caffeOps from "./caffe/mod.ts";
import { Call } from "./common/control_flow/call.ts";
import type { DomainName } from "./domains.ts";
import defer * as kerasLayers from "./keras/layers/mod.ts";
import defer * as kerasOperations from "./keras/operations/mod.ts";
import defer * as mxnetOps from "./mxnet/mod.ts";
import defer * as microsoftOps from "./onnx/microsoft/mod.ts";
import defer * as onnxMlOps from "./onnx/ml/mod.ts";
import defer * as onnxOps from "./onnx/standard/mod.ts";
import defer * as nchwc from "./onnx/microsoft/nchwc.ts";
import defer * as preview from "./onnx/preview/preview.ts";
import defer * as training from "./onnx/preview/training.ts";
import defer * as openvinoOps from "./openvino/mod.ts";
import { getSchemaTables } from "./schemas.ts";
import defer * as tfOps from "./tf/mod.ts";
import defer * as tfliteOps from "./tflite/mod.ts";
// After adding an op or changing its attributes, run `deno task op-types`.
import type { AtenOps } from "./aten/types.generated.ts";
import type { CaffeOps } from "./caffe/types.generated.ts";
import type { KerasOps } from "./keras/layers/types.generated.ts";
import type { MicrosoftOps } from "./onnx/microsoft/types.generated.ts";
import type { MxnetOps } from "./mxnet/types.generated.ts";
import type { OnnxMlOps } from "./onnx/ml/types.generated.ts";
import type { OnnxOps } from "./onnx/standard/types.generated.ts";
import type { OpenvinoOps } from "./openvino/types.generated.ts";
import type { TfOps } from "./tf/types.generated.ts";
import type { TfliteOps } from "./tflite/types.generated.ts";

/** A read-only view of the record that `load` returns. As with a deferred import, only an access loads it. */
const deferRecord = <T extends object>(load: () => T): T =>
  // `console.log` bypasses the traps, and inspects the target.
  new Proxy({ [Symbol.for("nodejs.util.inspect.custom")]: load } as T, {
    get: (_, key) => Reflect.get(load(), key),
    has: (_, key) => Reflect.has(load(), key),
    ownKeys: () => Reflect.ownKeys(load()),
    getOwnPropertyDescriptor: (_, key) => Reflect.getOwnPropertyDescriptor(load(), key),
    set: () => false,
  });

/** ONNX's standard operators, of the domain `ai.onnx`: `g.add(onnx.Conv, [x, w], { strides: [2, 2] })`. */
export const onnx: OnnxOps = onnxOps;
/** ONNX's classical machine learning operators, of the domain `ai.onnx.ml`. */
export const onnxMl: OnnxMlOps = onnxMlOps;
/** onnxruntime's own operators, of the domain `com.microsoft`. */
export const microsoft: MicrosoftOps = microsoftOps;
/** TensorFlow's ops, by their names in a GraphDef. */
export const tf: TfOps = tfOps;
/** TensorFlow Lite's operators, by their names in its schema: `tflite.CONV_2D`. */
export const tflite: TfliteOps = tfliteOps;
/** PyTorch's ATen ops: `g.add(aten.conv2d, [x, w], { stride: 2 })`. */
export const aten: AtenOps = deferRecord(() => atenOps.aten as AtenOps);
/** Keras's layers, which hold their own weights: `g.add(keras.Dense, [x], { units: 10 })`. */
export const keras: KerasOps = kerasLayers;
/** OpenVINO's operations. */
export const openvino: OpenvinoOps = openvinoOps;
/** Caffe's layers. */
export const caffe: CaffeOps = caffeOps;
/** MXNet's operators. */
export const mxnet: MxnetOps = mxnetOps;

const modules: Record<DomainName, object> = {
  "ai.onnx": onnx,
  "ai.onnx.ml": onnxMl,
  "ai.onnx.preview": preview,
  "ai.onnx.preview.training": training,
  "com.microsoft": microsoft,
  "com.microsoft.nchwc": nchwc,
  tf,
  tflite,
  aten,
  torchvision: torchvisionOps,
  quantized_decomposed: quantizedOps,
  transformers: transformersOps,
  openvino,
  caffe,
  mxnet,
  keras,
  "keras.ops": deferRecord(() => kerasOperations.operations),
};

/** The ops that `readModel` knows. Register your own in it. */
export const registry: Registry = new Registry().register("symshape", Call);

for (const [domain, ops] of Object.entries(modules)) {
  registry.registerDeferred(domain, () => Object.values(ops));
}
registerSchemas(registry, getSchemaTables);
