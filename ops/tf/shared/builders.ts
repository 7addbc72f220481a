/** Builders of ops that have no shape arithmetic. */

import { type Attributes, defineOp, type DType, type NoAttributes, type Op } from "../../../lib/rule/mod.ts";
import { requireScalars, setRangeOutputs } from "./operands.ts";

/** Defines an op that has side effects and no outputs. */
export const defineEffectOp = (name: string): Op<NoAttributes> =>
  defineOp({ name, outputs: () => 0, infer() {} });

/** Defines an op with one scalar output. `ranks` are the required ranks of its first inputs. */
export function defineScalarOp(name: string, dtype: DType, ...ranks: number[]): Op<NoAttributes> {
  return defineOp({
    name,
    infer(c) {
      ranks.forEach((rank, i) => c.withRank(c.input(i), rank));
      c.setOutput(0, [], dtype);
    },
  });
}

/** Defines an op that keeps the shape of input 0, and whose other inputs are scalars. */
export const defineParameterizedOp = (name: string, dtype?: DType): Op<NoAttributes> =>
  defineOp({
    name,
    infer(c) {
      requireScalars(c, 1);
      c.setOutput(0, c.input(0), dtype);
    },
  });

/** `op`, with the float range of its quantized result as outputs 1 and 2. Inputs from `boundsStart` on must be scalars. */
export const defineQuantizedOp = <A extends Attributes = NoAttributes>(
  op: Omit<Op<NoInfer<A>>, "attrs"> & { readonly attrs?: A },
  boundsStart?: number,
): Op<A> =>
  defineOp<A>({
    ...op,
    outputs: () => 3,
    infer(c, attrs) {
      op.infer!(c, attrs);
      setRangeOutputs(c, boundsStart);
    },
  });
