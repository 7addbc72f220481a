/** Graphs, their nodes and their tensors. */

export * from "./graph.ts";
export * from "./graph_builder.ts";
export * from "./module_graph.ts";
export * from "./module_path.ts";
export * from "./node.ts";
export * from "./snapshot.ts";
export * from "./symbol_names.ts";
export * from "./topology.ts";
