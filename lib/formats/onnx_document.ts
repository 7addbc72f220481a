/** An ONNX model as it is edited. Weights stay byte ranges of the source until the model is written. */

import { ModelError, quote } from "../base/mod.ts";
import { runtime } from "../base/runtime.ts";
import type { Graph } from "../graph/mod.ts";
import type { Inference } from "../infer/mod.ts";
import type { Registry } from "../rule/mod.ts";
import { DIRECTORY_FILES } from "./formats.ts";
import { isOnnx, onnxFormat } from "./onnx/format.ts";
import type { GraphPatch } from "./onnx/patch_graph.ts";
import { MESSAGES } from "./onnx/schema.ts";
import { listExternalFiles } from "./onnx/strip_weights.ts";
import { checkOverwrite, createOverwriteError } from "./overwrite.ts";
import { readRangeChunks } from "./shared/byte_source.ts";
import type { DownloadOptions } from "./shared/download.ts";
import { withReadContext } from "./shared/errors.ts";
import { checkFileSystem, createSiblingOpener, isSameFile } from "./shared/file_system.ts";
import type { InputShapes } from "./shared/input_shapes.ts";
import { type ModelFiles, type ModelSource, openModel } from "./shared/model_files.ts";
import { getStandardStream, writeOutput } from "./shared/output.ts";
import { mergeMessages } from "./shared/protobuf/merge.ts";
import { createSplicedSource, type Piece } from "./shared/protobuf/splice.ts";

export class OnnxDocument {
  /** The model's name in messages. */
  readonly label: string;
  readonly #files: ModelFiles;

  private constructor(files: ModelFiles) {
    this.label = files.label;
    this.#files = files;
  }

  /** Opens the model at `source`. `getContext` gives the context of the error for another format. */
  static async open(
    source: ModelSource,
    options: DownloadOptions,
    getContext: (label: string) => string,
  ): Promise<OnnxDocument> {
    const files = await openModel(source, DIRECTORY_FILES, options);
    if (!isOnnx(files.content)) {
      throw new ModelError("it is not an ONNX model", {
        code: "unsupported-format",
        context: getContext(files.label),
      });
    }
    const content = await withReadContext(files.label, () => mergeMessages(files.content, MESSAGES, "model"));
    return new OnnxDocument({ ...files, content });
  }

  readGraph(registry: Registry, inputs: InputShapes): Promise<Graph> {
    return withReadContext(this.label, async () => {
      const reader = await onnxFormat.load();
      return reader.readModel(this.#files, { registry, inputs });
    });
  }

  async applyPatch(patch: GraphPatch): Promise<OnnxDocument> {
    const { patchModel } = await import("./onnx/patch_graph.ts");
    return this.#withPieces(patchModel(this.#files.content, patch));
  }

  /** The model with the shapes of `inference` as its declared shapes. */
  async annotate(inference: Inference): Promise<OnnxDocument> {
    const { annotateModel } = await import("./onnx/annotator.ts");
    return this.#withPieces(annotateModel(this.#files.content, inference));
  }

  encode(): Uint8Array {
    return this.#files.content.read(0, this.#files.content.size);
  }

  /** Throws if writing `output` would replace a model or a weights file. Returns the weights files' names. */
  checkOutput(output: string): string[] {
    checkFileSystem();
    const { path } = runtime, weights = listExternalFiles(this.#files.content);
    checkOverwrite(output, "onnx", this.#files.path);
    // The copy looks for its weights in its own directory, where they may not be yet.
    if (weights.some((name) => isSameFile(path.join(path.dirname(output), name), output))) {
      throw createOverwriteError(output, "the model's weights file");
    }
    return weights;
  }

  /** Streams the model to `output`. Returns a warning for each weights file that is not beside it. */
  async write(output: string): Promise<string[]> {
    const weights = this.checkOutput(output), { content } = this.#files;
    await writeOutput(output, readRangeChunks(content, 0, content.size));
    if (getStandardStream(output)) return [];
    const openSibling = createSiblingOpener(output);
    return weights.filter((name) => !openSibling(name)).map((name) =>
      `The weights file ${quote(name)} is not beside ${quote(output)}; copy it there before you run the model`
    );
  }

  #withPieces(pieces: readonly Piece[]): OnnxDocument {
    return new OnnxDocument({ ...this.#files, content: createSplicedSource(this.#files.content, pieces) });
  }
}
