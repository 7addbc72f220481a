/** The `make-dynamic` command. */

import { lazyRegistry } from "../../ops/domains.ts";
import { makeDynamicWith } from "../analysis/make_dynamic.ts";
import { InputError } from "../base/mod.ts";
import { getStandardStream } from "../formats/shared/output.ts";
import { formatDynamicModel } from "../report/messages/dynamic_model.ts";
import { type Command, formatResult } from "./command.ts";
import { parsePairs } from "./parse_values.ts";

export const runMakeDynamicCommand: Command = async (request, setPhase) => {
  const { options, operands: [source] } = request, output = options.output.at(-1);
  if (output === undefined) {
    throw new InputError("name the copy with -o FILE", { context: "Cannot make the model dynamic" });
  }
  const inputs = parsePairs("input", options.input, "*");
  setPhase("Analyzing");
  const result = await makeDynamicWith(lazyRegistry, source!, { inputs, output });
  const report = formatResult(request, result, formatDynamicModel);
  const messages = result.warnings.map((warning) => `warning: ${warning}`);
  const status = result.status === "converted" ? 0 : 1;
  const isMessage = getStandardStream(output) === "stdout" || status === 1 && request.format === "text";
  return isMessage ? { messages: [report, ...messages], status } : { output: report, messages, status };
};
