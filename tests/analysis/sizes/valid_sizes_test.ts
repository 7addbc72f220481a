import assert from "node:assert/strict";
import { printCondition } from "../../../lib/dim/mod.ts";
import { getValidConditions } from "../../../lib/analysis/mod.ts";
import { defineOp, formatValidSizes, Graph, infer, onnx, validSizes } from "../../../mod.ts";
import { inferWithConstraints, summarizeConstraints } from "../support.ts";

const rules = (...args) => summarizeConstraints(validSizes(inferWithConstraints(...args)).rules);

Deno.test("only the tightest bound is stated, with the node that sets it", () => {
  assert.deepEqual(rules(["H"], ["H >= 10", "floor(H/5) >= 80", "H >= 20", "H <= 999"]), [
    "H >= 400 @ n1",
    "H <= 999 @ n3",
  ]);
});

Deno.test("residues from several nodes become one constraint, and imply their own least size", () => {
  assert.deepEqual(rules(["H"], ["H >= 4", "mod(floor(H/2), 2) == 0", "mod(H, 2) == 0"]), [
    "H is a multiple of 4 @ n1,n2",
  ]);
  assert.deepEqual(rules(["H"], ["2*ceil(H/32) == ceil(H/16)", "2*ceil(H/16) == ceil(H/8)"]), [
    "H mod 32 is 0 or 25 to 31 @ n0,n1",
  ]);
});

Deno.test("sizes with gaps are listed", () => {
  assert.deepEqual(rules(["H"], ["H == 1 or H >= 4", "H <= 9 or H >= 20"]), [
    "H is 1, 4 to 9 or at least 20 @ n0,n1",
  ]);
});

Deno.test("relations that follow from others, and alternatives that cannot hold, are left out", () => {
  assert.deepEqual(rules(["past", "seq"], ["seq <= 64", "past + seq <= 64"]), ["past + seq <= 64 @ n1"]);
  assert.deepEqual(rules(["a", "b", "t"], ["t == a + b or t == 1", "t >= a + b"]), ["t == a + b @ n0"]);
});

Deno.test("a factor that cannot be 0 does not make a constraint a relation", () => {
  assert.deepEqual(rules(["N", "H"], ["N*H == 8*N"]), ["H is 8 @ n0"]);
});

Deno.test("what cannot be reduced is shown as it stands", () => {
  assert.deepEqual(rules(["H", "W"], ["mod(H*W, 6) == 0"]), ["H*W is a multiple of 6 @ n0"]);
  assert.deepEqual(rules(["H"], ["mod(H, 1000003) != 5"]), ["mod(H, 1000003) != 5 @ n0"]);
});

Deno.test("the conditions are those of the minimized constraints, in order, and the result is plain data", () => {
  const inference = inferWithConstraints(["H", "W"], ["H >= 9", "mod(H, 4) == 0", "W <= H"]),
    valid = validSizes(inference);
  assert.deepEqual(
    getValidConditions(inference).map(printCondition),
    valid.rules.map(({ formula }) => formula),
  );
  assert.deepEqual(JSON.parse(JSON.stringify(valid)), valid);
  assert.deepEqual(valid.symbols.H.ranges, [{ min: 12, max: null, modulus: 4, residues: [0] }]);
});

Deno.test("an assumed size of at least 1 is not reported as the model's limit", () => {
  const valid = validSizes(inferWithConstraints(["past", "seq"], ["seq >= 1", "past + seq <= 64"]));
  assert.deepEqual([valid.symbols.past.zero, valid.symbols.seq.zero], ["works", "fails"]);
  assert.match(formatValidSizes(valid), /past may (also )?be 0/);
});

Deno.test("0 is a special case where the formulas do not hold there", () => {
  const g = new Graph();
  g.add(onnx.Slice, [g.input("x", ["n"]), g.constant([0]), g.constant([1])]);
  assert.equal(validSizes(infer(g)).symbols.n.zero, "special");
  assert.equal(validSizes(infer(g, { assume: ["n >= 0"] })).symbols.n.zero, "works");
});

Deno.test("what the user assumes is stated apart from what the model needs", () => {
  const valid = validSizes(inferWithConstraints(["H"], ["H <= 5000", "H >= 3"], { assume: ["H <= 100"] }));
  assert.deepEqual(summarizeConstraints(valid.rules), ["H >= 3 @ n1"]);
  assert.deepEqual(valid.assumptions.map(({ text }) => text), ["H <= 100"]);
});

Deno.test("if no size works, the fewest nodes that conflict are named", () => {
  const conflict = (...args) => summarizeConstraints(validSizes(inferWithConstraints(...args)).conflict);
  assert.deepEqual(conflict(["H", "W"], ["H >= 9", "H >= 100", "W >= 3", "mod(H, 2) == 0", "H <= 50"]), [
    "H >= 100 @ n1",
    "H <= 50 @ n4",
  ]);
  // No one node is refused here: only solving shows it.
  assert.deepEqual(
    conflict(["H"], ["mod(H, 4) == 1", "H >= 7", "mod(H, 6) == 3", "mod(H, 3) != 0"]).length,
    2,
  );
  assert.equal(conflict(["H", "W"], ["H*W == 7", "H != 1", "H != 7"]).length, 3);
});

Deno.test("a search that reaches its limit says so", () => {
  const valid = validSizes(inferWithConstraints(["a", "b"], ["a^2 == 2*b^2"]));
  assert.equal(valid.status, "unknown");
  assert.match(formatValidSizes(valid), /reached its limit/);
});

Deno.test("a constraint on a size that depends on data is not a limit on the inputs", () => {
  const g = new Graph(), found = g.add(onnx.NonZero, [g.input("x", ["n"])]);
  g.add(onnx.Reshape, [found, g.constant([-1, 4])]);
  const { rules, open } = validSizes(infer(g));
  assert.deepEqual([rules.length, open.length > 0], [0, true]);
});

Deno.test("limits on an input's values are noted, the tightest only", () => {
  const g = new Graph(), ids = g.input("position_ids", ["n"], "int64");
  for (const rows of [100, 64]) g.add(onnx.Gather, [g.weight(`table${rows}`, [rows, 8]), ids]);
  assert.deepEqual(validSizes(infer(g)).limits.map(({ min, max, text }) => [min, max, text]), [[
    -64,
    63,
    "-64 <= position_ids < 64",
  ]]);
});

Deno.test("an unsupported op is named, and names from a file stay text", () => {
  const g = new Graph(), x = g.input("x", ["H"]);
  g.add(onnx.Reshape, [x, g.constant([2, -1])], {}, { name: "a\n\x1b[2J" });
  g.add({ ...defineOp({ name: "My\x1bOp", infer() {} }), infer: undefined }, [x]);
  const text = formatValidSizes(validSizes(infer(g)));
  assert(text.includes(String.raw`"a\n\u001b[2J"`) && text.includes(String.raw`"My\u001bOp"`), text);
});

Deno.test("symbols that one node needs as multiples of one number share a line", () => {
  const text = formatValidSizes(
    validSizes(inferWithConstraints(["H", "W"], ["mod(H, 16) == 0 and mod(W, 16) == 0"])),
  );
  assert.equal(text.split("\n")[0], 'H and W are multiples of 16  Need "n0": it says so');
});

Deno.test("beside an unsupported op, no size is called free and 0 is not said to work", () => {
  const g = new Graph();
  g.add({ ...defineOp({ name: "Custom", infer() {} }), infer: undefined }, [g.input("x", ["H"])]);
  const valid = validSizes(infer(g));
  assert.equal(valid.symbols.H.zero, "unchecked");
  assert.match(formatValidSizes(valid), /^Which sizes work is unknown\.\nNo limit was found for H/);
});

Deno.test("a constraint too complex for a proof stays, and the answer says that it may be redundant", () => {
  const steps = [3, 5, 8, 12, 17, 23].map((n, i) => `max(a - ${i + 2}*b - ${n}, 0)`).join(" + ");
  const valid = validSizes(
    inferWithConstraints(["a", "b"], [`${steps} <= 9000 + b`, `${steps} <= 8000 + b`]),
  );
  assert.deepEqual([valid.rules.length, valid.reduced], [2, false]);
  assert.match(formatValidSizes(valid), /some of it may follow from the rest/);
});

Deno.test("constraints on sizes without a formula are reduced too", () => {
  const g = new Graph(), found = g.add(onnx.NonZero, [g.input("x", ["n"])]);
  for (const width of [2, 4, 8]) g.add(onnx.Reshape, [found, g.constant([-1, width])]);
  assert.deepEqual(validSizes(infer(g)).open.map(({ text }) => text), ["nonzero_1 is a multiple of 8"]);
});

Deno.test("a symbol that an assumption holds is not said to take any size", () => {
  const getText = (assume) =>
    formatValidSizes(validSizes(inferWithConstraints(["N", "H", "W"], ["H >= 3"], { assume })));
  assert.match(
    getText(["H >= 100"]),
    /^H may be any size that the assumptions allow\.\nN and W may each be any size, even 0/,
  );
  assert.match(
    getText(["H >= W + 5"]),
    /^H and W may be any size that the assumptions allow\.\nN may be any size, even 0/,
  );
});

Deno.test("a symbol that is assumed to start at 0 may be 0 only if the relations let it", () => {
  const { symbols } = validSizes(
    inferWithConstraints(["a", "b", "c"], ["a >= b", "b >= c"], { assume: ["a >= 0", "c >= 0"] }),
  );
  assert.deepEqual([symbols.a.zero, symbols.c.zero], ["fails", "works"]);
});
