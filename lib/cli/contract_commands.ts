/** The `check` and `diff` commands. */

import { checkContract } from "../analysis/contracts/check.ts";
import { diffModels } from "../analysis/contracts/diff.ts";
import { InputError } from "../base/mod.ts";
import { formatContractResult, formatModelDiff } from "../report/messages/contracts.ts";
import { resolveTargets } from "../report/queries.ts";
import { type Command, formatResult } from "./command.ts";
import { defineModelCommand, loadModel, type Model } from "./load_model.ts";
import type { Request } from "./options.ts";
import { parsePairs, splitPairs } from "./parse_values.ts";

const parseRangeOption = ({ options }: Request): Record<string, string> =>
  parsePairs(
    "range",
    splitPairs(options.range.map((text) => text.replace(/\s*(\.{2,3}|:)\s*(?=\d)/g, "$1"))),
  );

export const runCheckCommand: Command = defineModelCommand((request, { bound }) => {
  const result = checkContract(bound, {
    ranges: parseRangeOption(request),
    expect: resolveTargets(bound, parsePairs("expect", request.options.expect)),
    static: request.options.static.length > 0,
  });
  return {
    output: formatResult(request, result, formatContractResult),
    status: result.status === "proved" ? 0 : 1,
  };
});

/** Both models of `diff`. `--signature` is an error only if neither format has signatures. */
async function loadModelPair(request: Request, setPhase: Parameters<Command>[1]): Promise<[Model, Model]> {
  let isSignatureIgnored = false;
  const load = (source: string): Promise<Model> =>
    loadModel(request, source, setPhase).catch((error) => {
      if (
        isSignatureIgnored || !(error instanceof InputError) || error.fields.hasSignatures !== false
      ) throw error;
      isSignatureIgnored = true;
      return loadModel({ ...request, options: { ...request.options, signature: [] } }, source, setPhase);
    });
  return [await load(request.operands[0]!), await load(request.operands[1]!)];
}

export const runDiffCommand: Command = async (request, setPhase) => {
  const ranges = parseRangeOption(request), { options } = request;
  const [a, b] = await loadModelPair(request, setPhase);
  setPhase("Analyzing");
  const diff = diffModels(a.bound, b.bound, {
    ranges,
    ignoreNames: options["ignore-names"].length > 0 || undefined,
  });
  return {
    output: formatResult(request, diff, formatModelDiff),
    status: diff.status === "equivalent" ? 0 : 1,
  };
};
