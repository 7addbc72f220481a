export type { Accuracy } from "../shared/accuracy.ts";
export type { LayerCost } from "./arithmetic.ts";
export { type Cost, cost, type CostOptions } from "./cost.ts";
export { type Bytes, pruneCandidates } from "./memory.ts";
export type { ReceptiveField } from "./receptive_field.ts";
