import assert from "node:assert/strict";
import { findThreshold, memoizeByKey, UnionFind } from "../../lib/base/mod.ts";

Deno.test("findThreshold returns the first value that satisfies the predicate", () => {
  for (const expected of [1, 2, 3, 17, 1000, 2 ** 40 + 1, 2 ** 52]) {
    assert.equal(findThreshold(0, 2 ** 52, (value) => value >= expected), expected);
  }
});

Deno.test("UnionFind merges transitively, and keeps other names apart", () => {
  const sets = new UnionFind();
  for (const [a, b] of ["ab", "cd", "bd", "da"]) sets.mergeSets(a, b);
  assert.deepEqual([..."abcde"].map((name) => sets.findRoot(name)), [..."aaaae"]);
});

Deno.test("memoizeByKey caches undefined too, until it reaches its capacity", () => {
  const calls = [], record = memoizeByKey((key) => void calls.push(key), undefined, 2);
  for (const key of "ababca") record(key);
  assert.deepEqual(calls, [..."abca"]);
});
