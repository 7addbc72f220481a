/** The errors that symshape throws. Anything else that escapes it is a bug. */

/** What went wrong. Programs test this, since a message may be reworded. */
export type ErrorCode =
  // ShapeError
  | "invalid-shape"
  | "rank-mismatch"
  | "dimension-mismatch"
  | "unsatisfiable-constraint"
  | "invalid-attribute"
  | "missing-input"
  | "invalid-graph"
  | "division-by-zero"
  | "invalid-binding"
  // InputError
  | "invalid-argument"
  | "invalid-formula"
  | "unknown-name"
  | "unwritable-file"
  // ModelError
  | "invalid-model"
  | "unsupported-format"
  | "unreadable-file"
  | "download-failed"
  // LimitError
  | "limit-exceeded";

/** The structured part of an error. */
export interface ErrorDetails extends ErrorOptions {
  /** By default, the most general code of the error's class. */
  readonly code?: ErrorCode;
  /** The operation that failed, such as `Cannot read "model.onnx"`. The message starts with it. */
  readonly context?: string;
  /** The values that the message names, such as `{ operand: "X", axis: 1, expected: 4, actual: 3 }`. */
  readonly fields?: Readonly<Record<string, unknown>>;
}

/** The base of all of symshape's errors. Its message is `context: detail`, or `detail` alone. */
export class SymshapeError extends Error {
  /** The code of an instance that is given none. */
  protected static readonly DEFAULT_CODE: ErrorCode = "invalid-argument";
  /** The class's name. */
  override name = "SymshapeError";
  /** What went wrong. */
  readonly code: ErrorCode;
  /** The operation that failed. */
  context: string | undefined;
  /** The cause, without the context. */
  readonly detail: string;
  /** The values that the message names. */
  readonly fields: Readonly<Record<string, unknown>>;

  /**
   * Creates an error.
   * @param detail The cause, as a clause.
   * @param details The code, the context, the fields and the underlying error.
   */
  constructor(detail: string, details: ErrorDetails = {}) {
    super(details.context ? `${details.context}: ${detail}` : detail, details);
    this.code = details.code ?? new.target.DEFAULT_CODE;
    this.context = details.context;
    this.detail = detail;
    this.fields = details.fields ?? {};
  }

  /**
   * Replaces the context, for a caller that knows more of the operation than the code that threw.
   * @param context The operation that failed.
   */
  setContext(context: string): this {
    this.context = context;
    this.message = `${context}: ${this.detail}`;
    return this;
  }
}

/** Dimensions or attributes that an op cannot accept, or a binding that violates a constraint. */
export class ShapeError extends SymshapeError {
  /** The code of an instance that is given none. */
  protected static override readonly DEFAULT_CODE: ErrorCode = "invalid-shape";
  /** The class's name. */
  override name = "ShapeError";
}

/** A formula, shape, binding or option that is malformed or names something that does not exist. */
export class InputError extends SymshapeError {
  /** The class's name. */
  override name = "InputError";
}

/** A file that cannot be read as a model. */
export class ModelError extends SymshapeError {
  /** The code of an instance that is given none. */
  protected static override readonly DEFAULT_CODE: ErrorCode = "invalid-model";
  /** The class's name. */
  override name = "ModelError";
}

/** Input past one of the stated limits. */
export class LimitError extends SymshapeError {
  /** The code of an instance that is given none. */
  protected static override readonly DEFAULT_CODE: ErrorCode = "limit-exceeded";
  /** The class's name. */
  override name = "LimitError";
}

const createCatcher =
  (errorClass: new (detail: string) => SymshapeError) => <T>(compute: () => T): T | undefined => {
    try {
      return compute();
    } catch (error) {
      if (!(error instanceof errorClass)) throw error;
    }
  };

/** The result of `compute`, or undefined if it throws a `ShapeError`, as division by 0 does. */
export const unlessUndefined: <T>(compute: () => T) => T | undefined = createCatcher(ShapeError);

/** The result of `compute`, or undefined if it throws a `LimitError`. */
export const unlessTooLarge: <T>(compute: () => T) => T | undefined = createCatcher(LimitError);

/** The result of `compute`, or undefined if it throws any `SymshapeError`. */
export const unlessFailed: <T>(compute: () => T) => T | undefined = createCatcher(SymshapeError);
