/** The package's types. */

import { dirname, join, relative } from "node:path";
import { createProgram, ROOT, ts } from "../typescript.ts";
import { parseNpmSpecifier } from "./javascript.ts";

/** A path of ours, unless it is in a comment's example. */
const RELATIVE_IMPORT = /(?<!^ *\*.*)"(\.\.?\/[^"]+)\.ts"/gm;

/** Writes `mod.d.ts` and the declarations that it needs. */
export function writeDeclarations(outdir: string): void {
  const program = createProgram(["mod.ts"]);
  const needed = new Set([join(ROOT, "mod.ts")]);
  for (const file of needed) {
    program.emit(program.getSourceFile(file)!, (name, text) => {
      const forNode = text.replace(RELATIVE_IMPORT, (_, path) => {
        needed.add(join(dirname(file), `${path}.ts`));
        return `"${path}.js"`;
      }).replace(/"(npm:[^"]+)"/g, (_, specifier) => `"${parseNpmSpecifier(specifier).bare}"`);
      ts.sys.writeFile(join(outdir, relative(ROOT, name)), forNode);
    });
  }
}
