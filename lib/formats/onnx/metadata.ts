/** The module path and source location that PyTorch's exporter stores in a node's `metadata_props`. */

import type { NodeMetadata } from "../../graph/mod.ts";
import { findSourceLocation } from "../shared/python_stack.ts";
import { Reader } from "../shared/protobuf/reader.ts";
import { NODE, readEntry } from "./schema.ts";

/** The items of a Python list of strings, such as `['', 'layer1', 'conv2d']`. */
const parseList = (text = ""): string[] => [...text.matchAll(/'([^']*)'/g)].map(([, item]) => item!);

/** A function that decodes the metadata of the node whose tag is at `offset` in `bytes`. */
export const deferMetadata = (bytes: Uint8Array, offset: number) => (): NodeMetadata => {
  const entries = new Map(new Reader(bytes).at(offset).readRepeated(NODE.metadata, readEntry));
  const source = findSourceLocation(entries.get("pkg.torch.onnx.stack_trace") ?? "");
  // Both lists end with an entry for the node itself.
  const names = parseList(entries.get("pkg.torch.onnx.name_scopes")), localName = names.pop();
  if (names.length === 0 || names[0]!.startsWith("_empty_nn_module_stack")) return { source };
  const classNames = parseList(entries.get("pkg.torch.onnx.class_hierarchy"));
  return { source, localName, modules: names.map((name, i) => ({ name, className: classNames[i] })) };
};
