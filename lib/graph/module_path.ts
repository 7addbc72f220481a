/** The path of the source module that contains a node. */

import { memoizeByKey } from "../base/mod.ts";
import type { ModuleInfo, Node } from "./node.ts";

const MAX_CACHED_SCOPES = 16;

export interface ModulePath {
  /** The modules around the node, outermost first, without qualifiers or packages; undefined if the file does not say. */
  readonly path: readonly ModuleInfo[] | undefined;
  /** The framework's separator between module names. */
  readonly separator: "." | "/";
}

/** One segment for each part of a dotted name. PyTorch repeats a container's name: `layer1`, `layer1.0`. */
function splitQualifiedNames(modules: readonly ModuleInfo[]): ModuleInfo[] {
  const path: ModuleInfo[] = [];
  modules.forEach(({ name, className, repeatCount }, i) => {
    const prefix = i > 0 && name.includes(".") ? `${modules[i - 1]!.name}.` : "";
    const parts = name.slice(name.startsWith(prefix) ? prefix.length : 0).split(".").filter(Boolean);
    const last = parts.pop();
    for (const part of parts) path.push({ name: part });
    if (last) path.push({ name: last, className: className?.split(".").at(-1), repeatCount });
  });
  return path;
}

/** A fused node's output lists its parts, as in `relu/Relu;conv/convolution`. The main one resembles the op's name, or else is a convolution or a product. */
function getMainName({ name, op, outputs: [output] }: Node): string {
  if (output?.name[name.length] !== ";" || !output.name.startsWith(name)) return name;
  const parts = output.name.split(";");
  const findPart = (prefix: string): string | undefined =>
    parts.find((part) => part.split("/").at(-1)!.toLowerCase().startsWith(prefix));
  return findPart(op.name.slice(0, 4).toLowerCase()) ?? findPart("conv") ?? findPart("matmul") ?? name;
}

/** Consecutive nodes mostly have the same scope, so only the last few are cached. */
const parseScope = memoizeByKey(
  (scope: string): ModulePath => {
    const segments = scope.split("/").map((name) => ({ name }));
    return segments[0]!.name === ""
      ? { path: splitQualifiedNames(segments), separator: "." }
      : { path: segments.filter(({ name }) => name), separator: "/" };
  },
  undefined,
  MAX_CACHED_SCOPES,
);

/** From the node's metadata, else from a name such as `/layer1/layer1.0/Conv` or `model/conv1/BiasAdd`. */
export function getModulePath(node: Node): ModulePath {
  const { modules } = node.metadata?.() ?? {};
  if (modules) return { path: splitQualifiedNames(modules), separator: "." };
  const name = getMainName(node), end = name.lastIndexOf("/");
  return end < 0 || end === name.length - 1
    ? { path: undefined, separator: "." }
    : parseScope(name.slice(0, end));
}
