/**
 * The definition of an ATen op. One op covers all overloads of its name. Its tensor arguments are inputs, and the
 * others are attributes with the names and defaults of `native_functions.yaml`.
 */

import {
  type Attribute,
  type Attributes,
  type AttributeValues,
  defineOp,
  Dim,
  type InferenceContext,
  isFloat,
  isInteger,
  mapValues,
  type NoAttributes,
  type Op,
  type OpDefinition,
  TensorInfo,
} from "../../../lib/rule/mod.ts";
import { type AtenSignature, isInputReference } from "../../../lib/schemas/aten.ts";
import { requireAtLeast } from "../../common/shape/constraints.ts";

/** An op definition, with the mapping from a call's arguments to its inputs. */
export interface AtenDefinition<A extends Attributes>
  extends Omit<OpDefinition<A>, "name">, Pick<AtenSignature, "positional" | "targetShape" | "isView"> {
  /**
   * The names of the ops that it defines, separated by whitespace. PyTorch's spelling selects the variant: `add_`
   * and `__iand__` store their result in input 0, and `view_copy` is a view's variant that copies.
   */
  readonly names: string;
  /** The tensor arguments, such as `"self|input, weight"`; `|` separates the names of one in several overloads. */
  readonly operands?: string;
  /** Whether the hooks handle an input of unknown rank. By default the outputs are then unknown. */
  readonly acceptsUnknownRank?: boolean;
}

/** An attribute value with `InputReference`s, which is validated once the inputs are known. */
class PendingValue {
  readonly #attribute: Attribute<unknown, unknown>;
  readonly #given: unknown;

  constructor(attribute: Attribute<unknown, unknown>, given: unknown) {
    this.#attribute = attribute;
    this.#given = given;
  }

  /** An unknown integer is `null` if the attribute accepts that, else a size. Undefined if neither is accepted. */
  resolve(c: InferenceContext, name: string): unknown {
    const given = this.#given;
    const read = (getValue: (input: number, index: number) => unknown): unknown => {
      const replace = (item: unknown): unknown => {
        if (!isInputReference(item)) return item;
        const { input } = item;
        return c.input(input).rank === 1
          ? c.dims(input)?.map((_, i) => getValue(input, i))
          : getValue(input, 0);
      };
      return this.#attribute.read(Array.isArray(given) ? given.map(replace) : replace(given), (size, min) => {
        if (min > -Infinity) requireAtLeast(c, size, min, `${name} must be at least ${min}`);
        return size;
      });
    };
    let areAllNumbers = true;
    const getNumber = (input: number, index: number): unknown => {
      const element = c.values(input)?.[index], value = element instanceof Dim ? c.valueOf(element) : element;
      areAllNumbers &&= typeof value === "number";
      return value ?? element ?? (isInteger(c.dtype(input)) ? c.sizeFrom(input, index) : null);
    };
    const value = read((input, index) => c.values(input)?.[index] ?? null) ?? read(getNumber);
    if (value === undefined && areAllNumbers) c.fail(`${name} must be ${this.#attribute.typeDescription}`);
    return value;
  }
}

const acceptReferences = (attribute: Attribute<unknown, unknown>): Attribute<unknown, unknown> => ({
  ...attribute,
  read: (given, declare) =>
    (Array.isArray(given) ? given.some(isInputReference) : isInputReference(given))
      ? new PendingValue(attribute, given)
      : attribute.read(given, declare),
});

/** `infer` for an op that stores its result in input 0, whose shape and type cannot change. */
const storeInInput =
  <Values>(infer: (c: InferenceContext, attrs: Values) => void) =>
  (c: InferenceContext, attrs: Values): void => {
    infer(c, attrs);
    const reason = "the result of an inplace op must have the shape of input 0";
    const shape = c.merge(c.input(0), c.output(0), reason, { operand: 0, isActualFirst: true });
    if (c.outputs[0]?.dtype === c.dtype(0)) {
      c.setInfo(0, c.outputs[0]?.reshaped(shape) ?? TensorInfo.UNKNOWN);
    } else c.setOutput(0, shape);
  };

/** Returns the function that creates the op for each of the `names` of `definition`. */
function createVariantFactory<A extends Attributes>(definition: AtenDefinition<A>): (name: string) => Op<A> {
  type Values = AttributeValues<A>;
  const { operands = "self|input", positional, targetShape, acceptsUnknownRank, cost, window } = definition;
  const attributeNames = Object.keys(definition.attrs ?? {});
  const wrapHook =
    <Result>(hook: (c: InferenceContext, attrs: Values) => Result) =>
    (c: InferenceContext, attrs: Values): Result | undefined => {
      if (!acceptsUnknownRank && c.inputs.some((input) => input && !input.shape.dims)) return undefined;
      for (const name of attributeNames) {
        const value = attrs[name];
        if (!(value instanceof PendingValue)) continue;
        attrs = { ...attrs, [name]: value.resolve(c, name) };
        if (attrs[name] === undefined) return undefined;
      }
      return hook(c, attrs);
    };
  const base = defineOp<A>({
    ...definition,
    name: definition.names,
    attrs: mapValues(definition.attrs ?? {}, acceptReferences) as A,
    infer: wrapHook(definition.infer),
    cost: cost && wrapHook(cost),
    window: window && wrapHook(window),
  });
  const operandNames = operands ? operands.split(", ").map((names) => names.split("|")) : [];
  return (name) => {
    // The inplace variant of a view, such as `squeeze_`, changes the shape of input 0 and not its elements.
    const isInplace = !definition.isView && /^__i|[^_]_$/.test(name);
    const signature: AtenSignature = {
      operands: operandNames,
      positional,
      targetShape,
      isView: definition.isView && !name.endsWith("_copy"),
      isInplace,
      withFloatTypes: (dtypes) =>
        createVariantFactory({
          ...definition,
          infer(c, attrs) {
            definition.infer(c, attrs);
            c.outputs.forEach(({ dtype, shape }, i) => {
              if (isFloat(dtype) && dtype !== dtypes[i]) c.setOutput(i, shape, dtypes[i] ?? null);
            });
          },
        })(name),
    };
    const op = isInplace
      ? defineOp({ ...base, infer: wrapHook(storeInInput(definition.infer)), example: undefined })
      : base;
    return { ...op, name, signature };
  };
}

const families = new WeakMap<Op, { readonly definition: unknown; readonly variants: readonly Op[] }>();

/** Defines an op for each of the `names` of `definition`, and returns the first. */
export function defineAtenOp<A extends Attributes = NoAttributes>(definition: AtenDefinition<A>): Op<A> {
  const variants = definition.names.split(/\s+/).map(createVariantFactory(definition));
  families.set(variants[0]!, { definition, variants });
  return variants[0]!;
}

/** All the ops of the definition that returned `op`; undefined if it is not ATen's. */
export const listVariants = (op: Op): readonly Op[] | undefined => families.get(op)?.variants;

/** The definition of `base` under other `names`, with some of its parts replaced. */
export const deriveOp = <A extends Attributes>(
  names: string,
  base: Op<A>,
  changes?: Partial<AtenDefinition<A>>,
): Op<A> => defineAtenOp({ ...families.get(base)!.definition as AtenDefinition<A>, names, ...changes });

/** An op of `ops/common` with ATen's calling convention. */
export const adaptOp = <A extends Attributes>(op: Op<A>, operands?: string): Op<A> =>
  defineAtenOp({ ...op as OpDefinition<A>, names: op.name, operands });
