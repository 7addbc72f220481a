/** How the messages of a SavedModel nest, from the `.proto` files in `tensorflow/core`. */

import type { MessageSchema } from "../shared/protobuf/merge.ts";

const SCALAR = ["oneof", "scalar"] as const;

const messages = {
  savedModel: { 2: ["repeated", "metaGraph"] },
  metaGraph: { 2: ["singular", "graphDef"], 5: ["repeated", "signatureEntry"] },
  signatureEntry: { 2: ["singular", "signature"] },
  signature: { 1: ["repeated", "tensorInfoEntry"], 2: ["repeated", "tensorInfoEntry"] },
  tensorInfoEntry: { 2: ["singular", "tensorInfo"] },
  tensorInfo: { 1: SCALAR, 3: ["singular", "leaf"], 4: ["oneof", "leaf"], 5: ["oneof", "leaf"] },
  graphDef: { 1: ["repeated", "node"], 2: ["singular", "library"], 4: ["singular", "leaf"] },
  library: { 1: ["repeated", "function"] },
  function: { 1: ["singular", "leaf"], 3: ["repeated", "node"] },
  node: { 5: ["repeated", "attrEntry"] },
  attrEntry: { 2: ["singular", "attrValue"] },
  attrValue: {
    1: ["oneof", "list"],
    2: SCALAR,
    3: SCALAR,
    4: SCALAR,
    5: SCALAR,
    6: SCALAR,
    7: ["oneof", "leaf"],
    8: ["oneof", "tensor"],
    9: SCALAR,
    10: ["oneof", "leaf"],
  },
  list: { 8: ["repeated", "tensor"] },
  tensor: { 2: ["singular", "leaf"] },
} as const;

export const MESSAGES: MessageSchema<keyof typeof messages> = messages;
