import { type ByteSource, readHead } from "../shared/byte_source.ts";
import type { ModelFormat } from "../shared/format.ts";

const ROOT_ELEMENT = /^(\xef\xbb\xbf)?(\s|<\?[^>]*>|<!--([^-]|-[^-])*-->)*<net[\s>]/;

export const isOpenvinoXml = (content: ByteSource): boolean => ROOT_ELEMENT.test(readHead(content));

/** The name of the weights file that belongs to the XML file `fileName`. */
export const getWeightsFileName = (fileName: string): string => `${fileName.replace(/\.[^.]*$/, "")}.bin`;

export const openvinoFormat: ModelFormat = {
  name: "OpenVINO",
  domains: ["openvino"],
  directoryFiles: ["openvino_model.xml"],
  detect: ({ content }) => isOpenvinoXml(content),
  listWeightFiles: (content, fileName) => isOpenvinoXml(content) ? [getWeightsFileName(fileName)] : [],
  load: () => import("./reader.ts"),
};
