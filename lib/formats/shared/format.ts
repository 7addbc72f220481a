/** The interface of a model format. */

import type { Graph } from "../../graph/mod.ts";
import type { Registry } from "../../rule/mod.ts";
import type { ByteSource } from "./byte_source.ts";
import type { InputShapes } from "./input_shapes.ts";
import type { ModelFiles } from "./model_files.ts";

export interface ReadContext {
  readonly registry: Registry;
  /** The user's overrides of input shapes, for `declareInputs`. */
  readonly inputs: InputShapes;
  readonly signature?: string;
}

/** A format. Its module is imported at every start, so it must import the reader only in `load`. */
export interface ModelFormat {
  /** Its name in messages. */
  readonly name: string;
  /** The op domains to load before reading. A reader may load more with `registry.load`. */
  readonly domains: readonly string[];
  /** The names of its main file inside a model directory. */
  readonly directoryFiles?: readonly string[];
  /** Whether its reader takes the `signature` option. */
  readonly hasSignatures?: boolean;
  /** Whether `files` are a model of this format, judged by content. */
  detect(files: ModelFiles): boolean;
  /** The relative paths of the weights files that `content` names; empty if it has another format. */
  listWeightFiles?(content: ByteSource, fileName: string): readonly string[];
  /** Imports the reader. */
  load(): Promise<{ readModel(files: ModelFiles, context: ReadContext): Graph | Promise<Graph> }>;
}
