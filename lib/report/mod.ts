/** Renders inferences, costs and ops as text, Markdown, LaTeX, HTML, Mermaid or source code. */

import "./module_graph.ts";

export { type CodeOptions, toCode } from "./code/generate_code.ts";
export { renderCost, type RenderCostOptions } from "./cost/render_cost.ts";
export { refreshDocument, type RefreshedDocument } from "./markdown_regions.ts";
export * from "./op/description.ts";
export type { DescribeOptions } from "./op/example.ts";
export { renderOp, renderOps } from "./op/render_op.ts";
export { explain, solve } from "./queries.ts";
export { render } from "./render.ts";
export type { RenderOptions, TableFormat } from "./shared/options.ts";
