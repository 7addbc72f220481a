/** New tensors: https://docs.pytorch.org/docs/stable/torch.html#creation-ops */

import {
  Dim,
  type DType,
  dtype,
  type Element,
  ge,
  type InferenceContext,
  isInteger,
  offset,
  type Op,
  optional,
  Shape,
  size,
  sizes,
} from "../../../lib/rule/mod.ts";
import { castElement, setCast } from "../../common/constant_folding/cast.ts";
import { computeOneSidedLength } from "../../common/nn/fourier.ts";
import { ONE, ZERO } from "../../common/nn/window.ts";
import { setFilled, setRange } from "../../common/shape/fill.ts";
import { RESULT_DTYPE } from "../shared/attributes.ts";
import { defineAtenOp, deriveOp } from "../shared/define.ts";
import { promoteInputs } from "../shared/promotion.ts";

/** The element that a Python number gives in a tensor of type `dtype`. */
const toElement = (c: InferenceContext, value: Element | null, dtype: DType | undefined): Element =>
  value === null || value === undefined || !dtype ? undefined : castElement(c, value, dtype);

/** The type of a tensor that holds the Python number in `input`. */
const getDefaultType = (c: InferenceContext, input: number): DType | undefined =>
  promoteInputs(c, [input], input, input + 1);

const SIZED = { size: sizes(), ...RESULT_DTYPE };

const defineFactory = (names: string, value?: number, defaultType: DType = "float32"): Op<typeof SIZED> =>
  defineAtenOp({
    names,
    operands: "",
    attrs: SIZED,
    example: { inputs: {}, attrs: { size: ["N", "C"] } },
    infer: (c, { size, dtype = defaultType }) =>
      setFilled(c, new Shape(size), toElement(c, value, dtype), dtype),
  });

export const zeros = defineFactory("zeros", 0);
export const ones = defineFactory("ones", 1);
export const arbitraryTensors = defineFactory("empty empty_strided empty_permuted rand randn");
export const randint = defineFactory("randint", undefined, "int64");

export const full = defineAtenOp({
  names: "full",
  operands: "fill_value",
  attrs: SIZED,
  infer: (c, { size, dtype = getDefaultType(c, 0) }) =>
    setFilled(c, new Shape(size), toElement(c, c.values(0)?.[0], dtype), dtype),
});
export const scalar_tensor = defineAtenOp({
  names: "scalar_tensor",
  operands: "s",
  attrs: RESULT_DTYPE,
  infer: (c, { dtype = "float32" }) => setCast(c, 0, dtype),
});

const LIKE = { size: optional(sizes()), ...RESULT_DTYPE };

/** A tensor of input 0's type, and of its shape unless `size` is given. Input 1 holds the elements' value, if there is one. */
const defineLikeOp = (names: string, value?: number | string): Op<typeof LIKE> =>
  defineAtenOp({
    names,
    operands: typeof value === "string" ? `self, ${value}` : "self",
    attrs: LIKE,
    acceptsUnknownRank: true,
    infer(c, { size, dtype = c.dtype(0) }) {
      const element = toElement(c, typeof value === "string" ? c.values(1)?.[0] : value, dtype);
      setFilled(c, size ? new Shape(size) : c.input(0), element, dtype);
    },
  });

export const zeros_like = defineLikeOp("zeros_like new_zeros zero zero_", 0);
export const ones_like = defineLikeOp("ones_like new_ones", 1);
export const full_like = defineLikeOp("full_like new_full", "fill_value");
export const fill = defineLikeOp("fill fill_", "value");
export const arbitraryTensorsLike = defineLikeOp(
  "empty_like new_empty new_empty_strided rand_like randn_like randint_like",
);

/** Its operands are Python numbers. Only `end` is required. */
export const arange = defineAtenOp({
  names: "arange",
  operands: "start, end, step",
  attrs: RESULT_DTYPE,
  example: { inputs: { start: { dtype: "int64", values: 0 }, end: { dtype: "int64", values: "L" } } },
  infer(c, attrs) {
    const isIntegral = c.inputs.every((input) => !input || isInteger(input.dtype)),
      { dtype = isIntegral ? "int64" : "float32" } = attrs;
    const [start, limit, delta] = [ZERO, undefined, ONE].map((omitted, i) => {
      const element = c.hasInput(i) ? c.values(i)?.[0] : omitted;
      if (isIntegral) return element ?? (i === 1 && !c.hasInput(0) ? c.sizeFrom(1) : undefined);
      return toElement(c, element, "float64");
    });
    if (start instanceof Dim && limit instanceof Dim && delta instanceof Dim) {
      c.require(ge(limit.sub(start).mul(delta), 0), "step must lead from start towards end", [start, limit]);
    }
    const range = { start, limit, delta, dtype: isIntegral ? "int64" : "float64" };
    setRange(c, range);
    if (dtype === range.dtype) return;
    const { shape, values } = c.outputs[0]!;
    c.setOutput(0, shape, dtype);
    c.setValues(0, () => values?.map((element) => toElement(c, element, dtype)));
  },
});

export const linspace = defineAtenOp({
  names: "linspace logspace",
  operands: "start, end",
  attrs: { steps: size(), ...RESULT_DTYPE },
  infer: (c, { steps, dtype = "float32" }) => c.setOutput(0, [steps], dtype),
});

export const eye = defineAtenOp({
  names: "eye",
  operands: "",
  attrs: { n: size(), m: optional(size()), ...RESULT_DTYPE },
  infer: (c, { n, m = n, dtype = "float32" }) => c.setOutput(0, [n, m], dtype),
});

/** A vector whose length follows from one Python integer. */
const defineVectorOp = (
  names: string,
  operands: string,
  defaultType: DType,
  getLength = (n: Dim): Dim => n,
): Op<typeof RESULT_DTYPE> =>
  defineAtenOp({
    names,
    operands,
    attrs: RESULT_DTYPE,
    infer: (c, { dtype = defaultType }) => c.setOutput(0, [getLength(c.sizeFrom(0))], dtype),
  });

export const randperm = defineVectorOp("randperm", "n", "int64");
export const fft_fftfreq = defineVectorOp("fft_fftfreq", "n", "float32");
export const fft_rfftfreq = defineVectorOp("fft_rfftfreq", "n", "float32", computeOneSidedLength);
export const windowFunctions = defineVectorOp(
  "hann_window hamming_window bartlett_window blackman_window kaiser_window",
  "window_length",
  "float32",
);

const TRIANGLE = { row: size(), col: size(), offset: offset(0), dtype: dtype("int64") };

/** The number of elements of a matrix on and below the diagonal `offset`. */
function countLowerTriangle(c: InferenceContext, rows: Dim, columns: Dim, offset: Dim): Dim {
  const sumUpTo = (n: Dim): Dim => c.max(n, 0).mul(c.max(n, 0).add(1)).floorDiv(2);
  const last = rows.add(offset);
  return sumUpTo(last).sub(sumUpTo(offset)).sub(sumUpTo(last.sub(columns))).add(sumUpTo(offset.sub(columns)));
}

export const tril_indices = defineAtenOp({
  names: "tril_indices",
  operands: "",
  attrs: TRIANGLE,
  infer: (c, { row, col, offset, dtype }) =>
    c.setOutput(0, [2, countLowerTriangle(c, row, col, offset)], dtype),
});
export const triu_indices = deriveOp("triu_indices", tril_indices, {
  infer: (c, { row, col, offset, dtype }) =>
    c.setOutput(0, [2, countLowerTriangle(c, col, row, offset.neg())], dtype),
});
