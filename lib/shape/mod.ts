/** What is known of a tensor: its shape, its element type and, if it is small, its elements. */

export * from "./dtype.ts";
export * from "./element.ts";
export * from "./shape.ts";
export * from "./shape_pattern.ts";
export * from "./shape_table.ts";
export * from "./tensor_info.ts";
export * from "./variadic_shape.ts";
