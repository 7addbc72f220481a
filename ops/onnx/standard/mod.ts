export * from "./contrib.ts";
export * from "./control/mod.ts";
export * from "./layout/mod.ts";
export * from "./math/mod.ts";
export * from "./nn/mod.ts";
export * from "./strings.ts";
