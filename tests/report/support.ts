import { Graph, infer, onnx } from "../../mod.ts";

const HALVING = { kernel_shape: [2, 2], strides: [2, 2] };

export const addConv = (name, x, from, to, stride = 1) =>
  x.graph.add(onnx.Conv, [x, x.graph.weight(`${name}.weight`, [to, from, 3, 3])], {
    pads: [1, 1, 1, 1],
    strides: [stride, stride],
  }, { name });

const addLinear = (name, x, from, to) =>
  x.graph.add(onnx.MatMul, [x, x.graph.weight(`${name}.weight`, [from, to])], {}, { name });

/** Two levels down and up, so `H` and `W` must be multiples of 4. */
export function inferUnet(options) {
  const g = new Graph();
  function addLevel(x, from, depth) {
    const channels = 8 * 2 ** depth, skip = addConv(`/down.${depth}/Conv`, x, from, channels);
    if (depth === 2) return skip;
    const below = addLevel(
      g.add(onnx.MaxPool, [skip], HALVING, { name: `/pool.${depth}/MaxPool` }),
      channels,
      depth + 1,
    );
    const filter = g.weight(`up.${depth}.weight`, [2 * channels, channels, 2, 2]);
    const up = g.add(onnx.ConvTranspose, [below, filter], HALVING, { name: `/up.${depth}/ConvTranspose` });
    const joined = g.add(onnx.Concat, [up, skip], { axis: 1 }, { name: `/join.${depth}/Concat` });
    return addConv(`/merge.${depth}/Conv`, joined, 2 * channels, channels);
  }
  g.add(onnx.Relu, [addLevel(g.input("image", ["N", 3, "H", "W"]), 3, 0)], {}, { name: "mask" });
  return infer(g, options);
}

/** A stack of blocks with a cache each. `getNodeName(block, module, op)` names the nodes. */
export function inferDecoder(blocks, getNodeName = (i, module, op) => `/model/layers.${i}/${module}/${op}`) {
  const g = new Graph(), outputs = [];
  let x = g.input("hidden", ["N", "seq", 16]);
  for (let i = 0; i < blocks; i++) {
    for (const part of ["key", "value"]) {
      const fresh = addLinear(getNodeName(i, part, "MatMul"), x, 16, 4),
        past = g.input(`past.${i}.${part}`, ["N", "past", 4]);
      const name = getNodeName(i, `${part}_cache`, "Concat");
      outputs.push(
        g.add(onnx.Concat, [past, fresh], { axis: 1 }, { name, outputs: [`present.${i}.${part}`] }),
      );
    }
    const y = addLinear(
      getNodeName(i, "down", "MatMul"),
      addLinear(getNodeName(i, "up", "MatMul"), x, 16, 64),
      64,
      16,
    );
    x = g.add(onnx.Add, [x, y], {}, { name: getNodeName(i, "sum", "Add") });
  }
  g.setOutputs(
    g.add(onnx.MatMul, [x, g.weight("head", [16, 100])], {}, {
      name: "/model/head/MatMul",
      outputs: ["logits"],
    }),
    outputs,
  );
  return infer(g);
}

export const HOSTILE_NAMES = [
  "a|b",
  "a\\|b",
  "$x$",
  "$`x`$",
  "</script><script>globalThis.hacked = 1</script>",
  '<img src=x onerror="globalThis.hacked = 1">',
  "\\input{/dev/null}\\",
  `"']) --> b`,
  "one\ntwo\r\n<!-- /symshape -->\n```",
  "\x1b[31mred\x9b\u202e",
  "**bold** [link](x) &amp; ~~ #35; %% {_^}",
  "1. 高さ 😀",
];

/** A model with that name on a tensor, a node, a module, an axis and an unsupported op. */
export function inferWithName(name) {
  const g = new Graph();
  const x = g.input(name, [g.symbols.getOrCreate(`n${name}`), 3, "H", "W"]);
  const y = addConv(`/${name.replaceAll("/", "")}/Conv`, addConv("/first/Conv", x, 3, 4, 2), 4, 8);
  g.add(onnx.NonZero, [y], {}, { name: `node ${name}` });
  g.add({ name: `op ${name}`, attrs: {} }, [y], {}, { name: `unknown ${name}` });
  return infer(g);
}

/** The cells of a text table's rows. */
export const parseCells = (text) => text.split("\n\n")[0].split("\n").map((line) => line.split(/ {2,}/));
