/** `SavedModel`: its graphs and their signatures. The variables' files are never opened. */

import { createReadError, createSignatureError } from "../shared/errors.ts";
import { markSingular } from "../shared/protobuf/merge.ts";
import type { Reader } from "../shared/protobuf/reader.ts";
import { readName, readShape } from "./attr_value.ts";
import type { Endpoint, ModelDef, Signature } from "./definitions.ts";
import { toDType } from "./dtypes.ts";
import { readEntry, readGraphDef, readOpDef } from "./graph_def.ts";

const META_GRAPHS = 2;
const META_GRAPH = { info: 1, graph: 2, signature: 5 };
const INFO = { ops: 2, tag: 4 };
const SIGNATURE = { input: 1, output: 2 };
const TENSOR_INFO = { name: 1, dtype: 2, shape: 3, sparse: 4, composite: 5 };
const SPARSE_PARTS = [undefined, "values", "indices", "dense_shape"];
const COMPOSITE_COMPONENT = 2;

const DEFAULT_SIGNATURE = "serving_default";

interface MetaGraph {
  model: ModelDef | undefined;
  isServed: boolean;
  readonly signatures: Map<string, Signature>;
  /** The output arguments of each op that it uses. */
  readonly ops: [string, string[]][];
}

/** The graph that has the chosen signature; without a choice, `serving_default` or the only one. */
export function readSavedModel(reader: Reader, chosen: string | undefined): ModelDef {
  const graphs: MetaGraph[] = [];
  for (let field; (field = reader.next());) if (field === META_GRAPHS) graphs.push(readMetaGraph(reader));
  graphs.sort((a, b) => +b.isServed - +a.isServed);

  // Names that start with two underscores are TensorFlow's own, such as `__saved_model_init_op`.
  const names = [...new Set(graphs.flatMap(({ signatures }) => [...signatures.keys()]))]
    .filter((name) => !name.startsWith("__")).sort();
  if (names.length === 0) {
    throw createReadError(
      "the SavedModel has no signature; save it with `signatures=` or Keras's `model.export`",
    );
  }
  const name = chosen ?? (names.length === 1 ? names[0]! : DEFAULT_SIGNATURE);
  const { model, signatures, ops = [] } = graphs.find((graph) => graph.signatures.has(name)) ?? {};
  if (!signatures) throw createSignatureError(name, names);
  if (!model) throw createReadError("the SavedModel has no graph");
  const outputArguments = new Map([...ops, ...model.outputArguments]);
  return { ...model, outputArguments, signature: signatures.get(name) };
}

function readMetaGraph(reader: Reader): MetaGraph {
  const graph: MetaGraph = { model: undefined, isServed: false, signatures: new Map(), ops: [] };
  for (let end = reader.enter(), seen = 0, field; (field = reader.next(end));) {
    if (field === META_GRAPH.graph) {
      seen = markSingular(seen, field);
      graph.model = readGraphDef(reader, reader.enter());
    } else if (field === META_GRAPH.signature) readEntry(reader, graph.signatures, readSignature);
    else if (field === META_GRAPH.info) {
      for (let limit = reader.enter(), inner; (inner = reader.next(limit));) {
        if (inner === INFO.tag && reader.string() === "serve") graph.isServed = true;
        if (inner !== INFO.ops) continue;
        for (const last = reader.enter(); reader.next(last);) {
          const { name, outputs } = readOpDef(reader);
          graph.ops.push([name, outputs]);
        }
      }
    }
  }
  return graph;
}

function readSignature(reader: Reader): Signature {
  const inputs = new Map<string, Endpoint[]>(), outputs = new Map<string, Endpoint[]>();
  for (let end = reader.enter(), field; (field = reader.next(end));) {
    if (field === SIGNATURE.input) readEntry(reader, inputs, readEndpoints);
    else if (field === SIGNATURE.output) readEntry(reader, outputs, readEndpoints);
  }
  // A map's entries are written in no fixed order.
  const listEndpoints = (map: typeof inputs): Endpoint[] =>
    [...map.keys()].sort().flatMap((key) => map.get(key)!.map((part) => ({ ...part, key: key + part.key })));
  return { inputs: listEndpoints(inputs), outputs: listEndpoints(outputs) };
}

/** One tensor, or the parts of a sparse or ragged one, each with the end of its name as its key. */
function readEndpoints(reader: Reader): Endpoint[] {
  const parts: Endpoint[] = [];
  let whole: Endpoint = { key: "", tensor: "" };
  for (let end = reader.enter(), seen = 0, field; (field = reader.next(end));) {
    if (field >= TENSOR_INFO.shape && field <= TENSOR_INFO.composite) seen = markSingular(seen, field);
    if (field === TENSOR_INFO.name) whole = { ...whole, tensor: reader.string() };
    else if (field === TENSOR_INFO.dtype) whole = { ...whole, dtype: toDType(reader.int()) };
    else if (field === TENSOR_INFO.shape) whole = { ...whole, shape: readShape(reader) };
    else if (field === TENSOR_INFO.sparse || field === TENSOR_INFO.composite) {
      for (let limit = reader.enter(), inner; (inner = reader.next(limit));) {
        if (field === TENSOR_INFO.sparse) {
          parts.push({ key: `/${SPARSE_PARTS[inner]}`, tensor: reader.string() });
        } else if (inner === COMPOSITE_COMPONENT) {
          parts.push({ key: `/${parts.length}`, tensor: readName(reader) });
        }
      }
    }
  }
  return whole.tensor ? [whole] : parts;
}
