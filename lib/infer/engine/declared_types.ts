/** Compares the types that a model file declares with the inferred ones. */

import { quote } from "../../base/mod.ts";
import type { DeclaredType, Tensor } from "../../graph/mod.ts";
import { formatPartialDims, Shape, TensorInfo } from "../../shape/mod.ts";
import type { Driver } from "./driver.ts";

const formatType = ({ dtype, dims }: DeclaredType): string =>
  [dtype, dims && formatPartialDims(dims)].filter(Boolean).join(" ");

/** Returns `info`, with a warning if it contradicts `declared`; for an unsupported op, returns the declared type. */
export function applyDeclaredType(
  { scopes, constraints, symbols }: Driver,
  tensor: Tensor,
  declared: DeclaredType,
  info: TensorInfo,
): TensorInfo {
  const { dtype } = declared, dims = declared.dims?.map((dim) => dim && symbols.applyBindings(dim));
  if (!constraints.node.op.infer) {
    const unknown = { name: "unknown", reason: "an unsupported op gives it" };
    const shape = new Shape(dims?.map((dim) => dim ?? symbols.freshDim(unknown)));
    return new TensorInfo(dtype, shape, undefined, dims && { declared: true });
  }
  // An exporter declares the shapes of the inputs that it traced, for which a conditional branch may not run.
  const { pathCondition, facts } = scopes.current, inferred = info.shape.dims;
  if (pathCondition !== true) return info;
  const isContradiction = dtype && info.dtype && dtype !== info.dtype || dims && inferred &&
      (dims.length !== inferred.length ||
        dims.some((dim, axis) => dim?.is("==", inferred[axis]!, facts) === false));
  if (!isContradiction) return info;
  const expected = formatType({ dtype, dims }), actual = formatType({ dtype: info.dtype, dims: inferred });
  constraints.addDiagnostic("warning", constraints.node, {
    code: "declared-shape-mismatch",
    detail: `The model declares ${quote(tensor.name)} as ${expected}, but it is ${actual}`,
    fields: { tensor: tensor.name, expected, actual },
  });
  return info;
}
