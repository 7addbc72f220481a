/** The results of an inference other than shapes. */

import type { ErrorCode } from "../../base/mod.ts";
import type { Condition, Dim } from "../../dim/mod.ts";
import type { Node, Snapshot, Tensor } from "../../graph/mod.ts";
import type { TensorInfo } from "../../shape/mod.ts";

/** A condition that the dimensions must satisfy for a node to run. */
export interface Constraint {
  /** What must hold. */
  readonly condition: Condition;
  /** The node that requires it. */
  readonly node: Node;
  /** Why, as a clause: "the window must fit". */
  readonly reason: string;
  /** It follows from those of earlier nodes. */
  readonly implied?: boolean;
}

/** A condition that the formulas depend on, but the model does not. Where it fails, `bind` runs the inference again. */
export interface Assumption {
  /** What is taken to hold. */
  readonly condition: Condition;
  /** The node whose formula needs it; undefined for an assumption about the inputs. */
  readonly node: Node | undefined;
  /** Why. */
  readonly reason: string;
}

/**
 * Why a node is unchecked: its op has no shape function; the shape function gave up; an input's rank is unknown; it
 * is in a branch that data selects; it is in a loop, and its constraint was not checked at every iteration; or it
 * reads an index that is computed from data or in floats, and may be out of range.
 */
export type UncheckedCause =
  | "unsupported-op"
  | "shape-function"
  | "unknown-rank"
  | "branch"
  | "loop"
  | "index";

/**
 * A node that may run, and may fail for dimensions that satisfy every recorded constraint.
 * @internal
 */
export interface Unchecked {
  readonly node: Node;
  readonly cause: UncheckedCause;
  /** The constraint that was not recorded, if it is known. */
  readonly condition?: Condition;
  /** For `unknown-rank`: the input. */
  readonly input?: Tensor;
}

/**
 * The range that the elements of a graph input must lie in, as token ids must.
 * @internal
 */
export interface InputLimit {
  /** The input's name. */
  readonly input: string;
  /** The least value allowed. */
  readonly min: Dim;
  /** The greatest value allowed. */
  readonly max: Dim;
  /** The node that requires it. */
  readonly node: Node;
}

/** The kind of a diagnostic: an error's code, or one that only diagnostics have. */
export type DiagnosticCode =
  | ErrorCode
  | "unsupported-op"
  | "declared-shape-mismatch"
  | "failing-branch"
  | "known-shape-mismatch"
  | "shape-changed"
  | "model-warning"
  | "op-warning";

/** An error or a warning. */
export interface Diagnostic {
  /** An error means that the graph cannot run for any input shapes. */
  readonly severity: "error" | "warning";
  /** The node; undefined if it is about the whole graph. */
  readonly node: Node | undefined;
  /** Its kind. Programs test this, since a message may be reworded. */
  readonly code: DiagnosticCode;
  /** The whole text: the node and its input shapes, `detail`, and any notes. */
  readonly message: string;
  /** The cause alone. */
  readonly detail: string;
  /** The values that `detail` names, such as `{ operand: 1, axis: 1, expected: 4, actual: 3 }`. */
  readonly fields: Readonly<Record<string, unknown>>;
  /** For a constraint that cannot hold: its condition. */
  readonly condition?: Condition;
  /** For a constraint that cannot hold: the conflicting dimensions. */
  readonly sizes?: readonly Dim[];
}

/** The content of a diagnostic. A `SymshapeError` is one. `context` precedes `detail` in the message. */
export type DiagnosticContent =
  & Pick<Diagnostic, "code" | "detail">
  & Partial<Pick<Diagnostic, "fields" | "condition" | "sizes">>
  & { readonly context?: string };

/** What a symbol stands for. */
export interface SymbolInfo {
  /** Its name. */
  readonly name: string;
  /** An axis of an input; a symbolic attribute; a dimension that has no formula; a name for a long formula. */
  readonly kind: "axis" | "attribute" | "unknown" | "defined";
  /** The node that introduced it, unless it is an axis. */
  readonly node?: Node;
  /** For an unknown: what it is, or why it has no formula. */
  readonly reason?: string;
  /** For an unknown or an attribute: its lower bound. */
  readonly min?: Dim;
  /** For an unknown: its upper bound. */
  readonly max?: Dim;
  /** For a defined symbol: the formula that it names. */
  readonly formula?: Dim;
}

/** When and how often a node runs one of its subgraphs. */
export interface Execution {
  /** The node that runs the subgraph. */
  readonly node: Node;
  /** The condition on dimensions under which it runs, or `"data"` if tensor values decide. */
  readonly when: Condition | "data";
  /** How many times it runs: 1, or a loop's trip count. */
  readonly count: Dim;
  /** The symbol that numbers those runs from 0. */
  readonly iteration?: Dim;
  /** Whether it is only some of the iterations, all of which another frame summarizes. */
  readonly isPartial: boolean;
}

/**
 * A graph's tensors as one run of it found them.
 * @internal
 */
export interface Frame {
  readonly graph: Snapshot;
  /** By tensor id. */
  readonly infos: (TensorInfo | undefined)[];
  /** The frame of the node that ran it, if it is a subgraph. */
  readonly parent?: Frame;
  /** That node, if it runs the subgraph exactly once for all shapes, as a call does. */
  readonly caller?: Node;
  /** When and how often it runs, if it is a subgraph. */
  readonly execution?: Execution;
  /** That node's name and the attribute's, after those of the frames around it. */
  readonly path: string;
}

/** An entry of the driver's log. `nodeIndex` is the index of the top-level node, or -1 before the first. */
export type InferenceEvent =
  & { readonly nodeIndex: number }
  & (
    | { readonly kind: "constraint"; readonly value: Constraint }
    | { readonly kind: "assumption"; readonly value: Assumption }
    | { readonly kind: "unchecked"; readonly value: Unchecked }
    | { readonly kind: "limit"; readonly value: InputLimit }
    | { readonly kind: "diagnostic"; readonly value: Diagnostic }
    | { readonly kind: "shapeChange"; readonly value: Diagnostic }
    | { readonly kind: "symbol"; readonly value: SymbolInfo }
    | { readonly kind: "frame"; readonly value: Frame }
    | { readonly kind: "unreportedFrame"; readonly value: Frame }
    | { readonly kind: "attribute"; readonly value: Dim }
    | { readonly kind: "fact"; readonly value: Condition }
  );

/** The value of the events of one kind. */
export type EventPayload<Kind extends InferenceEvent["kind"]> = Extract<
  InferenceEvent,
  { kind: Kind }
>["value"];
