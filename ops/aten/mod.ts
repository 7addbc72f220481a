import type { Op } from "../../lib/rule/mod.ts";
import { createOpRecord } from "../common/builders/standard_rules.ts";
import * as definitions from "./definitions.ts";
import { listVariants } from "./shared/define.ts";

const ops = Object.values<Op>(definitions).flatMap((op) => listVariants(op)!);

/** The ops of the domain `aten` by name, in alphabetical order. One definition may give several. */
export const aten: Record<string, Op> = createOpRecord(ops);
