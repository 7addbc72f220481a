/** The HTML page in a real browser: `deno task browser`. Its name keeps it out of the plain test run. */

import assert from "node:assert/strict";
import { escapeControlCharacters } from "../../lib/report/shared/blocks.ts";
import { Graph, infer, layers, onnx, render } from "../../mod.ts";
import { HOSTILE_NAMES, inferDecoder, inferUnet, inferWithName } from "../report/support.ts";
import { launchBrowser } from "./launch.ts";

function inferBackbone() {
  let x = layers.conv(new Graph().input("image", ["N", 3, "H", "W"]), 8, 3, {
    stride: 2,
    padding: 1,
    name: "stem",
  });
  x = layers.nameBlock(
    x,
    "stage",
    (x) => layers.conv(layers.pool(x, 2, { name: "pool" }), 16, 1, { name: "mix" }),
  );
  return infer(layers.conv(x, 4, 1, { name: "head" }).graph);
}

Deno.test({ name: "the page", sanitizeOps: false, sanitizeResources: false }, async (t) => {
  const browser = await launchBrowser();
  async function openPage(inference, options = {}, settings = {}) {
    await Promise.all(browser.contexts().map((context) => context.close()));
    const page = await browser.newPage({ offline: true, ...settings }), errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => errors.push(message.text()));
    page.on("request", (request) => errors.push(request.url()));
    await page.setContent(await render(inference, { format: "html", ...options }));
    assert.deepEqual(errors, []);
    return page;
  }
  const getField = (page, name) => page.getByRole("spinbutton", { name, exact: true });
  const getVerdict = (page) => page.textContent("#verdict");
  const getListing = (page) =>
    page.$$eval(
      "#tensors tbody tr",
      (rows) => rows.map(({ cells }) => [cells[0].textContent, cells[4]?.textContent]),
    );
  const assertBoundListing = async (page, inference, sizes) =>
    assert.deepEqual(
      new Map(await getListing(page)),
      new Map(inference.bind(sizes).tensors().map(({ name, info }) => [name, String(info.shape)])),
    );
  const getVisibleLayers = (page) => page.locator("#tree tr:visible .name").allTextContents();
  const getDerivation = (page) =>
    page.$$eval(
      "#derivation tr",
      (rows) => rows.map(({ cells }) => [cells[2].textContent, cells[3].textContent]),
    );

  try {
    await t.step("gives bind's numbers as a size is typed, in the tables and in the diagram", async () => {
      const inference = inferUnet(), page = await openPage(inference, { example: { N: 2, W: 20 } });
      await getField(page, "H").fill("100");
      assert.equal(await getVerdict(page), "These sizes are valid.");
      await assertBoundListing(page, inference, { N: 2, H: 100, W: 20 });
      for (const selector of ["#summary", "svg"]) {
        assert(
          (await page.locator(`${selector} .live`).allTextContents()).includes("[2, 32, 25, 5]"),
          selector,
        );
      }
      assert(await page.locator("#summary math mfrac").count() > 0);
    });

    await t.step(
      "flags an invalid size, shows no numbers for it, and offers the nearest by keyboard",
      async () => {
        const page = await openPage(inferUnet());
        await getField(page, "W").fill("101");
        assert.match(await getVerdict(page), /Not valid.* is a multiple of 4/);
        assert.deepEqual(await page.locator("#verdict button").allTextContents(), ["W = 100", "W = 104"]);
        assert.deepEqual(await page.$$eval("[aria-invalid=true]", (inputs) => inputs.map(({ id }) => id)), [
          "field2",
        ]);
        assert.deepEqual([...new Set(await page.locator(".live").allTextContents())], ["–"]);
        for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
        assert.equal(await getField(page, "W").inputValue(), "104");
        assert.equal(await getVerdict(page), "These sizes are valid.");
        for (const text of ["", "-4", "1.5"]) {
          await getField(page, "W").fill(text);
          assert.match(await getVerdict(page), /whole number/);
        }
      },
    );

    await t.step("cuts no diagram off on a laptop's screen, however wide", async () => {
      for (const count of [2, 5, 8]) {
        const g = new Graph();
        const inputs = Array.from(
          { length: count },
          (_, i) => g.input(`${"abcdefgh"[i]}_long_input_name`, ["N", i + 1]),
        );
        g.add(onnx.Concat, inputs, { axis: 1 });
        const page = await openPage(infer(g), {}, { viewport: { width: 1300, height: 900 } });
        assert(await page.$eval(".canvas", (canvas) => canvas.scrollWidth <= canvas.clientWidth), `${count}`);
      }
    });

    await t.step("takes an empty cache, and says where the formulas do not reach", async () => {
      const inference = inferDecoder(2),
        page = await openPage(inference, { example: { N: 1, seq: 3, past: 0 } });
      await assertBoundListing(page, inference, { N: 1, seq: 3, past: 0 });
      const assuming = await openPage(inferUnet({ assume: ["H <= 64"] }));
      await getField(assuming, "H").fill("128");
      assert.match(await getVerdict(assuming), /cover only sizes where/);
      assert.equal((await getListing(assuming))[0][1], "–");
    });

    await t.step("rounds a negative quotient down, and leaves a size that depends on data open", async () => {
      const g = new Graph(), x = g.input("x", ["L", "mod(3 - L, 8)"]);
      g.add(onnx.NonZero, [x], {}, { name: "found" });
      const page = await openPage(infer(g));
      await getField(page, "L").fill("5");
      assert.deepEqual(await getListing(page), [["x", "[5, 6]"], ["found", "[2, ?]"]]);
    });

    await t.step("lists a large model a page at a time, and searches all of it", async () => {
      const page = await openPage(inferDecoder(200));
      assert.equal((await getListing(page)).length, 100);
      await page.click("#more");
      assert.equal((await getListing(page)).length, 200);
      await page.keyboard.press("/");
      await page.keyboard.type("Layers.199 concat");
      assert.deepEqual((await getListing(page)).map(([name]) => name), [
        "present.199.key",
        "present.199.value",
      ]);
    });

    await t.step("expands the tree below the depth, and links it to the diagram by keyboard", async () => {
      const page = await openPage(inferBackbone(), { depth: 1 }), top = ["image", "stem", "stage", "head"];
      assert.deepEqual(await getVisibleLayers(page), top);
      await page.getByRole("button", { name: "Layers in stage" }).press("Enter");
      assert.deepEqual(await getVisibleLayers(page), top.toSpliced(3, 0, "pool", "mix"));
      await page.locator("#tree").getByRole("button", { name: "mix" }).press("Space");
      assert.deepEqual(await page.locator("svg [aria-current] title").allTextContents(), ["stage"]);

      const deep = await openPage(inferBackbone(), { depth: 2 });
      await deep.click("#collapse");
      assert.deepEqual(await getVisibleLayers(deep), top);
      await deep.locator("svg [data-key]", { hasText: "stage.mix" }).press("Enter");
      assert.equal(await deep.textContent("tr[aria-current]:visible :focus"), "mix");
    });

    await t.step("shows a dimension's derivation with live values, and returns the focus", async () => {
      const page = await openPage(inferBackbone(), { example: { W: 50 }, rename: { image: "photo" } });
      await page.locator("#tree [data-name=head] .dim").first().focus();
      for (const key of ["ArrowRight", "ArrowRight", "ArrowRight", "Enter"]) await page.keyboard.press(key);
      assert.equal(await page.textContent("#subject"), "Axis 3 of head");
      assert.deepEqual(await getDerivation(page), [
        ["50", 'axis 3 of the input "photo"'],
        ["25", 'Conv "stem/Conv"'],
        ["12", 'MaxPool "stage.pool/MaxPool"'],
      ]);
      await getField(page, "W").fill("64");
      assert.deepEqual((await getDerivation(page)).map(([value]) => value), ["64", "32", "16"]);
      await page.keyboard.press("Escape");
      assert(await page.isHidden("#derivation") && await page.isVisible("[data-name=head] .dim:focus"));
      for (const section of ["#diagram", "#tensors"]) {
        await page.locator(`${section} .dim:has(.ceil)`).first().click();
        assert.equal((await getDerivation(page)).at(-1)[1], 'Conv "stem/Conv"', section);
      }
    });

    await t.step("says so where a large model's derivation is left out", async () => {
      let x = new Graph().input("x", ["N"]);
      for (let i = 0; i < 2600; i++) x = x.graph.add(onnx.Relu, [x], {}, { name: `/act/step${i}` });
      const page = await openPage(infer(x.graph), { omit: ["layers"], depth: 1 });
      await page.fill("#search", "step2599");
      await page.locator("#tensors .dim").first().click();
      assert.match(await page.textContent("#derivation p"), /too large/);
    });

    await t.step("starts an axis that is a multiple of a symbol at the default size", async () => {
      const g = new Graph();
      g.add(onnx.Relu, [g.input("x", ["N", "32*h"])]);
      assert.deepEqual((await getListing(await openPage(infer(g))))[0], ["x", "[1, 256]"]);
    });

    await t.step("lists the weights after the activations", async () => {
      const names = (await getListing(await openPage(inferBackbone()))).map(([name]) => name);
      assert.deepEqual(names.slice(0, 6), [
        "image",
        "stem",
        "stage.pool",
        "stage.mix",
        "head",
        "stem.weight",
      ]);
    });

    await t.step("draws a ceiling as tall as its fraction without a math font", async () => {
      const page = await openPage(inferBackbone());
      await page.addStyleTag({ content: "math { font-family: monospace }" });
      for (const section of ["#tree", "#diagram"]) {
        const ceiling = page.locator(`${section} .ceil`).first();
        const [outer, inner] = [await ceiling.boundingBox(), await ceiling.locator("mfrac").boundingBox()];
        assert(outer.height >= inner.height, section);
        assert.equal(await ceiling.evaluate((element) => getComputedStyle(element).borderLeftStyle), "solid");
      }
    });

    await t.step("fits a phone, and follows dark mode", async () => {
      const page = await openPage(inferDecoder(4), {}, {
        viewport: { width: 360, height: 700 },
        colorScheme: "dark",
      });
      assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 360);
      assert.match(
        await page.evaluate("getComputedStyle(document.body).backgroundColor"),
        /^rgb\(\d\d, \d\d, \d\d\)$/,
      );
    });

    await t.step("shows every name as text", async () => {
      for (const name of HOSTILE_NAMES) {
        const page = await openPage(inferWithName(name), { title: name });
        assert.equal(await page.textContent("h1"), escapeControlCharacters(name));
        assert.equal(await page.textContent("#summary td"), escapeControlCharacters(name));
        assert.equal(await page.textContent("svg .input title"), escapeControlCharacters(name));
        assert.equal((await getListing(page))[0][0], escapeControlCharacters(name));
        await page.locator("#tree .dim").first().click();
        assert.equal(await page.textContent("#subject code"), escapeControlCharacters(name));
        assert.equal(await page.evaluate("globalThis.hacked"), undefined);
        await page.close();
      }
    });
  } finally {
    await browser.close();
  }
});
