import assert from "node:assert/strict";
import { DamagedError } from "../../../../lib/formats/shared/errors.ts";
import { encode, Reader } from "../../../../lib/formats/shared/protobuf/reader.ts";

Deno.test("Integers are exact over all 64 bits, and numbers wherever that is exact", () => {
  for (
    const x of [
      0,
      127,
      128,
      -1,
      2 ** 31,
      -(2 ** 40),
      2 ** 53 - 1,
      2n ** 53n + 1n,
      2n ** 63n - 1n,
      -(2n ** 63n),
    ]
  ) {
    assert.equal(new Reader(encode([1, x])).at(0).int64(), x);
  }
});

Deno.test("Repeated integers are read packed or not", () => {
  const reader = new Reader(encode([1, [1, 300]], [1, Uint8Array.of(5, 0xac, 0x02)])), list = [];
  while (reader.next()) reader.int64s(list);
  assert.deepEqual(list, [1, 300, 5, 300]);
});

Deno.test("Texts come back as written, wherever they lie in the bytes", () => {
  const texts = Array.from(
    { length: 2000 },
    (_, i) => ["", `layer.${i}/output`, `größe${i}`, "\ufeff高さ", "x".repeat(i * 2)][i % 5],
  );
  const reader = new Reader(encode([1, texts])), found = [];
  while (reader.next()) found.push(reader.string());
  assert.deepEqual(found, texts);
});

Deno.test("A field that is cut off, endless or of no known type is damage", () => {
  for (
    const bytes of [[0x0a, 5, 1], [0x0a], [0x08, 0x80], [0x0b], [0, 0], [0x0a, ...Array(11).fill(0xff)], [
      0x0d,
      1,
    ]]
  ) {
    assert.throws(() => new Reader(Uint8Array.from(bytes)).next(), DamagedError);
  }
  assert.throws(() => new Reader(encode([1, 5])).at(0).string(), DamagedError);
});
