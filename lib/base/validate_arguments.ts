/** Run-time argument checks, for callers without a type checker. */

import { InputError } from "./errors.ts";
import { quote } from "./text.ts";
import { createNameError } from "./suggest_name.ts";

function describeValue(value: unknown): string {
  if (value instanceof Promise) return "a Promise; await it first";
  if (typeof value === "string") return `string ${quote(value)}`;
  if (value === undefined || value === null) return `${value}`;
  if (typeof value === "function") return "a function";
  if (typeof value !== "object") return `${typeof value} ${String(value)}`;
  return Array.isArray(value) ? "an array" : value instanceof Map ? "a Map" : "an object of another type";
}

/** The error for an argument of the wrong type, passed as `parameter` of the public function `caller`. */
export const createArgumentError = (
  caller: string,
  parameter: string,
  expected: string,
  actual: unknown,
): InputError =>
  new InputError(`parameter "${parameter}" must be ${expected}, got ${describeValue(actual)}`, {
    context: caller,
    fields: { parameter, expected, actual },
  });

/** Throws unless `value` holds its entries as properties, as `example` does. */
export function checkRecord(caller: string, parameter: string, value: unknown, example: string): void {
  const isRecord = typeof value === "object" && value !== null && !(Symbol.iterator in value) &&
    !(value instanceof Promise);
  if (!isRecord) throw createArgumentError(caller, parameter, `an object such as ${example}`, value);
}

/** Throws unless `value` has the `field` that each result of the function `producer` has. */
export function checkResult<T>(
  caller: string,
  parameter: string,
  value: T,
  field: keyof T,
  producer: string,
): void {
  if (value?.[field] === undefined) {
    throw createArgumentError(caller, parameter, `the result of ${producer}`, value);
  }
}

/** Throws for an option that would otherwise be ignored. */
export function checkOptions<T extends object>(
  caller: string,
  options: T,
  names: readonly (keyof T & string)[],
): void {
  checkRecord(caller, "options", options, `{ ${names[0]}: ... }`);
  const unknownOption = Object.keys(options).find((key) => !(names as readonly string[]).includes(key));
  if (unknownOption === undefined) return;
  throw createNameError(
    caller,
    `parameter "options" has no option ${quote(unknownOption)}`,
    unknownOption,
    names,
  );
}
