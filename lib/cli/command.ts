/** Types and helpers that the commands share. */

import type { Inference } from "../infer/mod.ts";
import { formatDiagnostic } from "../report/messages/fragments.ts";
import type { Request } from "./options.ts";
import type { Phase } from "./progress.ts";

/** A text, or the chunks of a long one without its final line break. They can be iterated once. */
export type Output = string | Iterable<string>;

export const joinOutput = (output: Output): string =>
  typeof output === "string" ? output : [...output].join("");

export interface Outcome {
  /** For standard output, or for the file that `-o` names. */
  readonly output?: Output;
  /** For standard error. */
  readonly messages?: readonly string[];
  /** 0 by default. */
  readonly status?: 0 | 1 | 2;
  /** The status is 1 only because the output is a bound or an estimate, so a document may still embed it. */
  readonly isInexact?: boolean;
}

/** Executes `request`, reporting progress through `setPhase`. */
export type Command = (request: Request, setPhase: (phase: Phase) => void) => Promise<Outcome>;

/** Serializes `result` as JSON if the request's format is `json`, else with `toText`. */
export const formatResult = <T>({ format }: Request, result: T, toText: (result: T) => string): string =>
  format === "json" ? JSON.stringify(result) : toText(result);

/** With `hasSolution`, errors are omitted: they are due only to the assumption that axes are at least 1. */
export const formatDiagnostics = ({ diagnostics }: Inference, hasSolution = false): string[] =>
  diagnostics.filter(({ severity }) => !hasSolution || severity !== "error").map(formatDiagnostic);

/** Whether `request` asks for the unfiltered JSON report, which needs no analysis and no renderer. */
export const isFullJsonReport = ({ command, format, options }: Request): boolean =>
  command === "shapes" && format === "json" && options.filter.length + options.near.length === 0;
