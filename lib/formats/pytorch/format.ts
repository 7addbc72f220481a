import type { ModelFormat } from "../shared/format.ts";

/** The path of a program in an archive. Versions before 2.8 wrote `serialized_exported_program.json`. */
export const PROGRAM_PATH = /^(?:([^/]+\/)?models\/([^/]+)|serialized_exported_program)\.json$/;

export const pyTorchFormat: ModelFormat = {
  name: "PyTorch .pt2",
  domains: ["aten", "torchvision", "quantized_decomposed", "transformers"],
  hasSignatures: true,
  detect: ({ entrySizes }) => entrySizes?.keys().some((path) => PROGRAM_PATH.test(path)) ?? false,
  load: () => import("./reader.ts"),
};
