import type { Op } from "../../../lib/rule/mod.ts";
import { createOpRecord } from "../../common/builders/standard_rules.ts";
import * as elementwise from "./elementwise.ts";
import * as generate from "./generate.ts";
import * as image from "./image.ts";
import * as indexing from "./indexing.ts";
import * as layout from "./layout.ts";
import * as linearAlgebra from "./linear_algebra.ts";
import * as matrices from "./matrices.ts";
import * as nn from "./nn.ts";
import * as reductions from "./reductions.ts";
import * as signal from "./signal.ts";

const ops = [elementwise, generate, image, indexing, layout, linearAlgebra, matrices, nn, reductions, signal]
  .flatMap((module) => Object.values<Op | Op[]>(module).flat());

/** The ops of the domain `keras.ops` by name, in alphabetical order. One export may be a family of several. */
export const operations: Record<string, Op> = createOpRecord(ops);
