/** The analyses' results in words, and the entry points whose results contain text. */

export { infer } from "./advisor.ts";

export { formatExplanation } from "./explanation.ts";
export { formatNearestSizes, nearestSizes } from "./nearest.ts";
export { formatSolution } from "./solution.ts";
export { formatValidSizes, validSizes } from "./valid_sizes.ts";
