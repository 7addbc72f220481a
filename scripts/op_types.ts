/**
 * Writes `types.generated.ts` beside each framework's ops, or with `--check` fails if one is stale. Attribute
 * types are inferred from their declarations, but a published API must have explicit types.
 */

import { dirname, join, relative, sep } from "node:path";
// It registers the schemas.
import "../ops/mod.ts";
import { listVariants } from "../ops/aten/shared/define.ts";
import { generateSchemaAttributes, type Op } from "../lib/rule/mod.ts";
import { writeGeneratedFile } from "./generated_file.ts";
import { createProgram, ROOT, ts } from "./typescript.ts";

/** The name of each generated type, and the module that exports its ops. */
const OP_MODULES = {
  OnnxOps: "ops/onnx/standard/mod.ts",
  OnnxMlOps: "ops/onnx/ml/mod.ts",
  MicrosoftOps: "ops/onnx/microsoft/mod.ts",
  TfOps: "ops/tf/mod.ts",
  AtenOps: "ops/aten/definitions.ts",
  KerasOps: "ops/keras/layers/mod.ts",
  TfliteOps: "ops/tflite/mod.ts",
  OpenvinoOps: "ops/openvino/mod.ts",
  CaffeOps: "ops/caffe/mod.ts",
  MxnetOps: "ops/mxnet/mod.ts",
};

const program = createProgram(Object.values(OP_MODULES)), checker = program.getTypeChecker();
const getModule = (path: string): ts.Symbol | undefined =>
  checker.getSymbolAtLocation(program.getSourceFile(path)!);

const getSortedMembers = (type: ts.Type): [name: string, type: ts.Type][] =>
  type.getProperties().toSorted((a, b) => a.name < b.name ? -1 : 1)
    .map((member) => [member.name, checker.getTypeOfSymbol(member)]);

const printKey = (name: string): string => /^\w+$/.test(name) ? name : `"${name}"`;

/** Sorts string unions, because the compiler's order changes with unrelated edits. */
const printType = (type: ts.Type): string =>
  checker.typeToString(
    type,
    undefined,
    ts.TypeFormatFlags.NoTruncation | ts.TypeFormatFlags.UseAliasDefinedOutsideCurrentScope,
  ).replace(/"[^"]*"( \| "[^"]*")+/g, (union) => union.split(" | ").sort().join(" | "));

/** The declared attributes of `op`, then those of its framework's `schemaNames` that the shape function ignores. */
function printAttributes(op: ts.Type, schemaNames: Iterable<string>): string {
  const attrs = checker.getTypeOfSymbol(op.getProperty("attrs")!);
  if (attrs.getStringIndexType()) return "Attributes";
  const fields = getSortedMembers(attrs).map(([name, type]) => `${printKey(name)}: ${printType(type)}`);
  for (const name of schemaNames) {
    if (!attrs.getProperty(name)) fields.push(`${printKey(name)}?: IgnoredAttribute`);
  }
  return fields.length > 0 ? `{ ${fields.join("; ")} }` : "NoAttributes";
}

/** Imports, relative to `directory`, of the types that `code` references; `lib/rule` takes precedence, then its own framework. */
function printImports(code: string, directory: string): string {
  const unresolved = new Set(code.replace(/"[^"]*"|\w+:/g, "").match(/\b[A-Z]\w*/g));
  const opFiles = program.getSourceFiles().map((file) => file.fileName)
    .filter((path) => relative(ROOT, path).startsWith("ops"));
  const getFramework = (path: string): string | undefined => relative(ROOT, path).split(sep)[1];
  const ownFiles = opFiles.filter((path) => getFramework(path) === getFramework(directory));
  return [join(ROOT, "lib/rule/mod.ts"), ...ownFiles, ...opFiles].map((path) => {
    const module = getModule(path);
    const names = (module ? checker.getExportsOfModule(module) : []).filter((symbol) => {
      const target = symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
      return target.flags & ts.SymbolFlags.Type && unresolved.delete(symbol.name);
    }).map((symbol) => symbol.name);
    const specifier = relative(directory, path).replaceAll("\\", "/").replace(/^\w/, "./$&");
    return names.length > 0 ? `import type { ${names.sort().join(", ")} } from "${specifier}";\n` : "";
  }).join("");
}

for (const [typeName, modulePath] of Object.entries(OP_MODULES)) {
  const path = join(ROOT, modulePath), directory = dirname(path);
  const ops: Record<string, Op> = await import(`../${modulePath}`);
  // An export that defines several ops gives each of them its type.
  const members = getSortedMembers(checker.getTypeOfSymbol(getModule(path)!))
    .flatMap(([exportName, type]) => {
      const op = ops[exportName]!, attributes = printAttributes(type, new Set(generateSchemaAttributes(op)));
      const names = listVariants(op)?.map(({ name }) => name) ?? [exportName];
      return names.map((name) => ({ name, attributes }));
    })
    .sort((a, b) => a.name < b.name ? -1 : 1)
    .map(({ name, attributes }) => `  readonly ${printKey(name)}: Op<${attributes}>;\n`).join("");
  writeGeneratedFile(
    join(directory, "types.generated.ts"),
    "op-types",
    `${printImports(members, directory)}
/** Each op of this framework by name, with the types of its attributes. */
export type ${typeName} = {
${members}};
`,
  );
}
