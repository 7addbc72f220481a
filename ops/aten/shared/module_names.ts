/** The op that each `torch.nn` module calls, for lookups by the module's name. */

import type { Op } from "../../../lib/rule/mod.ts";

/** The modules whose names differ from their op's by more than case, underscores, `Lazy` and a rank. */
const RENAMED: Readonly<Record<string, string>> = {
  Unfold: "im2col",
  Fold: "col2im",
  Upsample: "upsample_nearest2d",
  UpsamplingNearest: "upsample_nearest2d",
  UpsamplingBilinear: "upsample_bilinear2d",
  ConstantPad: "constant_pad_nd",
  ZeroPad: "constant_pad_nd",
  CircularPad: "_pad_circular",
  RNN: "rnn_tanh",
  RNNCell: "rnn_tanh_cell",
  SyncBatchNorm: "batch_norm",
  MultiheadAttention: "scaled_dot_product_attention",
  Identity: "alias",
  BCELoss: "binary_cross_entropy",
  BCEWithLogitsLoss: "binary_cross_entropy_with_logits",
  KLDivLoss: "kl_div",
};

const normalizeName = (name: string): string => name.replace(/(?<=.)_(?=.)/g, "").toLowerCase();

/** The one of `ops` for a `name` such as `Conv2d`, `nn.Unfold`, `F.conv2d` or `torch.ops.aten.add.Tensor`. */
export function findTorchOp(ops: readonly Op[], name: string): Op | undefined {
  const [, prefix, baseName] =
    name.match(/^((?:(?:torch|nn|functional|F|ops|aten)\.)*)(?:Lazy)?(\w+)(?:\.\w+)?$/) ?? [];
  if (!baseName || !prefix && name.includes(".")) return undefined;
  const moduleName = /(functional|F)\.$/.test(prefix!) && /^(un)?fold$/.test(baseName)
    ? baseName.replace(/^./, (x) => x.toUpperCase())
    : baseName;
  for (const candidate of [moduleName, moduleName.replace(/[123]d$/, "")]) {
    const opName = normalizeName(Object.hasOwn(RENAMED, candidate) ? RENAMED[candidate]! : candidate);
    const found = ops.find((op) => normalizeName(op.name) === opName);
    if (found) return found;
  }
}
