import { Graph, layers } from "../../../mod.ts";

const { adaptivePool, add, batchNorm, conv, flatten, linear, pool, relu } = layers;

const addNormalizedConv = (x, channels, kernel, stride) =>
  batchNorm(conv(x, channels, kernel, { stride, padding: kernel >> 1, bias: false }));

export function resnet18() {
  let x = new Graph().input("image", ["N", 3, "H", "W"]);
  x = pool(relu(addNormalizedConv(x, 64, 7, 2)), 3, { stride: 2, padding: 1 });
  for (const channels of [64, 128, 256, 512]) {
    for (const stride of [channels === 64 ? 1 : 2, 1]) {
      const y = addNormalizedConv(relu(addNormalizedConv(x, channels, 3, stride)), channels, 3, 1);
      x = relu(add(y, stride === 1 ? x : addNormalizedConv(x, channels, 1, stride)));
    }
  }
  return linear(flatten(adaptivePool(x)), 1000).graph;
}
