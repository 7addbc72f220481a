/** What the propagation of dynamic axes reports. */

import type { NodeReference } from "../shared/node_reference.ts";

/** A constant that hard-codes a dimension which depends on an overridden axis. */
export interface HardcodedConstant {
  /** The node that reads it. */
  readonly node: NodeReference;
  /** The name of that input, or of the attribute. */
  readonly tensor: string;
  /** Whether the size is in its elements, as in a Reshape's target, or in its shape, as in a table of positions. */
  readonly kind: "elements" | "shape";
  /** Those elements or that shape, at the file's own sizes. */
  readonly values: readonly string[];
  /** The overriding symbols that it fixes. */
  readonly symbols: readonly string[];
  /** The node runs at other sizes, and means something else. */
  readonly isSilent: boolean;
}

/** A hard-coded constant that `makeDynamic` rewrites. */
export interface ConstantEdit extends HardcodedConstant {
  /** The new elements or shape: numbers, and formulas that are computed at run time. */
  readonly replacement: readonly string[];
  /** A Transpose is inserted, because the export had folded one that moves a batch of 1. */
  readonly insertsTranspose: boolean;
}

/** A constant or a node that keeps axes from becoming dynamic. */
export interface Obstacle extends HardcodedConstant {
  /** Why the file does not determine the model at other sizes. */
  readonly cause:
    | "varying-constant"
    | "weight"
    | "static-operand"
    | "ambiguous-reshape"
    | "ambiguous-size"
    | "suspected-size"
    | "unit-size"
    | "constant-output"
    | "batch-mixing"
    | "unsupported-op"
    | "constraint";
}
