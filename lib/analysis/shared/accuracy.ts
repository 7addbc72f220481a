/** How a figure relates to the true value. */

/**
 * `"worst-case"`: exact if data selects the costliest branches, and an upper bound otherwise. `"lower-bound"`: a
 * part is not counted, so the worst case is at least the figure. `"unknown"`: the figure is only an estimate.
 */
export type Accuracy = "exact" | "worst-case" | "upper-bound" | "lower-bound" | "unknown";

export const ACCURACIES: readonly Accuracy[] = [
  "exact",
  "worst-case",
  "upper-bound",
  "lower-bound",
  "unknown",
];

/** The accuracy of a sum or a maximum of two figures. */
export function combineAccuracy(a: Accuracy, b: Accuracy): Accuracy {
  if (a === b || b === "exact") return a;
  if (a === "exact" || a === "worst-case") return b;
  return b === "worst-case" ? a : "unknown";
}
