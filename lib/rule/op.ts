import type { Dim } from "../dim/mod.ts";
import type { DimLike } from "../formula/mod.ts";
import type { DType, Shape, TensorInfo, ValuesLike } from "../shape/mod.ts";
import type { Attributes, AttributeValues, GivenAttributes } from "./attributes.ts";
import type { InferenceContext } from "./context.ts";

/** A shape whose `null` dimensions are unknown; `null` itself is an unknown rank. */
export type PartialShape = Shape | readonly (DimLike | null)[] | null;

/** An input of a shape function: its shape, or more of what is known. Undefined leaves an optional input out. */
export type RuleInput =
  | PartialShape
  | TensorInfo
  | { readonly shape?: PartialShape; readonly dtype?: DType; readonly values?: ValuesLike }
  | undefined;

/** How a sliding window moves along one axis of input 0. */
export interface WindowAxis {
  /** The axis of input 0. */
  readonly axis: number;
  /** The input positions from the window's first to its last, dilation included. */
  readonly extent: Dim;
  /** The input positions from one window to the next. */
  readonly stride: Dim;
  /** The outputs for each window, as in a transposed convolution or a resize; 1 by default. */
  readonly upsampling?: Dim;
  /** The positions that it reads, and the distance between them, for a layer table. A resize has neither. */
  readonly kernel?: Dim;
  /** See `kernel`. */
  readonly dilation?: Dim;
  /** The input that it slides over, where that is not input 0. */
  readonly input?: number;
}

/** An operator: its attributes, its shape function, and what else is particular to it. */
export interface Op<A extends Attributes = Attributes> {
  /** Its name in model files. */
  readonly name: string;
  /** The first version of its domain that it applies to, if a registry holds several ops of its name. */
  readonly sinceVersion?: number;
  /** Its attributes. Others that a file holds are ignored. */
  readonly attrs: A;
  /**
   * The indices of the inputs that a node of an ONNX file must have, in every opset or in the given one. It is
   * needed only if the shape function may not read them all. A graph that is built in code may omit those.
   */
  readonly requiredInputs?: readonly number[] | ((opset: number) => readonly number[]);
  /** The number of outputs that `Graph.add` creates; 1 by default. */
  outputs?(attrs: AttributeValues<A>): number;
  /** Sets the outputs from the inputs, or throws a `ShapeError`. Undefined for an unsupported op. */
  infer?(c: InferenceContext, attrs: AttributeValues<A>): void;
  /** Its multiply-accumulates, from `c.input` and `c.output`; undefined if they cannot be computed. */
  cost?(c: InferenceContext, attrs: AttributeValues<A>): Dim | undefined;
  /** The elements of its weights, where they are not inputs, as in a Keras layer. Its constant inputs then count for none. */
  parameters?(c: InferenceContext, attrs: AttributeValues<A>): Dim | undefined;
  /** The bytes of the weights that `parameters` counts. */
  weightBytes?(c: InferenceContext, attrs: AttributeValues<A>): Dim | undefined;
  /** The parameters in some inputs, by index: 0 for a scale, a zero point or a rotary table, and null if the packing is unknown. */
  inputParameters?(c: InferenceContext, attrs: AttributeValues<A>): Readonly<Record<number, Dim | 0 | null>>;
  /** Its part in a dequantization that is written as `(convert(q) - offset) * scale`. */
  readonly dequantizationStep?: "convert" | "offset" | "scale";
  /** Its sliding window, for receptive fields. It returns undefined if the positions that an output reads are not fixed. */
  window?(c: InferenceContext, attrs: AttributeValues<A>): readonly WindowAxis[] | undefined;
  /** The query heads of a fused attention, for a layer table; undefined if they cannot be computed. */
  heads?(c: InferenceContext, attrs: AttributeValues<A>): Dim | undefined;
  /** It adds its inputs, for finding residual blocks. Needed only if its shape function folds no integers. */
  readonly isAddition?: boolean;
  /** It is a sine or a cosine. `cost` does not count the frequencies in its angle as parameters. */
  readonly isPeriodic?: boolean;
  /** It runs when any one input exists, as TensorFlow's Merge does, and sets its outputs' guards itself. */
  readonly joinsBranches?: boolean;
  /** Whether it runs one of its subgraphs or repeats them, for `cost`. Undefined for a plain call. */
  readonly controlFlow?: "branch" | "loop";
  /** Named symbolic inputs, and attributes, on which the shape function returns the op's general formula. */
  readonly example?: {
    readonly inputs: Readonly<Record<string, RuleInput>>;
    readonly attrs?: Partial<GivenAttributes<A>>;
    readonly outputs?: number;
  };
}

/** An op as it is written: it must have a shape function, and need not have attributes. */
export type OpDefinition<A extends Attributes> =
  & Omit<Op<A>, "attrs" | "infer">
  & Required<Pick<Op<A>, "infer">>
  & { readonly attrs?: A };

/** The attributes of an op that has none. */
export type NoAttributes = Record<never, never>;

/** Every op has every field, so that the driver's loop sees one object layout. */
const DEFAULT_OP: Record<keyof Op, unknown> = {
  name: undefined,
  sinceVersion: undefined,
  attrs: Object.freeze({}),
  requiredInputs: undefined,
  outputs: undefined,
  infer: undefined,
  cost: undefined,
  parameters: undefined,
  weightBytes: undefined,
  inputParameters: undefined,
  dequantizationStep: undefined,
  window: undefined,
  heads: undefined,
  isAddition: undefined,
  isPeriodic: undefined,
  joinsBranches: undefined,
  controlFlow: undefined,
  example: undefined,
};

/** The shape functions of the built-in ops. A user's may be impure, so it runs for every node. */
const pureShapeFunctions = new WeakSet<object>();

/** Whether the shape function of `op` depends only on its arguments, so that the driver may memoize it. */
export const isPureOp = ({ infer }: Op): boolean => infer !== undefined && pureShapeFunctions.has(infer);

/** Defines a built-in op, whose shape function must be pure. */
export function defineOp<A extends Attributes = NoAttributes>(definition: OpDefinition<A>): Op<A> {
  pureShapeFunctions.add(definition.infer);
  return defineCustomOp(definition);
}

/**
 * The op that a definition describes. Its shape function's second argument is typed from `attrs`.
 * @param definition The name, the attributes and the shape function.
 */
export function defineCustomOp<A extends Attributes = NoAttributes>(definition: OpDefinition<A>): Op<A> {
  const op: Record<string, unknown> = { ...DEFAULT_OP };
  for (const field in op) op[field] = definition[field as keyof Op] ?? op[field];
  return op as unknown as Op<A>;
}
