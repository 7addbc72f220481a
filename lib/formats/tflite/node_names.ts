/** The name and the origin of a node, which converters record in the name of its output. */

import type { NodeMetadata } from "../../graph/mod.ts";

/** A module as the PyTorch converter names it: `torch.nn.modules.conv.Conv2d_conv1`, or for the root only the class. */
const TORCH_MODULE = /^(?:\w+\.)+(_?[A-Z][A-Za-z0-9]*)(?:_(.+))?$/;

/** The first of the source nodes that were fused into `tensorName`, which lists them with semicolons. */
export const getNodeName = (tensorName: string): string => tensorName.split(";", 1)[0] || tensorName;

/** The PyTorch modules that `nodeName` lists; nothing for a TensorFlow name, whose scopes are its path already. */
export function parseNodeMetadata(nodeName: string, opName: string): NodeMetadata {
  const matches = nodeName.split("/").map((part) => TORCH_MODULE.exec(part));
  if (matches.includes(null)) return {};
  return {
    modules: matches.map((match) => ({ name: match![2] ?? "", className: match![1] })),
    localName: opName,
  };
}
