/** The XML tree of an IR file. It is built from a stream, since a full DOM takes 40 times the size of the file. */

import { SAXParser } from "npm:sax@2.0.3";
import { quote } from "../../base/mod.ts";
import { type ByteSource, readRangeChunks } from "../shared/byte_source.ts";
import { createLimitError, DamagedError } from "../shared/errors.ts";
import { checkByteCount, MODEL_LIMITS } from "../shared/limits.ts";

export interface XmlElement {
  readonly name: string;
  readonly attributes: Readonly<Record<string, string | undefined>>;
  children: XmlElement[] | undefined;
  /** The text of each `<dim>` child of an output port. Those are not among `children`. */
  dims: string[] | undefined;
}

const createElement = (name: string, attributes: XmlElement["attributes"]): XmlElement => ({
  name,
  attributes,
  children: undefined,
  dims: undefined,
});

/** A body adds three levels of elements. */
const MAX_DEPTH = 4 * MODEL_LIMITS.nesting;

/** The root element of `content`. The parser reads no DTD and no external entity. */
export function parseDocument(content: ByteSource): XmlElement {
  checkByteCount(content.size, MODEL_LIMITS.xmlBytes, "its XML");
  const parser = new SAXParser(true), decoder = new TextDecoder();
  const document = createElement("", {}), stack = [document];
  parser.onerror = () => {
    throw new DamagedError(`invalid XML at line ${parser.line + 1}, column ${parser.column}`);
  };
  parser.onopentag = ({ name, attributes }) => {
    const element = createElement(name, attributes as XmlElement["attributes"]);
    if (name !== "dim") (stack.at(-1)!.children ??= []).push(element);
    if (stack.push(element) > MAX_DEPTH) throw createLimitError("its XML elements nest too deeply");
  };
  parser.ontext = (text) => {
    if (stack.at(-1)!.name === "dim" && stack.at(-3)?.name === "output") {
      (stack.at(-2)!.dims ??= []).push(text.trim());
    }
  };
  parser.onclosetag = () => {
    // A list that was pushed to has spare capacity, and a copy has none.
    const element = stack.pop()!;
    element.children = element.children?.slice();
    element.dims = element.dims?.slice();
  };
  for (const chunk of readRangeChunks(content, 0, content.size)) {
    parser.write(decoder.decode(chunk, { stream: true }));
  }
  parser.close();
  if (!document.children) throw new DamagedError("its XML has no root element");
  return document.children[0]!;
}

export const getChildren = (parent: XmlElement | undefined, name: string): XmlElement[] =>
  parent?.children?.filter((child) => child.name === name) ?? [];

export const findChild = (parent: XmlElement | undefined, name: string): XmlElement | undefined =>
  parent?.children?.find((child) => child.name === name);

/** The integer attribute `name` of `element`, which is required unless there is a `defaultValue`. */
export function readInteger(element: XmlElement, name: string, defaultValue?: number): number {
  const text = element.attributes[name],
    value = text === undefined ? defaultValue : Number(text.trim() || NaN);
  if (Number.isSafeInteger(value)) return value!;
  const actual = text === undefined ? "missing" : quote(text);
  throw new DamagedError(`attribute ${name} of <${element.name}> must be an integer, but is ${actual}`);
}
