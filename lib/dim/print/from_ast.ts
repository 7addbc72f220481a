import { Dim } from "../core/dim.ts";
import type { Expression } from "./ast.ts";

const METHODS = {
  product: "mul",
  min: "min",
  max: "max",
  floor: "floorDiv",
  quotient: "floorDiv",
  ceil: "ceilDiv",
  mod: "mod",
} as const;

/** The dim that a tree stands for. An exact quotient is taken as a floor. */
export function fromAst(e: Expression): Dim {
  switch (e.kind) {
    case "number":
      return Dim.of(e.value);
    case "symbol":
      return Dim.symbol(e.name);
    case "sum":
      return e.terms.reduce(
        (total, { negative, value }) => total[negative ? "sub" : "add"](fromAst(value)),
        Dim.of(0),
      );
    case "power":
      return new Array<Dim>(e.exponent).fill(fromAst(e.base)).reduce((a, b) => a.mul(b));
    case "product":
    case "min":
    case "max":
      return e.operands.map(fromAst).reduce((a, b) => a[METHODS[e.kind]](b));
    default:
      return fromAst(e.left)[METHODS[e.kind]](fromAst(e.right));
  }
}
