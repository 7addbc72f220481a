import assert from "node:assert/strict";
import { Reader } from "../../../../lib/formats/shared/protobuf/reader.ts";
import { ByteRangeCache } from "../../../../lib/formats/shared/protobuf/byte_range_cache.ts";

Deno.test("a range finds only the value of the same bytes, and the first `capacity` keys are always found", () => {
  let seed = 5;
  const random = (n) => (seed = seed * 48271 % 0x7fffffff) % n;
  const bytes = Uint8Array.from({ length: 400 }, () => random(8) ? 0 : 200);
  for (const capacity of [0, 3, 500]) {
    const cache = new ByteRangeCache(new Reader(bytes), capacity), expectedHits = new Set();
    for (let i = 0; i < 3000; i++) {
      const start = random(380), end = start + random(14), content = bytes.subarray(start, end).join();
      const found = cache.find(start, end);
      if (expectedHits.has(content)) assert.notEqual(found, undefined);
      assert.equal(found ?? cache.keep(content), content);
      if (expectedHits.size < capacity) expectedHits.add(content);
    }
  }
});
