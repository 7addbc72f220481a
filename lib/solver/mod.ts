/** Solves conditions on integer symbols: feasible regions, entailment, search and unsatisfiable cores. */

export * from "./budget.ts";
export * from "./components.ts";
export * from "./counterexample.ts";
export * from "./entailment.ts";
export * from "./feasible_region.ts";
export * from "./isolate_symbol.ts";
export * from "./linear.ts";
export * from "./periodic_set.ts";
export * from "./ranges.ts";
export * from "./search.ts";
export * from "./unsat_core.ts";
