import { checkOptions, formatList, InputError, memoizeByKey, quote } from "../base/mod.ts";
import type { Graph } from "../graph/mod.ts";
import type { Registry } from "../rule/mod.ts";
import { DIRECTORY_FILES, FORMATS } from "./formats.ts";
import type { DownloadOptions } from "./shared/download.ts";
import { createReadError, withReadContext } from "./shared/errors.ts";
import type { ModelFormat } from "./shared/format.ts";
import type { InputShapes } from "./shared/input_shapes.ts";
import { type ModelSource, openModel } from "./shared/model_files.ts";
import { describeUnsupportedFormat } from "./shared/unsupported_formats.ts";

/** The options of `readModel`. */
export interface ReadOptions extends DownloadOptions {
  /** Shapes for inputs, overriding the file's: `{ image: ["N", 3, "H", "W"] }`. */
  readonly inputs?: InputShapes;
  /** Where ops are looked up; the built-in registry by default. */
  readonly registry?: Registry;
  /** Which of a SavedModel's signatures to read. */
  readonly signature?: string;
}

/** `import()` of a loaded module still waits for the event loop. */
const loadReader = memoizeByKey((format: ModelFormat) => format.load());

/** Reads a model's graph, with the ops of `registry`. The format is detected from its content. */
export async function readModelWith(
  registry: Registry,
  source: ModelSource,
  options: ReadOptions = {},
): Promise<Graph> {
  checkOptions("readModel", options, ["inputs", "signature", "registry", "signal", "timeout"]);
  const { inputs = {}, signature } = options, files = await openModel(source, DIRECTORY_FILES, options);
  return withReadContext(files.label, async () => {
    const format = FORMATS.find((format) => format.detect(files));
    if (!format) {
      const names = formatList(FORMATS.map(({ name }) => name), "or");
      throw createReadError(
        describeUnsupportedFormat(files) ?? `its format is not ${names}`,
        "unsupported-format",
      );
    }
    if (signature !== undefined && !format.hasSignatures) {
      const context = `Cannot choose the signature ${quote(signature)}`;
      throw new InputError(`${format.name} models have none`, { context, fields: { hasSignatures: false } });
    }
    const [reader] = await Promise.all([loadReader(format), registry.load(format.domains)]);
    const graph = await reader.readModel(files, { registry, inputs, signature });
    graph.format = format.name;
    return graph;
  });
}
