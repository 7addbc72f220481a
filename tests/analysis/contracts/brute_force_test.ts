import assert from "node:assert/strict";
import { checkContract, diffModels, dim } from "../../../mod.ts";
import {
  computeOutputShape,
  createRandom,
  generateRange,
  generateSteps,
  inferSteps,
  listPoints,
} from "./support.ts";

const SEED_COUNT = 60;
const findLeastSum = (points) => Math.min(...points.map(({ N, L }) => N + L));

Deno.test("checkContract agrees with bind at every size of the ranges", () => {
  const counts = { proved: 0, violated: 0 };
  for (let seed = 1; seed <= SEED_COUNT; seed++) {
    const random = createRandom(seed), inference = inferSteps(generateSteps(random));
    const ranges = { N: generateRange(random), L: generateRange(random) };
    const expected = [[null, null], ["N", null], [null, "L"], ["N", "2*L"]][random(4)];
    const failing = listPoints(ranges).filter((point) => {
      const shape = computeOutputShape(inference, point);
      return !shape ||
        expected.some((size, axis) => size && dim(size).substitute(point).value !== shape[axis]);
    });
    const { status, counterexample } = checkContract(inference, { ranges, expect: { y: expected } });
    assert.equal(status, failing.length > 0 ? "violated" : "proved", `seed ${seed}`);
    counts[status]++;
    if (!counterexample) continue;
    assert(failing.some(({ N, L }) => N === counterexample.N && L === counterexample.L), `seed ${seed}`);
    assert.equal(counterexample.N + counterexample.L, findLeastSum(failing), `seed ${seed}`);
  }
  assert(Math.min(counts.proved, counts.violated) > SEED_COUNT / 10, JSON.stringify(counts));
});

Deno.test("diffModels agrees with bind at every size of the ranges", () => {
  const counts = { equivalent: 0, different: 0 };
  for (let seed = 1; seed <= SEED_COUNT; seed++) {
    const random = createRandom(seed), steps = generateSteps(random), otherSteps = [...steps];
    otherSteps.splice(random(steps.length), random(2), ...generateSteps(random).slice(0, random(2)));
    // The second model swaps the symbols' names.
    const a = inferSteps(steps), b = inferSteps(otherSteps, ["L", "N"]);
    const ranges = { N: generateRange(random), L: generateRange(random) }, expected = {};
    for (const point of listPoints(ranges)) {
      const first = computeOutputShape(a, point), second = computeOutputShape(b, { L: point.N, N: point.L });
      if (`${first}` !== `${second}`) (expected[!second ? "a" : !first ? "b" : "shape"] ??= []).push(point);
    }
    const { status, differences } = diffModels(a, b, { ranges });
    const actual = differences.filter(({ witness }) => witness).map(({ acceptedBy = "shape", witness }) => {
      const [N, L] = witness.inputs.x;
      assert(expected[acceptedBy]?.some((point) => point.N === N && point.L === L), `seed ${seed}`);
      return [acceptedBy, N + L];
    });
    const leastSums = Object.entries(expected).map(([kind, points]) => [kind, findLeastSum(points)]);
    assert.deepEqual(Object.fromEntries(actual), Object.fromEntries(leastSums), `seed ${seed}`);
    if (a.errors.length + b.errors.length > 0) continue;
    assert.equal(status, leastSums.length > 0 ? "different" : "equivalent", `seed ${seed}`);
    counts[status]++;
  }
  assert(Math.min(counts.equivalent, counts.different) > SEED_COUNT / 10, JSON.stringify(counts));
});
