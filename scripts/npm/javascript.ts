/** The package's JavaScript: the Deno source, as Node and bundlers take it. */

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, type Plugin } from "../esbuild.ts";
import { ROOT } from "../typescript.ts";

const DEFERRED_IMPORT = /^import defer \* as (\w+) from "(.+)";/gm;

/** The package name and version in an `npm:` specifier, and its bare form for Node. */
export function parseNpmSpecifier(specifier: string): { name: string; version: string; bare: string } {
  const [, name = "", version = "", path] = specifier.match(/^npm:(@?[^@]+)@([^/]+)(.*)$/)!;
  return { name, version, bare: name + path };
}

/**
 * Node and bundlers lack `import defer`, but a `require` in a CommonJS file is just as lazy in both.
 * This file gives, for a loader, an object that stands for the module's namespace.
 */
const generateDeferredLoader = (specifiers: Iterable<string>): string =>
  `const loaders = {
${[...specifiers].sort().map((name) => `  "${name}": () => require("${name}"),`).join("\n")}
};

module.exports = (specifier) => {
  let loaded;
  return new Proxy({}, {
    get(_, name) {
      loaded ??= loaders[specifier]();
      return name === "default" ? loaded.default ?? loaded : loaded[name];
    },
  });
};
`;

/** Writes `mod.js`, `dim.js`, `cli.js` and what they share, and gives the versions of the packages that they import. */
export async function writeJavaScript(outdir: string): Promise<Record<string, string>> {
  const versions = new Map<string, string>(), deferred = new Set<string>();
  const toBareSpecifier = (specifier: string): string => {
    const found = parseNpmSpecifier(specifier);
    versions.set(found.name, found.version);
    return found.bare;
  };
  const rewriteForNode = (source: string): string =>
    source.replace(/^#!.*/, "#!/usr/bin/env node").replace(DEFERRED_IMPORT, (_, name, specifier) => {
      // Our own modules are bundled, and evaluated at start.
      if (specifier.startsWith(".")) return `import * as ${name} from "${specifier}";`;
      deferred.add(toBareSpecifier(specifier));
      return `import defer_${name} from "./deferred.cjs"; const ${name} = defer_${name}("${
        toBareSpecifier(specifier)
      }");`;
    });
  const plugin: Plugin = {
    name: "deno",
    setup({ onLoad, onResolve }) {
      onLoad(
        { filter: /\.ts$/ },
        ({ path }) => ({ contents: rewriteForNode(readFileSync(path, "utf8")), loader: "ts" }),
      );
      onResolve(
        { filter: /\/base\/runtime\.ts$/ },
        () => ({ path: join(import.meta.dirname!, "node_runtime.ts") }),
      );
      onResolve({ filter: /^npm:/ }, ({ path }) => ({ path: toBareSpecifier(path), external: true }));
    },
  };
  await build({
    absWorkingDir: ROOT,
    entryPoints: ["mod.ts", "dim.ts", "cli.ts"],
    outdir,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node26",
    external: ["./deferred.cjs"],
    plugins: [plugin],
  });
  writeFileSync(join(outdir, "deferred.cjs"), generateDeferredLoader(deferred));
  return Object.fromEntries([...versions].sort());
}
