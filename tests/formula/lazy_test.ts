import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { dim, formatCondition, formatDim, parseCondition, toLatex } from "../../lib/formula/mod.ts";

// Each test file has modules of its own, so nothing has run mathjs before this.
const isMathjsLoaded = (directory = "") =>
  Object.keys(createRequire(import.meta.url).cache).some((path) =>
    path.includes("mathjs") && path.includes(directory)
  );

Deno.test("mathjs is not run until a rule may match, nor its parser until a pattern may", () => {
  const H = dim("H"), sizes = [H.sub(80).floorDiv(320), H.floorDiv(2).mul(dim("N")).min(dim("64"))];
  assert.deepEqual(sizes.map((size) => formatDim(size)), ["floor((H - 80)/320)", "min(N*floor(H/2), 64)"]);
  assert.equal(toLatex(H.floorDiv(2)), "\\left\\lfloor\\frac{H}{2}\\right\\rfloor");
  assert.equal(formatCondition(parseCondition("past >= 0")), "past >= 0");
  assert.equal(JSON.stringify(H.ceilDiv(32)), '"floor((H + 31)/32)"');
  assert.equal(isMathjsLoaded(), false);
  assert.equal(formatDim(H.ceilDiv(32)), "ceil(H/32)");
  assert.deepEqual([isMathjsLoaded("simplify"), isMathjsLoaded("parse.js")], [true, false]);
  assert.equal(formatDim(H.sub(1).floorDiv(dim("s")).add(1)), "ceil(H/s)");
  assert.equal(isMathjsLoaded("parse.js"), true);
  assert.equal(isMathjsLoaded("browser"), false);
});
