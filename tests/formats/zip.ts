/** Writes zip archives as PyTorch does: the local headers have zero sizes, and data descriptors follow the data. */

import { Buffer } from "node:buffer";
import { crc32, deflateRawSync } from "node:zlib";

/** Little-endian integers, with the byte widths in `widths`. */
const pack = (widths, ...values) =>
  Buffer.concat(
    [...widths].map((width, i) =>
      Buffer.from(BigUint64Array.of(BigInt(values[i] ?? 0)).buffer, 0, Number(width))
    ),
  );

const MAX_UINT32 = 0xffffffff;

/** An archive of `entries`, by name. Its offsets assume that it is stored at `baseOffset` of a file. */
export function createZip(entries, { deflate = false, zip64 = false, baseOffset = 0, declaredSize } = {}) {
  const parts = [], headers = [], method = deflate ? 8 : 0;
  let offset = baseOffset;
  for (const [path, content] of Object.entries(entries)) {
    const name = Buffer.from(path),
      data = Buffer.from(content),
      stored = deflate ? deflateRawSync(data) : data;
    const checksum = crc32(data), size = declaredSize ?? data.length;
    const extra = zip64 ? pack("22888", 1, 24, size, stored.length, offset) : Buffer.of();
    const [packed, unpacked, start] = zip64 ? Array(3).fill(MAX_UINT32) : [stored.length, size, offset];
    headers.push(
      pack("4222244", 0x02014b50, 45, 45, 8, method, 0, checksum),
      pack("442222244", packed, unpacked, name.length, extra.length, 0, 0, 0, 0, start),
      name,
      extra,
    );
    parts.push(Buffer.concat([
      pack("4222444422", 0x04034b50, 45, 8, method, 0, 0, 0, 0, name.length),
      name,
      stored,
      pack("4444", 0x08074b50, checksum, stored.length, size),
    ]));
    offset += parts.at(-1).length;
  }
  const directory = Buffer.concat(headers), count = parts.length;
  parts.push(directory);
  if (zip64) {
    parts.push(pack("4822448888", 0x06064b50, 44, 45, 45, 0, 0, count, count, directory.length, offset));
    parts.push(pack("4484", 0x07064b50, 0, offset + directory.length, 1));
  }
  parts.push(pack("42222442", 0x06054b50, 0, 0, count, count, directory.length, zip64 ? MAX_UINT32 : offset));
  return Buffer.concat(parts);
}
