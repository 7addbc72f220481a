/** The calling convention of ATen ops, which the PyTorch reader and the ops share. */

/** How the arguments of a call map to a node's inputs. The remaining arguments are attributes. */
export interface AtenSignature<Op = unknown> {
  /** For each input, the argument's names in the op's overloads. A list of tensors takes consecutive inputs. */
  readonly operands: readonly (readonly string[])[];
  /** The names of arguments that a file passes by position. The last one takes all remaining arguments. */
  readonly positional?: readonly string[];
  /** The attribute that is a target shape. A literal one becomes a constant input, as analyses of fixed sizes expect. */
  readonly targetShape?: string;
  /** Whether its outputs may share memory with input 0. */
  readonly isView?: boolean;
  /** Whether it overwrites the elements of input 0. */
  readonly isInplace?: boolean;
  /** The op in an autocast region, where its float outputs have the stored `dtypes`. */
  withFloatTypes(dtypes: readonly (string | undefined)[]): Op;
}

/** An attribute value, or an entry of one, that the node reads from its scalar or vector input of index `input`. */
export interface InputReference {
  readonly input: number;
}

export const isInputReference = (value: unknown): value is InputReference =>
  typeof value === "object" && value !== null && typeof (value as InputReference).input === "number";
