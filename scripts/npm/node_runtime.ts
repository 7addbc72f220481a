/** The npm package's `lib/base/runtime.ts`. It imports no `node:` module, so that a browser bundle needs none. */

import type { Stats } from "node:fs";
import type { FileStatus, Runtime } from "../../lib/base/runtime.ts";

const toFileStatus = (stats: Stats): FileStatus => ({
  kind: stats.isFile() ? "file" : stats.isDirectory() ? "directory" : stats.isFIFO() ? "pipe" : "other",
  size: stats.size,
  modifiedTime: stats.mtimeMs,
});

export const runtime: Runtime = {
  hasFileSystem: globalThis.process?.getBuiltinModule !== undefined,
  get fs() {
    return process.getBuiltinModule("node:fs");
  },
  get path() {
    return process.getBuiltinModule("node:path");
  },
  get url() {
    return process.getBuiltinModule("node:url");
  },
  getArguments: () => process.argv.slice(2),
  setExitCode: (status) => void (process.exitCode = status),
  isTerminal: (stream) => process[stream].isTTY === true,
  writeStream: (stream, bytes) =>
    new Promise((resolve, reject) => {
      // After a failure the listener stays: an `error` event follows the callback.
      process[stream].once("error", reject).write(bytes, (error) => {
        if (error) return reject(error);
        process[stream].off("error", reject);
        resolve();
      });
    }),
  startThread(source, buffer) {
    const { Worker } = process.getBuiltinModule("node:worker_threads");
    const script = `const getModule = process.getBuiltinModule;
      (${source})(getModule("node:worker_threads").workerData, (text) => getModule("node:fs").writeSync(2, text));`;
    const worker = new Worker(script, { eval: true, env: {}, workerData: buffer });
    return () => void worker.terminate();
  },
  getStatus: (file) => toFileStatus(runtime.fs.statSync(file)),
  getRealPath: (file) => runtime.fs.realpathSync(file),
  listDirectory: (directory) => runtime.fs.readdirSync(directory),
  readFile: (file) => runtime.fs.readFileSync(file),
  openFile(file) {
    const { fs } = runtime, fd = fs.openSync(file, "r");
    return {
      getStatus: () => toFileStatus(fs.fstatSync(fd)),
      read: (bytes, position) => fs.readSync(fd, bytes, 0, bytes.length, position),
      close: () => fs.closeSync(fd),
    };
  },
};
