/** Analyses of an inference. They return data, which lib/report/messages puts into words. */

export { annotate, annotateFile } from "./annotate.ts";
export type { SizeRange } from "../solver/mod.ts";
export { explain, type Explanation, type Step } from "./provenance/explain.ts";
export { getSourceLocation, type NodeReference } from "./shared/node_reference.ts";
export { type LargestSize, largestSize, type LargestSizeOptions } from "./sizes/largest.ts";
export type { SizeConstraint } from "./sizes/minimize_constraints.ts";
export type { NearestSizes } from "./sizes/nearest.ts";
export { type SimplifiedSizes, simplifiedSizes } from "./sizes/simplified.ts";
export type { Solution, SolveOptions } from "./sizes/solve.ts";
export type { TargetShape } from "./sizes/targets.ts";
export type { UncheckedNode } from "./sizes/unchecked.ts";
export { getValidConditions, type ValidSizes } from "./sizes/valid_sizes.ts";
export type { ConstantEdit, HardcodedConstant, Obstacle } from "./static_export/findings.ts";
export type { HardcodedOutput } from "./static_export/hardcoded_outputs.ts";
export type { OverriddenAxes } from "./static_export/overridden_axes.ts";
export { getStaticInputs } from "./static_export/static_inputs.ts";
