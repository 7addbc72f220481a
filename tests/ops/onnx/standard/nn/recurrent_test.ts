import * as onnx from "../../../../../ops/onnx/standard/mod.ts";
import { inferError, inferOk } from "../../../../support.ts";
import { assertCost } from "../../../hooks.ts";

Deno.test("recurrent layers give all their states and the last", () => {
  for (const [op, gates] of [[onnx.RNN, 1], [onnx.GRU, 3], [onnx.LSTM, 4]]) {
    const weights = (directions) => [`[${directions}, ${5 * gates}, 3]`, `[${directions}, ${5 * gates}, 5]`];
    inferOk(op, ["[T, B, 3]", ...weights(2)], { direction: "bidirectional" }, ["[T, 2, B, 5]", "[2, B, 5]"]);
    inferOk(op, ["[2, 7, 3]", ...weights(1)], { layout: 1 }, ["[2, 7, 1, 5]", "[2, 1, 5]"]);
    inferOk(op, ["?", "?", "?"], { hidden_size: 5 }, "[?, 1, ?, 5]");
    inferError(op, ["[T, B, 4]", ...weights(1)], {}, /W must fit/);
    inferError(op, ["[T, 2, 3]", ...weights(1), undefined, undefined, "[1, 3, 5]"], {}, /initial state/);
    inferError(op, ["[4, 1, 3]", ...weights(1), undefined, "[1] = 5"], {}, /longer than the input/);
    assertCost(op, ["[T, B, 3]", ...weights(1)], {}, `${40 * gates}*T*B`);
  }
});
