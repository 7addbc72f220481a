/** The attribute names in the frameworks' own schemas. A table is evaluated on first use. */

import type { SchemaTable } from "../lib/rule/mod.ts";
import defer * as onnxSchemas from "./onnx/schemas.generated.ts";
import defer * as tfSchemas from "./tf/schemas.generated.ts";

export const getSchemaTables = (): SchemaTable[] => [onnxSchemas.SCHEMAS, tfSchemas.SCHEMAS];
