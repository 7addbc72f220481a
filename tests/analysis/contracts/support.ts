/** Seeded random graphs, and brute force with `bind`. */

import { BindingError, Graph, infer, onnx } from "../../../mod.ts";
import { addConcat, addDimension, addReshape, createSubgraph } from "../../ops/control_support.ts";

/** Returns a function that gives an integer from 0 to `count - 1`. */
export function createRandom(seed) {
  let state = seed * 7919 + 17;
  return (count) => (state = state * 48271 % 0x7fffffff) % count;
}

const addSlice = (g, x, start, end, step = 1) =>
  g.add(onnx.Slice, [x, ...[start, end, 1, step].map((value) => g.constant([value]))]);
const addGather = (g, x, index) => g.add(onnx.Gather, [x, g.constant([index])], { axis: 1 });

/** Steps from a matrix to a matrix, each with a parameter `k` from 1 to 4. */
const STEPS = [
  (g, x, k) => addSlice(g, x, k, 1000),
  (g, x, k) => addSlice(g, x, 0, 2 * k),
  (g, x, k) => addSlice(g, x, 0, 1000, k),
  (g, x) => addConcat(g, x, x),
  (g, x, k) => addConcat(g, x, addGather(g, x, k - 1)),
  (g, x, k) => addReshape(g, x, [-1, k]),
  (g, x) => addReshape(g, x, [0, -1]),
  (g, x) => g.add(onnx.Transpose, [x]),
  (g, x, k) => g.add(onnx.Add, [x, addSlice(g, x, 0, 3 * k)]),
  (g, x, k) =>
    g.add(onnx.If, [g.add(onnx.Greater, [addDimension(g, x, 1), g.constant(2 * k)])], {
      then_branch: createSubgraph(g, 0, (branch) => addReshape(branch, x, [-1, 2])),
      else_branch: createSubgraph(g, 0, (branch) => addSlice(branch, x, 1, 1000)),
    }),
  (g, x, k) =>
    g.add(onnx.Loop, [addDimension(g, x, 0), g.constant(true), x], {
      body: createSubgraph(g, 3, (body, index, condition, state) => {
        body.add(onnx.Gather, [x, body.add(onnx.Div, [index, body.constant(k)])], { axis: 1 });
        return [condition, state];
      }),
    }),
];

export const generateSteps = (random) =>
  Array.from({ length: 1 + random(3) }, () => [random(STEPS.length), 1 + random(4)]);

/** The inference of `steps` applied to an input `x` with `axes`. Its output is `y`. */
export function inferSteps(steps, axes = ["N", "L"], options = {}) {
  const g = new Graph();
  const last = steps.reduce((x, [index, k]) => [STEPS[index](g, x, k)].flat()[0], g.input("x", axes));
  g.setOutputs(g.add(onnx.Identity, [last], {}, { outputs: ["y"] }));
  return infer(g, options);
}

/** The shape of `y` at `bindings`; undefined if the model refuses them. */
export function computeOutputShape(inference, bindings) {
  try {
    const bound = inference.bind(bindings);
    return bound.errors.length > 0 ? undefined : bound.of("y").toNumbers();
  } catch (error) {
    if (!(error instanceof BindingError)) throw error;
  }
}

export function generateRange(random) {
  const min = random(3) === 0 ? 0 : 1 + random(6), step = 1 + random(3);
  return { min, max: min + step * random(5), step };
}

const listSizes = ({ min, max, step }) =>
  Array.from({ length: (max - min) / step + 1 }, (_, i) => min + i * step);

/** Every point of the ranges of `N` and `L`. */
export const listPoints = (ranges) =>
  listSizes(ranges.N).flatMap((N) => listSizes(ranges.L).map((L) => ({ N, L })));
