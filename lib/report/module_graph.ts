/** Implements `Graph.toGraphology`, which needs an inference and so cannot be in lib/graph. */

import { addCounts } from "../analysis/cost/arithmetic.ts";
import { checkOptions } from "../base/mod.ts";
import {
  type ConnectionAttributes,
  createDirectedGraph,
  installModuleGraphBuilder,
  type ModuleAttributes,
} from "../graph/mod.ts";
import { infer } from "./messages/mod.ts";
import { getModuleTree } from "./modules/module_tree.ts";
import { buildOutline } from "./modules/outline.ts";
import { resolveRenaming } from "./shared/names.ts";
import { checkDepth } from "./view/check_options.ts";
import { buildDiagram, createLayerBoxes } from "./view/diagram.ts";
import { Rows } from "./view/rows.ts";

installModuleGraphBuilder((graph, options) => {
  const caller = "Graph.toGraphology";
  checkOptions(caller, options, ["depth"]);
  checkDepth(caller, options.depth);
  const inference = infer(graph), { roles: { flow }, separator } = getModuleTree(inference);
  const boxes = createLayerBoxes(buildOutline(inference, options.depth), "", separator);
  const rows = new Rows(inference, resolveRenaming(caller, inference));
  const diagram = buildDiagram(flow, boxes, rows, Infinity)!;
  const result = createDirectedGraph<ModuleAttributes, ConnectionAttributes>();
  const keys = new Map(diagram.mapNodes((boxKey, { role, names, detail, steps }) => {
    const label = names.join(", ");
    let key = label;
    for (let count = 2; result.hasNode(key); count++) key = `${label}#${count}`;
    const { parameters } = addCounts(steps), nodes = steps.map(({ node }) => node);
    result.addNode(key, { role, label, type: role === "layer" ? detail : "", parameters, nodes });
    return [boxKey, key] as const;
  }));
  diagram.forEachEdge((_, { tensor, received = tensor }, source, target) => {
    const attributes = { tensor: tensor.name, shape: tensor.shape, targetShape: received.shape };
    result.addEdge(keys.get(source), keys.get(target), attributes);
  });
  return result;
});
