/** Complete shape functions for ops without shape arithmetic: `defineOp({ name: "MyOp", infer: unchangedShape })`. */

import {
  type Attributes,
  type AttributeValues,
  defineOp,
  type Dim,
  type DType,
  type InferenceContext,
  mapValues,
  type Op,
  Shape,
  TensorInfo,
} from "../../../lib/rule/mod.ts";

/** The value of a `partialShape` attribute. */
export interface DeclaredShape {
  /** Undefined for an unknown rank; each is undefined for an unknown size. */
  readonly dims: readonly (Dim | undefined)[] | undefined;
}

/** A declared shape, with a new symbol for each unknown dimension. */
export const createDeclaredShape = (c: InferenceContext, { dims }: DeclaredShape): Shape =>
  dims ? c.makeShape(dims) : Shape.UNKNOWN;

/**
 * Output 0 has input 0's shape and type and, if that is a handle, what it points to.
 * @param c The inference context.
 */
export function unchangedShape(c: InferenceContext): void {
  const { dtype, shape, details: { contents } } = c.info(0);
  c.setInfo(0, new TensorInfo(dtype, shape, undefined, { contents }));
}

/**
 * Nothing is known of any output and, unlike for an unsupported op, there is no warning.
 * @param c The inference context.
 */
export function unknownShape(c: InferenceContext): void {
  c.outputs.fill(TensorInfo.UNKNOWN);
}

/**
 * Output 0 has the shape and the type that the attributes `shape` and `dtype` give.
 * @param c The inference context.
 * @param attrs The attributes that declare the output.
 */
export function explicitShape(
  c: InferenceContext,
  { shape, dtype }: { readonly shape: DeclaredShape; readonly dtype?: DType },
): void {
  explicitShapes(c, { shapes: [shape], dtypes: [dtype] });
}

/**
 * Each output has a shape of the attribute `shapes` and a type of `dtypes`.
 * @param c The inference context.
 * @param attrs The attributes that declare the outputs.
 */
export function explicitShapes(
  c: InferenceContext,
  { shapes, dtypes }: {
    readonly shapes: readonly DeclaredShape[];
    readonly dtypes?: readonly (DType | undefined)[];
  },
): void {
  if (shapes.length === 0) c.fail("its list of shapes is empty");
  shapes.forEach((shape, i) => c.setOutput(i, createDeclaredShape(c, shape), dtypes?.[i] ?? null));
}

/** `op` under another `name`, for an op with the same attributes and shapes. */
export const renameOp = <A extends Attributes>(name: string, op: Op<A>): Op<A> => ({ ...op, name });

/** `op` under another `name`, with each attribute under its entry of `newNames`. Only `outputs` and `infer` may read them. */
export function renameOpAndAttributes<A extends Attributes, const Names extends Record<keyof A, string>>(
  name: string,
  op: Op<A>,
  newNames: Names,
): Op<{ [K in keyof A as Names[K]]: A[K] }> {
  const restoreNames = (attrs: Record<string, unknown>): AttributeValues<A> =>
    mapValues(newNames, (newName) => attrs[newName]) as AttributeValues<A>;
  return defineOp({
    ...op as Op,
    name,
    attrs: Object.fromEntries(Object.entries(op.attrs).map(([key, kind]) => [newNames[key], kind])),
    outputs: op.outputs && ((attrs) => op.outputs!(restoreNames(attrs))),
    infer: (c, attrs) => op.infer!(c, restoreNames(attrs)),
  });
}

/** The `ops` of a domain by name, in alphabetical order. */
export function createOpRecord(ops: readonly Op[]): Record<string, Op> {
  const record: Record<string, Op> = Object.create(null);
  for (const op of ops.toSorted((a, b) => a.name < b.name ? -1 : 1)) record[op.name] = op;
  return record;
}
