/** One interface to the files of a model in a directory, at a URL, in memory or in a zip archive. */

import { InputError, ModelError, quote } from "../../base/mod.ts";
import { runtime } from "../../base/runtime.ts";
import { type ByteSource, createMemorySource, readHead } from "./byte_source.ts";
import { checkDownloadOptions, download, type DownloadOptions, getUrlLabel } from "./download.ts";
import { READ_CONTEXT, withReadContext } from "./errors.ts";
import { createSiblingOpener, findModelFile, getFileName, openFile, withFileErrors } from "./file_system.ts";

/** Where a model is: a path to its file or directory, a URL, or its bytes. */
export type ModelSource = string | URL | Uint8Array | ArrayBuffer;

/** A model's main file, and the other files that belong to it. */
export interface ModelFiles {
  /** The model's name in messages. */
  readonly label: string;
  /** The main file's base name; undefined for bytes. */
  readonly fileName?: string;
  /** The main file's path, if it is on disk. */
  readonly path?: string;
  readonly content: ByteSource;
  /** The size of each entry by path, if the main file is a zip archive. */
  readonly entrySizes?: ReadonlyMap<string, number>;
  /**
   * Opens an entry of the archive, else a file relative to the main file's directory or URL.
   * Returns undefined if it is missing, or if `name` leads outside the model.
   */
  open(name: string): Promise<ByteSource | undefined>;
  /** Like `open`, for constants that are read during inference. It finds only files on disk. */
  openSync(name: string): ByteSource | undefined;
}

export type FileAccess = Pick<ModelFiles, "entrySizes" | "open" | "openSync">;

/** The main file's path; undefined unless `source` is a path or a `file:` URL. */
export function findLocalModel(source: ModelSource, directoryFiles: readonly string[]): string | undefined {
  const isPath = typeof source === "string" && !/^(https?|file):\/\//i.test(source);
  if (isPath) return findModelFile(source, directoryFiles);
  const url = typeof source === "string" ? URL.parse(source) : source;
  if (!(url instanceof URL) || url.protocol !== "file:") return undefined;
  const path = withFileErrors("read", url.href, () => runtime.url.fileURLToPath(url));
  return findModelFile(path, directoryFiles);
}

/** Downloads `name` from the directory of `base`, without `base`'s query, which may be a credential. */
async function downloadSibling(
  base: URL,
  name: string,
  options: DownloadOptions,
): Promise<ByteSource | undefined> {
  const segments = name.toWellFormed().split(/[\\/]/);
  const url = URL.parse(segments.map(encodeURIComponent).join("/"), base);
  if (!url || segments.some((segment) => segment === "" || segment === "..")) return undefined;
  try {
    return createMemorySource(await download(url, options));
  } catch (error) {
    if (!(error instanceof ModelError && error.fields.status === 404)) throw error;
  }
}

async function openMainFile(
  source: ModelSource,
  directoryFiles: readonly string[],
  options: DownloadOptions,
): Promise<Pick<ModelFiles, "label" | "content"> & Partial<ModelFiles>> {
  if (source instanceof Uint8Array || source instanceof ArrayBuffer) {
    const bytes = source instanceof Uint8Array ? source : new Uint8Array(source);
    return { label: "the model", content: createMemorySource(bytes) };
  }
  const path = findLocalModel(source, directoryFiles);
  if (path !== undefined) {
    return {
      label: quote(path),
      fileName: getFileName(path),
      path,
      content: openFile(path),
      openSync: createSiblingOpener(path),
    };
  }
  const url = URL.parse(source);
  if (!url) throw new InputError("give a path, a valid URL or bytes", { context: READ_CONTEXT });
  const encodedName = url.pathname.split("/").at(-1)!;
  return {
    label: getUrlLabel(url),
    // A URL may hold a `%` that starts no escape, on which `decodeURIComponent` throws.
    fileName: new URLSearchParams(`name=${encodedName.replace(/[+&]/g, encodeURIComponent)}`).get("name")!,
    content: createMemorySource(await download(url, options)),
    open: (name) => downloadSibling(url, name, options),
  };
}

const ZIP_MAGIC = "PK\x03\x04";

/** Opens the model at `source`. In a directory, its main file is the first of `directoryFiles` that exists. */
export async function openModel(
  source: ModelSource,
  directoryFiles: readonly string[],
  options: DownloadOptions = {},
): Promise<ModelFiles> {
  checkDownloadOptions(options);
  options.signal?.throwIfAborted();
  const main = await openMainFile(source, directoryFiles, options);
  const { openSync = () => undefined, open = (name) => Promise.resolve(openSync(name)) } = main;
  const isArchive = readHead(main.content, ZIP_MAGIC.length) === ZIP_MAGIC;
  const access = isArchive
    ? await withReadContext(main.label, async () => (await import("./archive.ts")).openArchive(main.content))
    : { open, openSync };
  return Object.assign(main, access);
}
