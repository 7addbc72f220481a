/** From arguments to output and an exit status. */

import { InputError, ShapeError, SymshapeError } from "../base/mod.ts";
import { runtime } from "../base/runtime.ts";
import { getStandardStream, writeOutput } from "../formats/shared/output.ts";
import { type Command, joinOutput, type Outcome, type Output } from "./command.ts";
import { type CommandName, formatHelp, parseRequest, VERSION } from "./options.ts";
import { withProgress } from "./progress.ts";
import { runShapesCommand } from "./shapes_command.ts";

/**
 * Each command's modules are loaded when it runs. Those of inference are imported statically, through the default
 * command: under a dynamic import, Deno compiles npm packages again at every start.
 */
const COMMAND_LOADERS: Record<CommandName, () => Command | Promise<Command>> = {
  shapes: () => runShapesCommand,
  valid: async () => (await import("./size_commands.ts")).runValidCommand,
  solve: async () => (await import("./size_commands.ts")).runSolveCommand,
  explain: async () => (await import("./size_commands.ts")).runExplainCommand,
  cost: async () => (await import("./cost_command.ts")).runCostCommand,
  annotate: async () => (await import("./annotate_command.ts")).runAnnotateCommand,
  "make-dynamic": async () => (await import("./make_dynamic_command.ts")).runMakeDynamicCommand,
  check: async () => (await import("./contract_commands.ts")).runCheckCommand,
  diff: async () => (await import("./contract_commands.ts")).runDiffCommand,
  op: async () => (await import("./op_command.ts")).runOpCommand,
  docs: async () => (await import("./docs_command.ts")).createDocsCommand(dispatch),
};

const dispatch: Command = async (request, setPhase) =>
  (await COMMAND_LOADERS[request.command]())(request, setPhase);

function* appendLineBreak(output: Output): Generator<string> {
  if (typeof output === "string") yield output.endsWith("\n") ? output : `${output}\n`;
  else {
    yield* output;
    yield "\n";
  }
}

function* encodeOutput(output: Output): Generator<Uint8Array> {
  const encoder = new TextEncoder();
  for (const chunk of typeof output === "string" ? [output] : output) if (chunk) yield encoder.encode(chunk);
}

async function executeCommandLine(args: readonly string[]): Promise<Outcome> {
  if (args.length === 0) return { messages: [formatHelp("shapes")], status: 2 };
  const request = parseRequest(args),
    { options, command, operands: [model] } = request,
    file = options.output.at(-1);
  if (options.help.length > 0) return { output: `${formatHelp(command)}\n` };
  if (options.version.length > 0) return { output: `symshape ${VERSION}\n` };
  const isStdout = file === undefined || getStandardStream(file) === "stdout";
  // These commands write a model to `file`, and check that path themselves.
  const writesModel = command === "annotate" || command === "make-dynamic";
  if (!writesModel && !isStdout) {
    const { checkOverwrite } = await import("../formats/overwrite.ts");
    checkOverwrite(file, "text", command === "op" ? undefined : model);
    if (command === "diff") checkOverwrite(file, "text", request.operands[1]);
  } else if (writesModel && file !== undefined && isStdout && runtime.isTerminal("stdout")) {
    throw new InputError("redirect standard output, or use -o FILE", {
      context: "Cannot write a binary model to a terminal",
    });
  }
  const outcome = await withProgress((setPhase) => dispatch(request, setPhase));
  if (outcome.output === undefined) return outcome;
  const output = appendLineBreak(outcome.output);
  if (isStdout || writesModel) return { ...outcome, output };
  await writeOutput(file, encodeOutput(output));
  return { ...outcome, output: undefined };
}

/** What a command line prints, and its exit status. */
type Result = Required<Pick<Outcome, "messages" | "status">> & { readonly output: string };

/** The result for a `SymshapeError`. Any other error is a bug, and is thrown again. */
function toFailure(error: unknown): Result {
  if (!(error instanceof SymshapeError)) throw error;
  return { output: "", messages: [`error: ${error.message}`], status: error instanceof ShapeError ? 1 : 2 };
}

/** Runs a command line. Invalid input results in a message and a status, never an exception. */
export async function runCommandLine(args: readonly string[]): Promise<Result> {
  try {
    const { output = "", messages = [], status = 0 } = await executeCommandLine(args);
    return { output: joinOutput(output), messages, status };
  } catch (error) {
    return toFailure(error);
  }
}

export async function main(): Promise<void> {
  const { messages = [], status = 0 } = await executeCommandLine(runtime.getArguments())
    .then(async (outcome) => {
      await writeOutput("-", encodeOutput(outcome.output ?? ""));
      return outcome;
    })
    .catch(toFailure);
  for (const message of messages) console.error("%s", message);
  runtime.setExitCode(status);
}
