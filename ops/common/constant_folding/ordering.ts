/** Sorting and ranking the elements of a small integer vector, such as a shape. */

import { compare, Dim, type InferenceContext, type Relation } from "../../../lib/rule/mod.ts";

/** Each additional symbolic element nests the formulas one level deeper. */
const MAX_SYMBOLIC_ELEMENTS = 4;

/** The elements of input 0, if it is an integer vector whose order is cheap to express. */
function getOrderedElements(c: InferenceContext): readonly Dim[] | undefined {
  const values = c.input(0).rank === 1 ? c.values(0) : undefined;
  if (!values?.length || !values.every((x) => x instanceof Dim)) return undefined;
  return values.length <= MAX_SYMBOLIC_ELEMENTS || values.every((x) => x.isConstant) ? values : undefined;
}

/** Gives output 0 the index of the extreme of input 0: the last element that has `relation` to all before it. */
export function foldExtremeIndex(c: InferenceContext, relation: Relation): void {
  const elements = getOrderedElements(c), select = relation[0] === ">" ? "max" : "min";
  if (!elements) return;
  let extreme = elements[0]!, index = Dim.of(0);
  for (let i = 1; i < elements.length; i++) {
    index = c.choose(compare(elements[i]!, relation, extreme), i, index);
    extreme = c[select](extreme, elements[i]!);
  }
  c.setValues(0, () => [index]);
}

/** Gives output 0 the first elements of input 0 in sorted order, and output 1 their indices if all are constants. */
export function foldSorted(c: InferenceContext, isDescending: boolean): void {
  const elements = getOrderedElements(c);
  if (!elements) return;
  if (elements.every((x) => x.isConstant)) {
    const sign = isDescending ? -1 : 1;
    const order = [...elements.keys()].sort((i, j) =>
      sign * Number(elements[i]!.constantTerm - elements[j]!.constantTerm)
    );
    c.setValues(0, ([k]) => order.slice(0, k).map((i) => elements[i]));
    return c.setValues(1, ([k]) => order.slice(0, k).map((i) => Dim.of(i)));
  }
  c.setValues(0, ([k]) => {
    const sorted = elements.slice();
    for (let i = 0; i < k!; i++) {
      for (let j = i + 1; j < sorted.length; j++) {
        const low = c.min(sorted[i]!, sorted[j]!), high = c.max(sorted[i]!, sorted[j]!);
        [sorted[i], sorted[j]] = isDescending ? [high, low] : [low, high];
      }
    }
    return sorted.slice(0, k);
  });
}
