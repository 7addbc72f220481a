/** The `annotate` command. */

import { annotateFile } from "../analysis/annotate.ts";
import { InputError } from "../base/mod.ts";
import { type Command, formatDiagnostics } from "./command.ts";
import { defineModelCommand } from "./load_model.ts";

export const runAnnotateCommand: Command = defineModelCommand(
  async ({ operands: [source], options }, { bound }) => {
    const target = options.output.at(-1);
    if (target === undefined) {
      throw new InputError("name the copy with -o FILE", { context: "Cannot annotate" });
    }
    if (bound.errors.length > 0) return { messages: formatDiagnostics(bound) };
    const warnings = await annotateFile(source!, bound, target);
    return { messages: [...formatDiagnostics(bound), ...warnings.map((warning) => `warning: ${warning}`)] };
  },
);
