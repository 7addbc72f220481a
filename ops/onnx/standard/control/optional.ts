/** Values that may be missing: https://onnx.ai/onnx/operators/onnx__Optional.html */

import { defineOp, Dim, ge, optional, Shape, tensor, TensorInfo } from "../../../../lib/rule/mod.ts";
import { createList, createUnsetList, getItem } from "../../../common/containers/tensor_list.ts";

export const Optional = defineOp({
  name: "Optional",
  attrs: { type: optional(tensor()) },
  infer(c, { type = TensorInfo.UNKNOWN }) {
    const contents = c.hasInput(0) ? createList([c.info(0)]) : createUnsetList(Dim.of(0), type);
    c.setInfo(0, new TensorInfo("optional", Shape.UNKNOWN, undefined, { contents }));
  },
});

/** Whether an optional has a value. True for a tensor or a sequence. */
export const OptionalHasElement = defineOp({
  name: "OptionalHasElement",
  requiredInputs: (opset) => opset < 18 ? [0] : [],
  infer(c) {
    const input = c.inputs[0], length = input?.details.contents?.length;
    if (!input) return c.setInfo(0, TensorInfo.constant(false));
    const hasElement = input.dtype === "optional" ? length && c.min(length, 1) : input.dtype && Dim.of(1);
    c.setInfo(0, new TensorInfo("bool", Shape.SCALAR, hasElement ? [hasElement] : undefined));
  },
});

/** The value of an optional. A tensor or a sequence is forwarded. */
export const OptionalGetElement = defineOp({
  name: "OptionalGetElement",
  infer(c) {
    const { dtype, details: { contents } } = c.info(0);
    if (dtype !== "optional") return c.forward(0, 0);
    if (!contents) return;
    c.require(ge(contents.length, 1), "the optional must not be empty");
    c.setInfo(0, getItem(c, contents, Dim.of(0)));
  },
});
