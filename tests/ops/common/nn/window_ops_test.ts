import { bool, count, counts, int, oneOf } from "../../../../lib/rule/mod.ts";
import { defineConvOp } from "../../../../ops/common/nn/conv_op.ts";
import { CHANNELS_LAST, DataLayout, getDataLayout } from "../../../../ops/common/nn/data_layout.ts";
import { definePoolOp } from "../../../../ops/common/nn/pool_op.ts";
import { createWindows } from "../../../../ops/common/nn/window.ts";
import { inferError, inferOk } from "../../../support.ts";
import { assertCost, assertWindow } from "../../hooks.ts";

const STEPS = { strides: counts([]), dilations: counts([]) };
const WEIGHT_LAYOUT = oneOf("OI*", "IO*", "O*I", "I*O", "*IO", "*OI");

const Conv = defineConvOp({
  name: "Conv",
  attrs: {
    ...STEPS,
    weightLayout: WEIGHT_LAYOUT,
    batchRank: int(1),
    groups: count(1),
    isTransposed: bool(false),
  },
  readOperands: (c, attrs) => ({
    ...attrs,
    input: c.input(0),
    weights: c.input(1),
    bias: c.inputs[2]?.shape,
    layout: new DataLayout(false, attrs.batchRank),
    spatialRank: 1,
    readWindows: (kernel) => createWindows(kernel, attrs, () => "VALID"),
  }),
});

Deno.test("defineConvOp reads each weight layout", () => {
  const layouts = {
    "OI*": "[6, 4, 3]",
    "IO*": "[4, 6, 3]",
    "O*I": "[6, 3, 4]",
    "I*O": "[4, 3, 6]",
    "*IO": "[3, 4, 6]",
    "*OI": "[3, 6, 4]",
  };
  for (const [weightLayout, weights] of Object.entries(layouts)) {
    const inputs = ["[N, 4, L]", weights], transposed = { weightLayout, isTransposed: true, strides: [2] };
    inferOk(Conv, inputs, { weightLayout }, "[N, 6, L - 2]");
    assertCost(Conv, inputs, { weightLayout }, "72*N*(L - 2)");
    inferOk(Conv, inputs, transposed, "[N, 6, 2L + 1]");
    assertCost(Conv, inputs, transposed, "72*N*L");
    assertWindow(Conv, inputs, transposed, [[2, 2, 1, 2]]);
  }
});

Deno.test("defineConvOp accepts any number of batch axes", () => {
  inferOk(Conv, ["[4, L]", "[6, 4, 3]"], { batchRank: 0 }, "[6, L - 2]");
  assertCost(Conv, ["[4, L]", "[6, 4, 3]"], { batchRank: 0 }, "72*(L - 2)");
  assertWindow(Conv, ["[4, L]", "[6, 4, 3]"], { batchRank: 0 }, [[1, 3, 1, 1]]);
  inferOk(Conv, ["[A, B, 4, L]", "[6, 2, 3]"], { batchRank: 2, groups: 2 }, "[A, B, 6, L - 2]");
});

Deno.test("convolution errors name the operand, the axis, the expected and the actual value", () => {
  const channels =
    /input channels must equal weights axis 1 \* groups \(input 0, axis 1\): expected 4, got 3/;
  inferError(Conv, ["[N, 3, L]", "[6, 2, 3]"], { groups: 2 }, channels);
  inferError(Conv, ["[N, 4, L]", "[6, 4, 3]", "[5]"], {}, /\(bias, axis 0\): expected 6, got 5/);
  inferError(Conv, ["[N, 4, 2]", "[6, 4, 3]"], {}, /\(input 0, axis 2\): expected at least 3, got 2/);
});

Deno.test("defineConvOp accepts weights that attributes describe", () => {
  const Layer = defineConvOp({
    name: "Layer",
    attrs: { ...STEPS, filters: count(), kernel: counts() },
    readOperands: (c, attrs) => ({
      input: c.input(0),
      weights: c.makeShape([...attrs.kernel, c.dim(c.input(0), -1), attrs.filters]),
      layout: CHANNELS_LAST,
      weightLayout: "*IO",
      spatialRank: attrs.kernel.length,
      readWindows: (kernel) => createWindows(kernel, attrs, () => "SAME"),
    }),
  });
  const attrs = { filters: 8, kernel: [3], strides: [2] };
  inferOk(Layer, ["[N, L, C]"], attrs, "[N, ceil(L/2), 8]");
  assertCost(Layer, ["[N, L, C]"], attrs, "24*N*C*ceil(L/2)");
});

Deno.test("definePoolOp derives the shape and the window in either layout", () => {
  const Pool = definePoolOp({
    name: "Pool",
    attrs: { ...STEPS, kernel: counts(), isLast: bool(false) },
    readOperands: (c, attrs) => ({
      input: c.input(0),
      layout: getDataLayout(attrs.isLast),
      windows: createWindows(attrs.kernel, attrs, () => "VALID"),
    }),
  });
  const attrs = { kernel: [2], strides: [2] };
  inferOk(Pool, ["[N, C, L]"], attrs, "[N, C, L/2]");
  inferOk(Pool, ["[N, L, C]"], { ...attrs, isLast: true }, "[N, L/2, C]");
  assertWindow(Pool, ["[N, L, C]"], { ...attrs, isLast: true }, [[1, 2, 2, 1]]);
});
