import { closestMatch } from "npm:leven@4.1.0";
import { InputError } from "./errors.ts";
import { quote } from "./text.ts";

const MAX_LISTED = 8;
const MAX_COMPARED_LENGTH = 256;

/** Whether `b` is `a` with two adjacent letters swapped, which Levenshtein distance counts as two edits. */
function isTransposition(a: string, b: string): boolean {
  if (a.length !== b.length) return false;
  const at = a.split("").findIndex((letter, i) => letter !== b[i]);
  return at >= 0 && a.slice(0, at) + a[at + 1] + a[at] + a.slice(at + 2) === b;
}

/** The end of a message about an unknown name: the nearest known one, or all of them if they are few. */
export function suggestName(name: string, known: Iterable<string>): string {
  const names = [...known], lower = name.toLowerCase();
  const maxDistance = Math.floor((name.length + 1) / 3);
  const nearest = names.find((other) => other.toLowerCase() === lower) ??
    names.find((other) => isTransposition(name, other)) ??
    (name.length <= MAX_COMPARED_LENGTH ? closestMatch(name, names, { maxDistance }) : undefined);
  if (nearest !== undefined) return `; did you mean ${quote(nearest)}?`;
  if (names.length === 0) return "; there are none";
  return `; there ${names.length > 1 ? "are" : "is"} ${names.slice(0, MAX_LISTED).map(quote).join(", ")}${
    names.length > MAX_LISTED ? ` and ${names.length - MAX_LISTED} more` : ""
  }`;
}

/** The error for a `name` that is not among the `known` ones. A suggestion follows `detail`. */
export const createNameError = (
  context: string,
  detail: string,
  name: string,
  known: Iterable<string>,
): InputError => new InputError(detail + suggestName(name, known), { code: "unknown-name", context });
