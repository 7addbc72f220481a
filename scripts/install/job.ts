/** A user's program. It reaches each dependency that is loaded only on first need. */

import { defineOp, dim, formatDim, Graph, infer, onnx, readModel, render, runRule } from "../../mod.ts";

/** Returns results for a model file, a formula, a built graph, a custom op and a model of each other format. */
export async function runJob(directory: string): Promise<unknown[]> {
  const inference = infer(await readModel(`${directory}/model.onnx`));
  const otherShapes: string[] = [];
  for (const extension of ["pt2", "keras", "h5", "tflite", "xml"]) {
    const graph = await readModel(`${directory}/model.${extension}`);
    otherShapes.push(String(infer(graph).of(graph.outputs[0]!)));
  }
  const g = new Graph(), x = g.input("x", ["N", 3, "H"]);
  const pooled = g.add(onnx.MaxPool, [x], { kernel_shape: [2], strides: [2] });
  const Twice = defineOp({
    name: "Twice",
    attrs: onnx.Concat.attrs,
    infer: (c, { axis }) => c.setOutput(0, c.replaceDim(c.input(0), axis, c.dim(c.input(0), axis).mul(2))),
  });
  return [
    String(inference.of("y")),
    (await render(inference, { format: "html" })).includes("<math"),
    formatDim(dim("(H+2-3)/2+1")),
    String(infer(g).of(pooled)),
    String(runRule(Twice, [["N"]], { axis: 0 }).shapes[0]),
    ...otherShapes,
  ];
}

/** Never run: the compiler must refuse each line. */
export function addIllTypedNodes(g: Graph): void {
  // @ts-expect-error: strides are a list
  g.add(onnx.Conv, [], { strides: true });
  // @ts-expect-error: Concat needs its axis
  g.add(onnx.Concat, []);
  // @ts-expect-error: there is no such op
  g.add(onnx.Convolve, []);
}
