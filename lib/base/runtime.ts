/**
 * The process and the file system, on Deno's own APIs: `node:process` and `node:fs` take as long to initialize
 * as Deno takes to start. The npm build substitutes `scripts/npm/node_runtime.ts` for this file.
 */

import type * as fs from "node:fs";
import defer * as path from "node:path";
import type * as url from "node:url";

export type StandardStream = "stdout" | "stderr";

/** The part of `stat` that reading needs. */
export interface FileStatus {
  readonly kind: "file" | "directory" | "pipe" | "other";
  readonly size: number;
  readonly modifiedTime: number | undefined;
}

/** A file that is open for reading. */
export interface FileHandle {
  getStatus(): FileStatus;
  /** Reads into `bytes` from the offset `position`, and returns the byte count, which is 0 at the end. */
  read(bytes: Uint8Array, position: number): number;
  close(): void;
}

/** What differs between Deno and Node. System errors have Node's `code` in both. */
export interface Runtime {
  /** False in a browser, where no other member may be used. */
  readonly hasFileSystem: boolean;
  /** Node's modules, which are initialized on first access. Reading a plain model file needs none. */
  readonly fs: typeof fs;
  readonly path: Pick<
    typeof path,
    "basename" | "dirname" | "isAbsolute" | "join" | "resolve" | "sep"
  >;
  readonly url: typeof url;
  /** The command-line arguments after the script. */
  getArguments(): readonly string[];
  setExitCode(status: number): void;
  isTerminal(stream: StandardStream): boolean;
  writeStream(stream: StandardStream, bytes: Uint8Array): void | Promise<void>;
  /**
   * Runs `source`, the text of a function of `buffer` and a synchronous writer of text to standard error, in
   * another thread. Returns a function that stops the thread.
   */
  startThread(source: string, buffer: SharedArrayBuffer): () => void;
  getStatus(file: string): FileStatus;
  getRealPath(file: string): string;
  listDirectory(directory: string): string[];
  readFile(file: string): Uint8Array;
  openFile(file: string): FileHandle;
}

/** The web's class, which Node's type declarations lack. */
declare const Worker: new (
  url: string,
  options: object,
) => { postMessage(data: unknown): void; terminate(): void };

const toFileStatus = (
  { isFile, isDirectory, isFifo, size, mtime }: ReturnType<typeof Deno.statSync>,
): FileStatus => ({
  kind: isFile ? "file" : isDirectory ? "directory" : isFifo ? "pipe" : "other",
  size,
  modifiedTime: mtime?.getTime(),
});

export const runtime: Runtime = {
  hasFileSystem: true,
  get fs() {
    return process.getBuiltinModule("node:fs");
  },
  path,
  get url() {
    return process.getBuiltinModule("node:url");
  },
  getArguments: () => Deno.args,
  setExitCode: (status) => void (Deno.exitCode = status),
  isTerminal: (stream) => Deno[stream].isTerminal(),
  writeStream(stream, bytes) {
    for (let offset = 0; offset < bytes.length;) offset += Deno[stream].writeSync(bytes.subarray(offset));
  },
  startThread(source, buffer) {
    const script = `onmessage = ({ data }) =>
      (${source})(data, (text) => Deno.stderr.writeSync(new TextEncoder().encode(text)));`;
    const worker = new Worker(`data:text/javascript,${encodeURIComponent(script)}`, { type: "module" });
    worker.postMessage(buffer);
    return () => worker.terminate();
  },
  getStatus: (file) => toFileStatus(Deno.statSync(file)),
  getRealPath: (file) => Deno.realPathSync(file),
  listDirectory: (directory) => Array.from(Deno.readDirSync(directory), ({ name }) => name),
  readFile: (file) => Deno.readFileSync(file),
  openFile(file) {
    const handle = Deno.openSync(file);
    return {
      getStatus: () => toFileStatus(handle.statSync()),
      read(bytes, position) {
        handle.seekSync(position, Deno.SeekMode.Start);
        return handle.readSync(bytes) ?? 0;
      },
      close: () => handle.close(),
    };
  },
};
