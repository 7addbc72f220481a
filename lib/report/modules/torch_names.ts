/** The `torch.nn` name for a call of an ATen op outside any module. */

/** The ops whose name differs from their module's by more than its case and the affixes of a kernel variant. */
const MODULE_NAMES: readonly (readonly [opName: RegExp, moduleName: string])[] = [
  [/^_?upsample_/, "Upsample"],
  [/^im2col$/, "Unfold"],
  [/^col2im$/, "Fold"],
  [/^(constant_pad_nd|_pad_\w+)$/, "Pad"],
  [/^(_unsafe_)?view(_copy)?$/, "Reshape"],
  [/^split_with_sizes/, "Split"],
  [/^b?mm$|^matmul$/, "MatMul"],
  [/^lstm$/, "LSTM"],
  [/^gru$/, "GRU"],
  [/^rnn_(tanh|relu)$/, "RNN"],
];
const VARIANT_AFFIX = /^_*(native_)?|_(with_indices|legit\w*|no_update|copy)?$/g;

/** `MaxPool2d` for `max_pool2d_with_indices`, and `BatchNorm` for `_native_batch_norm_legit_no_training`. */
export const toTorchModuleName = (opName: string): string =>
  MODULE_NAMES.find(([pattern]) => pattern.test(opName))?.[1] ??
    opName.replace(VARIANT_AFFIX, "").replace(/(?:^|_)([a-z])/g, (_, letter: string) => letter.toUpperCase());
