/** Zip archives, on unzipit. Only the central directory and the requested entries are read. */

import { unzipRaw } from "npm:unzipit@2.1.1";
import { quote, SymshapeError } from "../../base/mod.ts";
import { type ByteSource, createMemorySource } from "./byte_source.ts";
import { DamagedError } from "./errors.ts";
import { checkByteCount, MODEL_LIMITS } from "./limits.ts";
import type { FileAccess } from "./model_files.ts";

function rethrowAsDamaged(error: Error): never {
  throw error instanceof SymshapeError ? error : new DamagedError(`zip archive: ${error.message}`);
}

/** Reads the central directory of the zip archive in `source`. */
export async function openArchive(source: ByteSource): Promise<FileAccess> {
  const limit = MODEL_LIMITS.archiveEntryBytes;
  const { entries } = await unzipRaw({
    getLength: () => Promise.resolve(source.size),
    read(offset, length) {
      checkByteCount(Math.min(length, source.size - offset), limit, "a part of its zip archive");
      // A copy, because unzipit calls `slice`, which does not copy a Node `Buffer`.
      return Promise.resolve(new Uint8Array(source.read(offset, offset + length)));
    },
  }).catch(rethrowAsDamaged);
  const byName = new Map(entries.filter((entry) => !entry.isDirectory).map((entry) => [entry.name, entry]));
  return {
    entrySizes: new Map(byName.values().map(({ name, size }) => [name, size])),
    openSync: () => undefined,
    async open(name) {
      const entry = byName.get(name);
      if (!entry) return undefined;
      checkByteCount(entry.size, limit, `its entry ${quote(name)}`);
      return createMemorySource(new Uint8Array(await entry.arrayBuffer().catch(rethrowAsDamaged)));
    },
  };
}
