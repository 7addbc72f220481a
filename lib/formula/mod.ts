/** Formulas as people type and read them. */

import { installNotation } from "../dim/mod.ts";
import { formatDim } from "./format/format.ts";
import { createJupyterBundle, toLatex } from "./format/latex.ts";
import { dim } from "./parse/parse.ts";

installNotation({
  parse: dim,
  display: (e) => createJupyterBundle(formatDim(e), toLatex(e, { unicode: true })),
});

export { formatCondition, formatDim, type FormatOptions, toMathNode } from "./format/format.ts";
export { createJupyterBundle, joinLatexList, type LatexOptions, toLatex } from "./format/latex.ts";
export { formatLatexWord } from "./format/latex_names.ts";
export { checkRules } from "./format/rewrite.ts";
export { simplifyFormula, type SimplifyOptions } from "./format/simplify.ts";
export type { MathjsNode } from "./shared/math_node.ts";
export { isSymbolName, toSymbolName } from "./shared/identifiers.ts";
export { dim, type DimLike, type DimOptions, parseCondition } from "./parse/parse.ts";
export { parseShape, splitOutside } from "./parse/parse_shape.ts";
export { type Definition, type NamedRepeats, nameRepeats } from "./format/common_subexpressions.ts";
