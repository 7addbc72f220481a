/** The errors of readers. */

import { type ErrorCode, InputError, LimitError, ModelError, quote, SymshapeError } from "../../base/mod.ts";

/** Readers do not know the model's path, so `withReadContext` replaces this context with one that names it. */
export const READ_CONTEXT = "Cannot read the model";

export const createReadError = (detail: string, code?: ErrorCode): ModelError =>
  new ModelError(detail, { code, context: READ_CONTEXT });

export const createLimitError = (detail: string): LimitError =>
  new LimitError(detail, { context: READ_CONTEXT });

/** Malformed or truncated bytes. */
export class DamagedError extends ModelError {
  constructor(detail: string) {
    super(`it is damaged or cut off (${detail})`, { context: READ_CONTEXT });
  }
}

/** Calls `read`, and names the model `label` in a reader's error. */
export async function withReadContext<T>(label: string, read: () => T | Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof SymshapeError && error.context === READ_CONTEXT) {
      error.setContext(`Cannot read ${label}`);
    }
    throw error;
  }
}

/** The error for a `signature` option that is none of the model's `names`. */
export function createSignatureError(signature: string, names: readonly string[]): InputError {
  const detail = names.length > 0 ? `choose from ${names.map(quote).join(", ")}` : "the model has none";
  return new InputError(detail, {
    code: "unknown-name",
    context: `Cannot find the signature ${quote(signature)}`,
  });
}
