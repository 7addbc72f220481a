/** Forward, backward and incremental inference, and their results. */

export { BindingError, checkBindings, describeBindings, Substitution } from "./bind.ts";
export { lookUpTensor } from "./engine/driver.ts";
export type { TensorEntry } from "./entries.ts";
export type * from "./engine/results.ts";
export * from "./infer.ts";
export * from "./inference.ts";
export { type Report, streamReport, type SymbolReport, type TensorReport } from "./json_report.ts";
export * from "./run_rule.ts";
export type { InferOptions } from "./engine/options.ts";
