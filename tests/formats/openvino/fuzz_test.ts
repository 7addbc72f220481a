import assert from "node:assert/strict";
import { SymshapeError } from "../../../mod.ts";
import { fc, forAll } from "../../fast_check.ts";
import { inferModel, testInDirectory } from "../support.ts";
import { encodeModel, LOOP_LAYERS } from "./build.ts";

const RUN_COUNT = 300;
const VALUES = [
  "",
  "0",
  "1",
  "2",
  "5",
  "-1",
  "-7",
  "1e99",
  "?",
  "...",
  "1,2",
  "x",
  "Loop",
  "If",
  "Const",
  "Parameter",
  "Result",
  "TopK",
];

testInDirectory(
  "An IR with attributes changed is read, or refused with one of our errors",
  async (writeFile) => {
    // The odd pieces are the values of attributes.
    const { xml, bin } = encodeModel(LOOP_LAYERS), pieces = xml.split('"'), mutants = [];
    const edits = fc.array(fc.tuple(fc.nat((pieces.length - 3) / 2), fc.constantFrom(...VALUES)), {
      minLength: 1,
      maxLength: 3,
    });
    await forAll(edits, RUN_COUNT, (changes) =>
      mutants.push(
        changes.reduce((list, [index, value]) => list.with(2 * index + 1, value), pieces).join('"'),
      ));
    writeFile("model.bin", bin);
    let readCount = 0;
    for (const text of mutants) {
      try {
        JSON.stringify(await inferModel(writeFile("model.xml", text)));
        readCount++;
      } catch (error) {
        if (!(error instanceof SymshapeError)) {
          throw error;
        }
      }
    }
    assert(readCount > 0 && readCount < mutants.length);
  },
);
