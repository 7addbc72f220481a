/** Root attributes of an HDF5 file, on h5wasm. The library reads only the byte ranges that it needs. */

import h5wasm from "npm:h5wasm@0.10.3";
import { SymshapeError } from "../../base/mod.ts";
import type { ByteSource } from "../shared/byte_source.ts";
import { DamagedError } from "../shared/errors.ts";

/** The path of the file in the library's in-memory file system. */
const VIRTUAL_PATH = "/model.h5";

/** The parts of an Emscripten file node that redirect its reads. */
interface FileNode {
  usedBytes: number;
  stream_ops: object;
}

/** The text of the root attribute `name`; undefined if there is none. */
export async function readRootAttribute(content: ByteSource, name: string): Promise<string | undefined> {
  const library = await h5wasm.ready, { FS } = library;
  // By default the library prints its errors and continues.
  library.activate_throwing_error_handler();
  FS.writeFile(VIRTUAL_PATH, "");
  const node = FS.lookupPath(VIRTUAL_PATH, {}).node as unknown as FileNode;
  node.usedBytes = content.size;
  node.stream_ops = {
    ...node.stream_ops,
    read(_stream: unknown, heap: Int8Array, offset: number, length: number, position: number): number {
      const bytes = content.read(position, position + length);
      heap.set(bytes, offset);
      return bytes.length;
    },
  };
  try {
    const file = new h5wasm.File(VIRTUAL_PATH, "r");
    try {
      const value = file.attrs[name]?.value;
      return typeof value === "string" ? value : undefined;
    } finally {
      file.close();
    }
  } catch (error) {
    throw error instanceof SymshapeError ? error : new DamagedError("its HDF5 structure is invalid");
  } finally {
    FS.unlink(VIRTUAL_PATH);
  }
}
