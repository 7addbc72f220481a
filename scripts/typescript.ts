/** The TypeScript compiler, which reads the ops' types and writes the npm package's declarations. */

import { join } from "node:path";
import ts from "npm:typescript@6.0.3";

export { ts };

/** The checkout. */
export const ROOT: string = join(import.meta.dirname!, "..");

/** Some files of the checkout and what they import. `npm:` imports stay unresolved: `deno check` covers those. */
export function createProgram(files: readonly string[]): ts.Program {
  return ts.createProgram(files.map((file) => join(ROOT, file)), {
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.ESNext,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    allowImportingTsExtensions: true,
    strict: true,
    noUncheckedIndexedAccess: true,
    declaration: true,
    emitDeclarationOnly: true,
    skipLibCheck: true,
    types: [],
  });
}
