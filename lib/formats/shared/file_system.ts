/** Reads files on disk. */

import {
  formatList,
  memoizeUnbounded,
  ModelError,
  quote,
  SymshapeError,
  unlessFailed,
} from "../../base/mod.ts";
import { runtime } from "../../base/runtime.ts";
import { type ByteSource, createMemorySource } from "./byte_source.ts";

/** Small reads tend to lie close together, so each takes this many bytes. */
const MIN_READ_SIZE = 1 << 15;

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file or directory",
  ENOTDIR: "part of its path is not a directory",
  EISDIR: "it is a directory",
  EACCES: "the system denies permission",
  EPERM: "the system denies permission",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is exceeded",
  EFBIG: "the file size limit is exceeded",
  ELOOP: "its symbolic links form a cycle",
  EROFS: "the disk is read-only",
};

/** Throws in a browser. */
export function checkFileSystem(): void {
  if (runtime.hasFileSystem) return;
  throw new ModelError("that takes Deno or Node; pass bytes or a URL", {
    code: "unreadable-file",
    context: "Cannot use a path here",
  });
}

/** The last component of the path or URL `file`, without the cost of initializing `node:path`. */
export const getFileName = (file: string): string => file.split(/[\\/]/).findLast(Boolean) ?? "";

/** Why a file or a host could not be reached. `flag` is Deno's permission flag for it. */
export function describeSystemError(error: unknown, flag: string): string {
  const { name, code = "", message, cause } = error as Error & { code?: string };
  if (name === "NotCapable") return `Deno has no permission; run it with ${flag}`;
  return CAUSES[code] ?? (cause instanceof Error ? cause.message : message);
}

type FileOperation = "read" | "write";

export function createFileError(
  operation: FileOperation,
  file: string,
  detail: string,
  options?: ErrorOptions,
): ModelError {
  const code = operation === "read" ? "unreadable-file" : "unwritable-file";
  return new ModelError(detail, { code, context: `Cannot ${operation} ${quote(file)}`, ...options });
}

export function wrapSystemError(operation: FileOperation, file: string, error: unknown): SymshapeError {
  if (error instanceof SymshapeError) return error;
  const flag = /^\/(dev|proc|sys)\//.test(file) ? "-A" : operation === "read" ? "-R" : "-R -W";
  return createFileError(operation, file, describeSystemError(error, flag), { cause: error });
}

/** Calls `callback`, and wraps a system error with `wrapSystemError`. */
export function withFileErrors<T>(operation: FileOperation, file: string, callback: () => T): T {
  checkFileSystem();
  try {
    return callback();
  } catch (error) {
    throw wrapSystemError(operation, file, error);
  }
}

/** The path `given`, or if it is a directory, the first of `directoryFiles` in it. */
export function findModelFile(given: string, directoryFiles: readonly string[]): string {
  return withFileErrors("read", given, () => {
    if (runtime.getStatus(given).kind !== "directory") return given;
    const { path } = runtime, names = runtime.listDirectory(given).sort();
    const found = directoryFiles.find((name) => names.includes(name));
    if (found) return path.join(given, found);
    const model = names.find((name) => /\.(onnx|pb|pbtxt)$/i.test(name));
    const advice = model ? `; name a file in it, such as ${quote(path.join(given, model))}` : "";
    const detail = `it is a directory with no ${formatList(directoryFiles, "or")}${advice}`;
    throw createFileError("read", given, detail);
  });
}

/** A file's bytes. It is opened anew for each read, so nothing is left to close. */
export function openFile(file: string): ByteSource {
  const { kind, size, modifiedTime } = withFileErrors("read", file, () => runtime.getStatus(file));
  if (kind === "pipe") return createMemorySource(withFileErrors("read", file, () => runtime.readFile(file)));
  if (kind !== "file") throw createFileError("read", file, "it is not a regular file");
  const absolute = withFileErrors("read", file, () => runtime.getRealPath(file));

  const read = (start: number, end: number): Uint8Array => {
    const bytes = new Uint8Array(Math.max(Math.min(end, size) - start, 0)),
      handle = runtime.openFile(absolute);
    try {
      const now = handle.getStatus();
      let unchanged = now.size === size && now.modifiedTime === modifiedTime;
      for (let done = 0; unchanged && done < bytes.length;) {
        const count = handle.read(bytes.subarray(done), start + done);
        unchanged = count > 0;
        done += count;
      }
      if (unchanged) return bytes;
      throw createFileError("read", file, "it changed while it was in use");
    } finally {
      handle.close();
    }
  };
  let window: Uint8Array = new Uint8Array(), base = 0;
  return {
    size,
    read(start, end) {
      if (start < base || Math.min(end, size) > base + window.length) {
        window = withFileErrors("read", file, () => read(start, Math.max(end, start + MIN_READ_SIZE)));
        base = start;
      }
      return window.subarray(start - base, end - base);
    },
  };
}

/**
 * The directories that the files of the model `file` may link into: its own, and the `blobs` directories
 * of a Hugging Face cache, whose `REPOSITORY/snapshots/REVISION` holds only links.
 */
function getModelDirectories(file: string): string[] {
  const { path } = runtime, home = runtime.getRealPath(path.dirname(file));
  const repository = /^(.*)[\\/]snapshots[\\/]/s.exec(home)?.[1],
    store = path.dirname(runtime.getRealPath(file));
  const stores = repository ? [path.join(repository, "blobs"), path.join(repository, "..", "blobs")] : [];
  return [home, ...stores, ...path.basename(store) === "blobs" ? [store] : []];
}

/** Opens files in the directory of `file`, but none that a name or a link leads to outside the model. */
export function createSiblingOpener(file: string): (name: string) => ByteSource | undefined {
  const { path } = runtime;
  const open = (name: string): ByteSource | undefined => {
    if (path.isAbsolute(name) || name.split(/[\\/]/).includes("..")) return undefined;
    const directories = getModelDirectories(file), link = path.join(directories[0]!, name);
    const isInside = (inner: string, outer: string): boolean =>
      path.join(inner, path.sep).startsWith(path.join(outer, path.sep));
    // Only the last component may lead out, or `name` could choose any blob through a linked directory.
    if (!isInside(runtime.getRealPath(path.dirname(link)), directories[0]!)) return undefined;
    const target = runtime.getRealPath(link);
    return directories.some((directory) => isInside(target, directory)) &&
        runtime.getStatus(target).kind === "file"
      ? openFile(target)
      : undefined;
  };
  // An unreadable weights file is not an error: its elements stay unknown.
  return memoizeUnbounded((name) => unlessFailed(() => withFileErrors("read", name, () => open(name))));
}

/** Whether two paths name one file, directly or through a link. */
export function isSameFile(a: string, b: string): boolean {
  const { fs, path } = runtime;
  try {
    const [first, second] = [a, b].map((name) => fs.statSync(name, { bigint: true }));
    return first!.ino === second!.ino && first!.dev === second!.dev;
  } catch {
    return path.resolve(a) === path.resolve(b);
  }
}
