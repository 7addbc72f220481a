export * from "./legacy/merge.ts";
export * from "./layout/gather.ts";
export * from "./layout/data_movement.ts";
export * from "./math/elementwise.ts";
export * from "./nn.ts";
export * from "./legacy/sparse.ts";
