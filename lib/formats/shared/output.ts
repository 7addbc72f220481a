/** The writer of every command's output. */

import type { Stats } from "node:fs";
import { ModelError, quote } from "../../base/mod.ts";
import { runtime, type StandardStream } from "../../base/runtime.ts";
import { readRangeChunks } from "./byte_source.ts";
import {
  checkFileSystem,
  createFileError,
  openFile,
  withFileErrors,
  wrapSystemError,
} from "./file_system.ts";

type Chunks = Iterable<Uint8Array>;

/** Deno opens these paths only with `-A`, and opening one anew would truncate a file redirected with `>>`. */
const STANDARD_STREAMS = new Map<string, StandardStream>([
  ["-", "stdout"],
  ["/dev/stdout", "stdout"],
  ["/dev/fd/1", "stdout"],
  ["/dev/stderr", "stderr"],
  ["/dev/fd/2", "stderr"],
]);

export const getStandardStream = (output: string): StandardStream | undefined => STANDARD_STREAMS.get(output);

/** A file whose new content is complete on disk, under a temporary name. */
interface StagedFile {
  /** The path as given, for messages. */
  readonly file: string;
  /** The path with symbolic links resolved. */
  readonly target: string;
  readonly temporary: string;
  readonly exists: boolean;
  /** False if a rename would detach the file's other hard links or change its owner. */
  readonly canRename: boolean;
}

function writeChunks(fd: number, chunks: Chunks, isRegular = true): void {
  const { fs } = runtime;
  try {
    for (const chunk of chunks) fs.writeFileSync(fd, chunk);
    if (isRegular) fs.fsyncSync(fd);
  } finally {
    fs.closeSync(fd);
  }
}

/** Copies the content alone, so an existing `target` keeps its inode, mode and owner. */
function copyContent(file: string, target: string): void {
  const source = openFile(file);
  writeChunks(runtime.fs.openSync(target, "w", 0o600), readRangeChunks(source, 0, source.size));
}

/** Like `realpath`, but also for a symbolic link whose target does not exist yet. */
function resolveLinks(file: string): string {
  const { fs, path } = runtime, directory = fs.realpathSync(path.dirname(file));
  if (!fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) {
    return path.join(directory, path.basename(file));
  }
  const link = fs.readlinkSync(file);
  return resolveLinks(path.isAbsolute(link) ? link : `${directory}${path.sep}${link}`);
}

/** Throws unless `file`, whose status is `old`, can be created or may be replaced. */
function checkWritable(file: string, old: Stats | undefined): void {
  const { fs } = runtime;
  if (old?.isDirectory()) throw createFileError("write", file, "it is a directory");
  if (file.endsWith("/")) throw createFileError("write", file, "a path that ends in / names a directory");
  if (!old) return;
  if (!old.isFile()) throw createFileError("write", file, "it is not a regular file");
  // A rename ignores the file's permissions, and so does root.
  if ((old.mode & 0o222) === 0) throw createFileError("write", file, "it is read-only");
  fs.closeSync(fs.openSync(file, "r+"));
}

/** Gives `file` the owner and mode of `old`. Returns false if this user may not set that owner. */
function copyOwnerAndMode(file: string, old: Stats): boolean {
  const { fs } = runtime, { uid, gid } = fs.statSync(file);
  try {
    if (uid !== old.uid || gid !== old.gid) fs.chownSync(file, old.uid, old.gid);
    fs.chmodSync(file, old.mode & 0o7777);
    return true;
  } catch {
    return false;
  }
}

function stageFile(file: string, chunks: Chunks, temporaries: Set<string>): StagedFile {
  const { fs, path } = runtime, old = fs.statSync(file, { throwIfNoEntry: false });
  checkWritable(file, old);
  const target = resolveLinks(file);
  const temporary = path.join(path.dirname(target), `.${crypto.randomUUID()}.partial`);
  const fd = fs.openSync(temporary, "wx", old ? 0o600 : 0o666);
  temporaries.add(temporary);
  writeChunks(fd, chunks);
  const canRename = !old || old.nlink <= 1 && copyOwnerAndMode(temporary, old);
  return { file, target, temporary, exists: !!old, canRename };
}

const getBackupPath = ({ temporary }: StagedFile): string => `${temporary}.backup`;

/** Restores the files in `changed`. A backup that cannot be restored stays on disk, and the error names it. */
function rollBack(changed: readonly StagedFile[], temporaries: Set<string>): void {
  const failures: string[] = [];
  for (const staged of changed) {
    const backup = getBackupPath(staged);
    try {
      if (staged.exists) copyContent(backup, staged.target);
      else runtime.fs.rmSync(staged.target, { force: true });
    } catch {
      if (temporaries.delete(backup)) failures.push(`${quote(staged.file)} from ${quote(backup)}`);
    }
  }
  if (failures.length === 0) return;
  throw new ModelError(`Cannot restore ${failures.join(", ")} after a failed write`, {
    code: "unwritable-file",
  });
}

function commitFiles(files: readonly StagedFile[], temporaries: Set<string>): void {
  for (const staged of files) {
    // A single rename is atomic, and needs no backup.
    if (!staged.exists || staged.canRename && files.length === 1) continue;
    temporaries.add(getBackupPath(staged));
    withFileErrors("write", staged.file, () => copyContent(staged.target, getBackupPath(staged)));
  }
  for (const [index, { file, target, temporary, canRename }] of files.entries()) {
    try {
      if (canRename) runtime.fs.renameSync(temporary, target);
      else copyContent(temporary, target);
    } catch (error) {
      rollBack(files.slice(0, canRename ? index : index + 1), temporaries);
      throw wrapSystemError("write", file, error);
    }
  }
}

/** Creates or replaces all of the regular `files`, or none. Each keeps its mode, its owner and its links. */
export function replaceFiles(files: readonly (readonly [file: string, chunks: Chunks])[]): void {
  const temporaries = new Set<string>();
  try {
    const staged = files.map(([file, chunks]) =>
      withFileErrors("write", file, () => stageFile(file, chunks, temporaries))
    );
    commitFiles(staged, temporaries);
  } finally {
    for (const temporary of temporaries) runtime.fs.rmSync(temporary, { force: true });
  }
}

/** Writes `chunks` to `output`: a regular file, `-` for standard output, a pipe or a character device. */
export async function writeOutput(output: string, chunks: Chunks): Promise<void> {
  checkFileSystem();
  const stream = getStandardStream(output);
  try {
    if (stream) {
      for (const chunk of chunks) await runtime.writeStream(stream, chunk);
      return;
    }
    const { fs } = runtime, stats = fs.statSync(output, { throwIfNoEntry: false });
    if (stats?.isFIFO() || stats?.isCharacterDevice()) writeChunks(fs.openSync(output, "w"), chunks, false);
    else replaceFiles([[output, chunks]]);
  } catch (error) {
    // The reader of a pipe, such as `head`, has all that it asked for.
    if ((error as { code?: string }).code === "EPIPE") return;
    throw wrapSystemError("write", stream ?? output, error);
  }
}
