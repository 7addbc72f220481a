/** The ops that the Model Optimizer keeps from TensorFlow's graphs: https://www.tensorflow.org/api_docs/python/tf/raw_ops */

import { defineOp } from "../../lib/rule/mod.ts";
import { mergeBranches } from "../common/control_flow/switch_merge.ts";
import { defineSparseSegmentOp } from "../common/shape/segments.ts";

/** Whichever of its inputs exists, with the elements that all of those agree on, and that input's number. */
export const Merge = defineOp({ name: "Merge", joinsBranches: true, infer: mergeBranches });

/** Sums selected rows by segment, each sum over the root of its number of rows. Constants are folded. */
export const SparseSegmentSqrtN = defineSparseSegmentOp("SparseSegmentSqrtN", Math.sqrt);
