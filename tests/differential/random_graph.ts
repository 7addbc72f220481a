/** Random small graphs on an image `[N, 2, H, W]`. Every step keeps the rank and the two channels. */

import { createHash } from "node:crypto";
import { Builder, TO_THE_END } from "./builder.ts";

function createRandomSource(seed) {
  let draws = 0;
  const int = (min, max) =>
    min + createHash("md5").update(`${seed} ${draws++}`).digest().readUInt32LE() % (max - min + 1);
  const ints = (length, min, max) => Array.from({ length }, () => int(min, max));
  return { int, ints, pick: (...choices) => choices[int(0, choices.length - 1)] };
}

function createRandomWindow(r) {
  const kernel_shape = r.ints(2, 1, 3), strides = r.ints(2, 1, 3);
  if (r.int(0, 3) === 0) {
    return { kernel_shape, strides, auto_pad: r.pick("SAME_UPPER", "SAME_LOWER", "VALID") };
  }
  const pads = [...kernel_shape, ...kernel_shape].map((k) => r.int(0, k - 1));
  return { kernel_shape, strides, pads, dilations: r.ints(2, 1, 2) };
}

const createWeights = (g, { kernel_shape: [h, w] }) =>
  g.constant(new Array(4 * h * w).fill(0), "float32", [2, 2, h, w]);

/** A vector of one size, computed from the sizes of a tensor. It is at least 1. */
function deriveDimension(g, r, x) {
  let size = g.size(x, [r.int(2, 3)]);
  for (let steps = r.int(0, 2); steps > 0; steps--) {
    size = r.pick(
      () => g.op(r.pick("Add", "Sub", "Mul", "Div", "Mod"), [size, [r.int(2, 4)]]),
      () => g.op(r.pick("Add", "Sub", "Min", "Max", "Div", "Mod"), [size, g.size("x", [r.int(2, 3)])]),
      () => g.op("Where", [g.op("Less", [size, [r.int(2, 12)]]), size, [r.int(1, 5)]]),
      () => {
        const scaled = g.op("Mul", [
          g.op("Cast", [size], { to: 1 }),
          g.constant(r.pick(0.5, 0.7, 1.5, 1 / 3), "float32"),
        ]);
        return g.op("Cast", [g.op(r.pick("Floor", "Ceil", "Identity"), [scaled])], { to: 7 });
      },
    )();
  }
  return g.op("Max", [size, [1]]);
}

function createPredicate(g, r, x) {
  const compare = () =>
    g.op(r.pick("Less", "Greater", "Equal"), [
      deriveDimension(g, r, x),
      r.pick([r.int(1, 12)], g.size(x, [3])),
    ]);
  return r.pick(
    compare,
    compare,
    () => g.op("Not", [compare()]),
    () => g.op(r.pick("And", "Or"), [compare(), compare()]),
  )();
}

const createImageShape = (g, x, height, width) =>
  g.op("Concat", [g.size(x, [0, 1]), height, width], { axis: 0 });

/** Each takes the builder, the random source, a tensor and any earlier one, and gives a new tensor. */
const STEPS = {
  conv(g, r, x) {
    const window = createRandomWindow(r);
    return g.op("Conv", [x, createWeights(g, window)], window);
  },
  deconv(g, r, x) {
    const window = { kernel_shape: r.ints(2, 2, 3), strides: r.ints(2, 1, 2), pads: r.ints(4, 0, 1) };
    return g.op("ConvTranspose", [x, createWeights(g, window)], window);
  },
  pool(g, r, x) {
    const window = createRandomWindow(r);
    return g.op(r.pick("MaxPool", "AveragePool"), [x], {
      ...window,
      ceil_mode: window.pads ? r.int(0, 1) : 0,
    });
  },
  scale: (g, r, x) =>
    g.op("Resize", [x, "", g.constant([1, 1, r.pick(0.5, 0.6, 1.5, 2), r.pick(0.75, 1, 1.3, 2)], "float32")]),
  resize: (g, r, x, other) =>
    g.op("Resize", [x, "", "", createImageShape(g, x, deriveDimension(g, r, other), g.size(other, [3]))]),
  pad: (g, r, x) => g.op("Pad", [x, [0, 0, ...r.ints(2, -1, 3), 0, 0, ...r.ints(2, 0, 3)]]),
  slice(g, r, x) {
    const step = r.pick(1, 1, 2, 3, -1, -2), near = [r.int(0, 2)], far = [-r.int(1, 3)];
    const ends = step > 0
      ? [far, [TO_THE_END], [r.int(3, 9)], deriveDimension(g, r, x)]
      : [near, [-TO_THE_END]];
    return g.op("Slice", [x, step > 0 ? r.pick(near, [-r.int(3, 9)]) : far, r.pick(...ends), [r.int(2, 3)], [
      step,
    ]]);
  },
  concat: (g, r, x, other) => g.op("Concat", [x, r.pick(x, other)], { axis: r.pick(2, 3, -1) }),
  split: (g, r, x) => r.pick(...g.ops(2, "Split", [x], { axis: r.int(2, 3), num_outputs: 2 })),
  reshape: (g, r, x) =>
    g.op("Reshape", [
      x,
      r.pick([0, 0, -1, r.int(1, 3)], [0, 2, 1, -1], createImageShape(g, x, [-1], g.size(x, [2]))),
    ]),
  transpose: (g, _, x) => g.op("Transpose", [x], { perm: [0, 1, 3, 2] }),
  tile: (g, r, x) => g.op("Tile", [x, [1, 1, ...r.ints(2, 1, 2)]]),
  broadcast: (g, r, x, other) =>
    g.op("Add", [x, g.op("ReduceMax", [other, r.pick([2], [3], [0, 2, 3], [1])])]),
  expand: (g, r, x) => g.op("Expand", [g.op("ReduceSum", [x, [3]]), deriveDimension(g, r, x)]),
  matmul: (g, r, x, other) => g.op("MatMul", [x, STEPS.transpose(g, r, r.pick(x, other))]),
  gather: (g, r, x) =>
    g.op("Gather", [x, g.op("Range", [0, g.op("Squeeze", [deriveDimension(g, r, x)]), r.int(1, 3)])], {
      axis: 2,
    }),
  chunks(g, r, x) {
    const parts = g.op("SplitToSequence", [x, r.int(1, 4)], { axis: 3 });
    return r.pick(
      () => g.op("SequenceAt", [parts, r.int(-2, 1)]),
      () => g.op("ConcatFromSequence", [g.op("SequenceErase", [parts, r.int(-1, 0)])], { axis: 3 }),
      () => g.op("ConcatFromSequence", [g.op("SequenceInsert", [parts, x, r.int(-1, 1)])], { axis: 3 }),
    )();
  },
  if: (g, r, x, other) =>
    g.if(createPredicate(g, r, x), (g) => step(g, r, x, other, 1), (g) => step(g, r, x, other, 1)),
  loop(g, r, x, other) {
    const count = r.pick(r.int(0, 3), g.op("Mod", [g.size(x, 2), 4]), g.size("x", 0));
    return g.loop({ count, state: [x] }, (g, _, carried) => {
      const name = r.pick(
        "conv",
        "pool",
        "pad",
        "slice",
        "concat",
        "transpose",
        "broadcast",
        "resize",
        "chunks",
      );
      const next = STEPS[name](g, r, carried, other);
      return {
        state: [next],
        again: r.int(0, 2) === 0 ? g.op("Squeeze", [createPredicate(g, r, next)]) : undefined,
      };
    })[0];
  },
};

function step(g, r, x, other, depth = 0) {
  const names = Object.keys(STEPS).filter((name) => depth === 0 || name !== "if" || r.int(0, 3) === 0);
  return STEPS[r.pick(...names)](g, r, x, other);
}

/** An If on the input `flag`, an If on sizes, or a Loop. */
const addControlFlow = (g, r, x, other) =>
  r.pick(
    () => g.if("flag", (g) => step(g, r, x, other, 1), (g) => step(g, r, x, other, 1)),
    () => STEPS.if(g, r, x, other),
    () => STEPS.loop(g, r, x, other),
  )();

/**
 * A model whose outputs are the results of all its steps, sizes to run it at, and its text. With `controlFlow`, one
 * step at least is an If or a Loop, and there is a boolean input `flag`.
 */
export function createRandomGraph(seed, { controlFlow = false } = {}) {
  const g = new Builder(), r = createRandomSource(seed), tensors = ["x"];
  for (let steps = r.int(2, 5); steps > 0; steps--) {
    tensors.push(
      (controlFlow && steps === 2 ? addControlFlow : step)(g, r, tensors.at(-1), r.pick(...tensors)),
    );
  }
  const sides = [r.ints(2, 1, 6), r.ints(2, 5, 14), r.ints(2, 10, 24), [12, 12], r.ints(2, 15, 31)];
  return {
    bytes: g.model(["x: float32[N, 2, H, W]", ...controlFlow ? ["flag: bool[]"] : []], tensors.slice(1)),
    bindings: sides.map(([H, W]) => ({ N: r.int(1, 3), H, W })),
    text: g.lines.join("\n"),
  };
}
