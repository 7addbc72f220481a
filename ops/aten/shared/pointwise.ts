/** Builders of pointwise ops, which broadcast their operands and promote their types. */

import type { DType, Element, InferenceContext, NoAttributes, Op } from "../../../lib/rule/mod.ts";
import { propagatePositions } from "../../common/constant_folding/positions.ts";
import { type Elementwise, setElementwise } from "../../common/builders/elementwise.ts";
import type * as arithmetic from "../../common/constant_folding/arithmetic.ts";
import { castElement } from "../../common/constant_folding/cast.ts";
import { createElementReader, tabulate } from "../../common/constant_folding/indexing.ts";
import { broadcast } from "../../common/shape/broadcast.ts";
import { SCALAR_INPUTS } from "./attributes.ts";
import { defineAtenOp } from "./define.ts";
import { getPresentShapes } from "./operands.ts";
import { promoteInputs } from "./promotion.ts";

/** An `Elementwise` with type promotion. */
export interface Pointwise extends Elementwise {
  /** Maps the operands' common type to the type that the op computes in. */
  readonly promote?: (dtype: DType | undefined) => DType | undefined;
  /** For a bitwise op, the logical op that it is on booleans. */
  readonly onBooleans?: Elementwise;
}

const FOLDED_TYPES: readonly (DType | undefined)[] = ["bool", "int32", "int64", "float32", "float64"];

/** Sets output 0's elements to `fold` of those of the first `inputCount` inputs, converted to `dtype`. */
export function foldConverted(
  c: InferenceContext,
  fold: arithmetic.ElementEvaluator,
  dtype: DType,
  inputCount: number,
): void {
  c.setValues(0, (sizes) => {
    const readers = c.inputs.slice(0, inputCount).map((input, i) => input && createElementReader(c, i));
    const convert = (x: Element, i: number): Element =>
      x === undefined || c.dtype(i) === dtype ? x : castElement(c, x, dtype);
    return tabulate(sizes, (index) => fold(c, readers.map((read, i) => convert(read?.(index), i)), dtype));
  });
}

/** Sets output 0 of a pointwise op on the first `operandCount` inputs. */
export function setPointwise(
  c: InferenceContext,
  kind: Pointwise,
  scalarInputs: readonly number[],
  operandCount: number,
): void {
  c.info(0);
  const shape = broadcast(c, ...getPresentShapes(c, operandCount)), { promote, onBooleans } = kind;
  const common = promoteInputs(c, scalarInputs, 0, operandCount), dtype = promote ? promote(common) : common;
  if (dtype === "bool" && onBooleans) kind = onBooleans;
  const { fold } = kind;
  c.setOutput(0, shape, kind.dtype ?? dtype ?? null);
  // Arithmetic on booleans saturates, which the evaluators do not model.
  if (!fold || !FOLDED_TYPES.includes(dtype) || dtype === "bool" && kind.dtype !== "bool") return;
  const operands = c.inputs.slice(0, operandCount);
  if (c.inputs.length === operandCount && operands.every((input) => input?.dtype === dtype)) {
    setElementwise(c, shape, kind);
  } else if (operands.every((input) => !input || input.hasValues)) {
    foldConverted(c, fold, dtype!, operandCount);
  } else propagatePositions(c, fold);
}

export function definePointwiseOp(
  names: string,
  operands: string,
  kind: Pointwise = {},
): Op<typeof SCALAR_INPUTS> {
  const operandNames = operands.split(", ").map((alternatives) => alternatives.split("|")[0]!);
  return defineAtenOp({
    names,
    operands,
    attrs: SCALAR_INPUTS,
    acceptsUnknownRank: true,
    example: {
      inputs: Object.fromEntries(operandNames.map((name, i) => [name, i ? ["L", "C"] : ["N", 1, "C"]])),
    },
    infer: (c, { scalar_inputs }) => setPointwise(c, kind, scalar_inputs, operandNames.length),
  });
}

export const defineBinaryOp = (names: string, kind?: Pointwise): Op<typeof SCALAR_INPUTS> =>
  definePointwiseOp(names, "self, other", kind);

/** An op whose output has the shape of input 0, and the type that `promote` maps that input's to. */
export const defineMapOp = (names: string, kind: Pointwise = {}, operands?: string): Op<NoAttributes> =>
  defineAtenOp({
    names,
    operands,
    acceptsUnknownRank: true,
    example: { inputs: { self: ["N", "C"] } },
    infer: (c) => setPointwise(c, kind, [], 1),
  });
