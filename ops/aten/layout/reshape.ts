/** Ops that keep the elements and their order: https://docs.pytorch.org/docs/stable/tensor_view.html */

import { int, type NoAttributes, offsets, type Op, optional, Shape, sizes } from "../../../lib/rule/mod.ts";
import { toReal } from "../../common/builders/dtypes.ts";
import { axisList } from "../../common/builders/list_attributes.ts";
import { setCast } from "../../common/constant_folding/cast.ts";
import { expectDim } from "../../common/shape/input_axes.ts";
import { padToRank, reinterpretBytes } from "../../common/shape/numpy.ts";
import * as reshaping from "../../common/shape/reshape.ts";
import * as squeezing from "../../common/shape/squeeze.ts";
import { RESULT_DTYPE } from "../shared/attributes.ts";
import { defineAtenOp, deriveOp } from "../shared/define.ts";
import { getDims, wrapAxis } from "../shared/operands.ts";
import { defineMapOp } from "../shared/pointwise.ts";
import { toComplex } from "../shared/promotion.ts";

const ZEROS: reshaping.ZeroSemantics = { copies: false, inferredDimWithZero: "error" };

const defineIdentity = (names: string, isView: boolean): Op<NoAttributes> =>
  defineAtenOp({ names, isView, acceptsUnknownRank: true, infer: (c) => c.forward(0, 0) });

export const identityViews = defineIdentity(
  `alias alias_copy contiguous detach detach_ detach_copy lift lift_fresh positive resolve_conj resolve_neg
  conj _conj _conj_copy pin_memory requires_grad_ lift_fresh_copy`,
  true,
);
export const clone = defineIdentity("clone", false);

/** Input 0 after the op whose output is input 1 wrote to its memory. The reader inserts it; it is not PyTorch's. */
export const read_after_write = defineAtenOp({
  names: "read_after_write",
  operands: "self, write",
  acceptsUnknownRank: true,
  infer: (c) => c.setOutput(0, c.input(0)),
});

export const to = defineAtenOp({
  names: "to type_as _to_copy",
  dequantizationStep: "convert",
  operands: "self, other",
  attrs: RESULT_DTYPE,
  isView: true,
  acceptsUnknownRank: true,
  infer: (c, { dtype }) => setCast(c, 0, dtype ?? c.dtype(+c.hasInput(1))),
});

export const view = defineAtenOp({
  names: "view view_copy _unsafe_view",
  targetShape: "size",
  attrs: { size: optional(offsets()), ...RESULT_DTYPE },
  isView: true,
  acceptsUnknownRank: true,
  example: { inputs: { self: ["N", "C", "H", "W"] }, attrs: { size: ["N", -1] } },
  infer: (c, { size, dtype }) =>
    dtype
      ? reinterpretBytes(c, dtype)
      : reshaping.setReshaped(c, size ?? c.fail("size or dtype is required"), ZEROS),
});

export const reshape = defineAtenOp({
  names: "reshape",
  targetShape: "shape",
  attrs: { shape: offsets() },
  isView: true,
  acceptsUnknownRank: true,
  example: { inputs: { self: ["N", "C", "H", "W"] }, attrs: { shape: ["N", -1] } },
  infer: (c, { shape }) => reshaping.setReshaped(c, shape, ZEROS),
});

export const view_as = defineAtenOp({
  names: "view_as reshape_as",
  operands: "self, other",
  isView: true,
  infer: (c) => reshaping.setReshaped(c, getDims(c, 1), ZEROS),
});

export const flatten = defineAtenOp({
  names: "flatten",
  attrs: { start_dim: int(0), end_dim: int(-1) },
  isView: true,
  example: { inputs: { self: ["N", "C", "H", "W"] }, attrs: { start_dim: 1 } },
  infer(c, { start_dim, end_dim }) {
    const dims = getDims(c), start = wrapAxis(c, start_dim), end = wrapAxis(c, end_dim) + 1;
    if (start >= end) c.fail(`start_dim ${start_dim} must not come after end_dim ${end_dim}`);
    c.forward(0, 0, new Shape(dims.toSpliced(start, end - start, c.numElements(dims.slice(start, end)))));
  },
});
export const ravel = defineAtenOp({
  names: "ravel",
  isView: true,
  infer: (c) => c.forward(0, 0, c.vector(c.numElements(c.input(0)))),
});

export const unflatten = defineAtenOp({
  names: "unflatten",
  targetShape: "sizes",
  attrs: { dim: int(), sizes: offsets() },
  isView: true,
  example: { inputs: { self: ["N", "C"] }, attrs: { dim: 1, sizes: ["G", -1] } },
  infer(c, { dim, sizes }) {
    const parts = reshaping.reshape(c, c.vector(c.dim(c.input(0), dim)), sizes, ZEROS);
    c.forward(0, 0, new Shape(getDims(c).toSpliced(wrapAxis(c, dim), 1, ...parts.dims!)));
  },
});

/** Removes those of the axes `dim`, by default all, whose dimension is 1. */
export const squeeze = defineAtenOp({
  names: "squeeze squeeze_ squeeze_copy",
  attrs: { dim: optional(axisList()) },
  isView: true,
  example: { inputs: { self: ["N", 1, "C"] }, attrs: { dim: 1 } },
  infer: (c, { dim }) => squeezing.squeezeAll(c, dim?.map((axis) => wrapAxis(c, axis))),
});

export const unsqueeze = defineAtenOp({
  names: "unsqueeze unsqueeze_ unsqueeze_copy",
  attrs: { dim: int() },
  isView: true,
  example: { inputs: { self: ["N", "C"] }, attrs: { dim: 1 } },
  infer: (c, { dim }) => squeezing.changeRank(c, "unsqueeze", [dim]),
});

const defineAtLeastOp = (names: string, rank: number): Op<NoAttributes> =>
  defineAtenOp({
    names,
    operands: "self|tensors",
    isView: true,
    infer: (c) => c.inputs.forEach((_, i) => c.forward(i, i, padToRank(c.input(i), rank))),
  });

export const atleast_1d = defineAtLeastOp("atleast_1d", 1);
export const atleast_2d = defineAtLeastOp("atleast_2d", 2);
export const atleast_3d = defineAtLeastOp("atleast_3d", 3);

export const view_as_real = defineAtenOp({
  names: "view_as_real view_as_real_copy",
  isView: true,
  infer: (c) => c.setOutput(0, [...getDims(c), 2], toReal(c.dtype(0))),
});
export const view_as_complex = defineAtenOp({
  names: "view_as_complex view_as_complex_copy",
  isView: true,
  infer(c) {
    expectDim(c, 0, -1, 2, "the last axis must hold the real and the imaginary part");
    c.setOutput(0, getDims(c).slice(0, -1), toComplex(c.dtype(0)));
  },
});
export const real = defineAtenOp({
  names: "real imag",
  isView: true,
  infer: (c) => c.setOutput(0, c.input(0), toReal(c.dtype(0))),
});

/** A tensor of the shape `size` on input 0's memory. */
export const as_strided = defineAtenOp({
  names: "as_strided as_strided_ as_strided_copy resize_",
  attrs: { size: sizes() },
  isView: true,
  infer: (c, { size }) => c.setOutput(0, size),
});
export const resize = deriveOp("resize", as_strided, { isView: false });
export const resize_as = defineAtenOp({
  names: "resize_as resize_as_",
  operands: "self, the_template",
  isView: true,
  infer: (c) => c.setOutput(0, c.input(1)),
});
export const as_strided_scatter = defineMapOp("as_strided_scatter", {}, "self, src");
