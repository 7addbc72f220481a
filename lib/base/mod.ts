/** Errors and small utilities. This layer imports no other. */
export * from "./cache.ts";
export * from "./collections.ts";
export * from "./errors.ts";
export * from "./suggest_name.ts";
export * from "./text.ts";
export * from "./threshold.ts";
export * from "./union_find.ts";
export * from "./validate_arguments.ts";
