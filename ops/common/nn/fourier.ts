/** Fourier transforms. */

import type { Dim } from "../../../lib/rule/mod.ts";

/** The number of frequency bins of a real signal of `length` samples, without the conjugate half. */
export const computeOneSidedLength = (length: Dim): Dim => length.floorDiv(2).add(1);
