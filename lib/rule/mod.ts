/** All that a shape function needs. Shape functions import this file and no other of `lib/`. */

export * from "../base/mod.ts";
export * from "../dim/mod.ts";
export { dim, type DimLike } from "../formula/mod.ts";
export * from "../shape/mod.ts";
export * from "./attributes.ts";
export * from "./context.ts";
export { DimMethods } from "./dim_methods.ts";
export * from "./driver_interface.ts";
export { ConflictError, type DimLocation, type Mismatch } from "./mismatch.ts";
export * from "./op.ts";
export * from "./registry.ts";
export * from "./schema_attributes.ts";
export * from "./shape_methods.ts";
export * from "./subgraph.ts";
export * from "./variants.ts";
