/** Shape tensors: the small tensors in which a graph computes dimensions. They are not activations. */

import { getFoldableCount } from "../../rule/mod.ts";
import { TensorInfo } from "../../shape/mod.ts";
import { flattenSteps, type Step, type Value } from "../shared/inlined_graph.ts";
import { createNodeRunner } from "../shared/rerun.ts";

const MAX_SIZES = 16;

const isShort = ({ shape }: TensorInfo): boolean => (getFoldableCount(shape) ?? Infinity) <= MAX_SIZES;

const stripElements = ({ dtype, shape }: TensorInfo): TensorInfo => new TensorInfo(dtype, shape);

/**
 * The result must not depend on bindings, so that bound byte counts equal the evaluated formulas. Having known
 * elements is no criterion: `Range(0, seq)` has them once `seq` is 8. So the shape functions run again without the
 * elements that derive from an activation's dimensions.
 */
export function findShapeTensors(steps: readonly Step[]): ReadonlyMap<Value, TensorInfo> {
  const shapeTensors = new Map<Value, TensorInfo>(), runNode = createNodeRunner();
  const getInputInfo = (value: Value): TensorInfo =>
    value.isConstant ? value.info : shapeTensors.get(value) ?? stripElements(value.info);
  for (const { node, reads, writes, bodies, subgraphs } of flattenSteps(steps)) {
    if (node.op.controlFlow) {
      for (const value of node.op.controlFlow === "branch" ? writes : []) {
        const results = bodies.map(({ outputs }) => outputs[node.outputs.indexOf(value.tensor)]!);
        const isList = isShort(value.info) && results.every((x) => x.isConstant || shapeTensors.has(x));
        if (isList) shapeTensors.set(value, stripElements(value.info));
      }
      continue;
    }
    const isOnSizes = reads.every((read) => !read || read.isConstant || shapeTensors.has(read));
    const short = writes.filter((value) => isShort(value.info) && (isOnSizes || value.info.hasValues));
    if (short.length === 0) continue;
    const outputs = subgraphs.length > 0
      ? undefined
      : runNode(node, reads.map((read) => read && getInputInfo(read)));
    for (const value of short) {
      const output = outputs ? outputs[node.outputs.indexOf(value.tensor)] : value.info;
      if (!output || !isShort(output) || !isOnSizes && !output.hasValues) continue;
      shapeTensors.set(value, isOnSizes && outputs ? output : stripElements(output));
    }
  }
  return shapeTensors;
}
