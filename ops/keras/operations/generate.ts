/** The functions of `keras.ops` that generate fills and ranges. */

import { int, isInteger, size } from "../../../lib/rule/mod.ts";
import { sizeList } from "../../common/builders/list_attributes.ts";
import { broadcastInputs } from "../../common/builders/elementwise.ts";
import { renameOp } from "../../common/builders/standard_rules.ts";
import { ONE, ZERO } from "../../common/nn/window.ts";
import { computeStackShape } from "../../common/shape/concat.ts";
import { setRange } from "../../common/shape/fill.ts";
import { computeResultType, setOutputType, TO_FLOAT } from "../shared/dtypes.ts";
import { defineOperation, OPTIONAL_DTYPE } from "../shared/operations.ts";

export const Full = defineOperation({
  name: "Full",
  attrs: { ...OPTIONAL_DTYPE, shape: sizeList() },
  infer: (c, attrs) => c.setOutput(0, attrs.shape, attrs.dtype ?? "float32"),
});

/** With one input, that is the limit. */
export const Arange = defineOperation({
  name: "Arange",
  attrs: OPTIONAL_DTYPE,
  infer(c, attrs) {
    const type = attrs.dtype ?? computeResultType(c) ?? undefined;
    if (!c.inputs.every((info) => !info || isInteger(info.dtype))) {
      return c.setOutput(0, [undefined], type ?? null);
    }
    const [start, limit] = c.hasInput(1) ? [c.scalarDim(0), c.scalarDim(1)] : [ZERO, c.scalarDim(0)];
    const delta = c.hasInput(2) ? c.scalarDim(2) : ONE;
    setRange(c, { start, limit, delta, dtype: "int32" });
    setOutputType(c, type ?? null);
  },
});

export const Linspace = defineOperation({
  name: "Linspace",
  attrs: { ...OPTIONAL_DTYPE, num: size(50), axis: int(0) },
  infer(c, { num, axis, dtype }) {
    const shape = computeStackShape(c, broadcastInputs(c), num, axis);
    c.setOutput(0, shape, dtype ?? computeResultType(c, TO_FLOAT));
  },
});
export const Logspace = renameOp("Logspace", Linspace);
export const Geomspace = renameOp("Geomspace", Linspace);
