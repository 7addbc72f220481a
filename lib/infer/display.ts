/** An inference in a Jupyter cell. */

import { createJupyterBundle, formatLatexWord } from "../formula/mod.ts";
import type { Inference } from "./inference.ts";

/** The shapes of the inputs and outputs. With errors, which would invalidate them, only text is returned. */
export function displayInference(inference: Inference): Record<string, string> {
  const { inputs, outputs } = inference.graph;
  const rows = [...new Set([...inputs, ...outputs])].map((tensor) =>
    [tensor.name, inference.of(tensor)] as const
  );
  const lines = rows.map(([name, shape]) => `${name}: ${shape}`);
  if (inference.errors.length > 0) {
    return {
      "text/plain": [...lines, ...inference.errors.map(({ message }) => `error: ${message}`)].join("\n"),
    };
  }
  const latexRows = rows.map(([name, shape]) =>
    `${formatLatexWord(name, true)} & ${shape.toLatex({ unicode: true })}`
  );
  return createJupyterBundle(lines.join("\n"), `\\begin{array}{ll} ${latexRows.join(" \\\\ ")} \\end{array}`);
}
