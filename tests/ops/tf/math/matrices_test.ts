import * as tf from "../../../../ops/tf/mod.ts";
import { inferError, inferOk } from "../../variants.ts";

Deno.test("functions of square matrices keep the batch", () => {
  const outputs = {
    MatrixInverse: "[N, 3, 3]",
    MatrixSquareRoot: "[N, 3, 3]",
    MatrixLogarithm: "[N, 3, 3]",
    Cholesky: "[N, 3, 3]",
    MatrixDeterminant: "[N]",
    LogMatrixDeterminant: ["[N]", "[N]"],
    Lu: ["[N, 3, 3]", "int32[N, 3]"],
    Eig: ["[N, 3]", "[N, 3, 3]"],
    SelfAdjointEigV2: ["[N, 3]", "[N, 3, 3]"],
  };
  for (const [name, expected] of Object.entries(outputs)) {
    inferOk(tf[name], ["[N, M, 3]"], {}, expected);
    inferOk(tf[name], ["?"], {}, "?");
    inferError(tf[name], ["[2, 3]"], {}, /square/);
  }
});

Deno.test("factors are thin unless asked to be full", () => {
  inferOk(tf.Qr, ["[R, C]"], {}, ["[R, min(R, C)]", "[min(R, C), C]"]);
  inferOk(tf.Svd, ["[4, 2]"], { full_matrices: true }, ["[2]", "[4, 4]", "[2, 2]"]);
  inferOk(tf.Svd, ["?"], { compute_uv: false }, ["?", "[]", "[]"]);
  inferError(tf.Qr, ["[3]"], {}, /at least 2/);
});

Deno.test("only the triangular solver broadcasts its batches", () => {
  inferOk(tf.MatrixTriangularSolve, ["[1, M, M]", "[N, M, K]"], {}, "[N, M, K]");
  inferOk(tf.MatrixSolveLs, ["[4, 2]", "?"], {}, "[2, ?]");
  inferError(tf.MatrixSolve, ["[1, M, M]", "[4, M, K]"], {}, /batch axes must match/);
});

Deno.test("Cross needs three coordinates", () => {
  inferOk(tf.Cross, ["[N, C]", "?"], {}, "[N, 3]");
  inferError(tf.Cross, ["[2]", "[2]"], {}, /3 coordinates/);
});

Deno.test("Diag and DiagPart double and halve a shape", () => {
  inferOk(tf.Diag, ["[A, B]"], {}, "[A, B, A, B]");
  inferOk(tf.DiagPart, ["[A, 3, 2, B]"], {}, "[2, 3]");
  inferOk(tf.DiagPart, ["?"], {}, "?");
  inferError(tf.DiagPart, ["[2, 2, 2]"], {}, /even/);
});

Deno.test("a band of diagonals must lie in its matrix", () => {
  inferOk(tf.MatrixDiagPart, ["[N, R, C]"], {}, "[N, min(R, C)]");
  inferOk(tf.MatrixDiagPartV3, ["[3, 4]", "[2] = -1, 2"], {}, "[4, 3]");
  inferOk(tf.MatrixDiagPartV3, ["[3, 4]", "int32[2]"], {}, "?");
  inferError(tf.MatrixDiagPartV3, ["[3, 4]", "[] = 4"], {}, /lie in the matrix/);
  inferOk(tf.MatrixSetDiagV3, ["[N, 3, 4]", "[N, 3]", "[] = 1"], {}, "[N, 3, 4]");
  inferError(tf.MatrixSetDiag, ["[3, 4]", "[4]"], {}, /must fit/);
  inferOk(tf.MatrixBandPart, ["[L, L]", "[] = -1", "[] = 0"], {}, "[L, L]");
  inferError(tf.MatrixBandPart, ["[3, 4]", "[] = 4", "[] = 0"], {}, /wider/);
});

Deno.test("MatrixDiag makes the least matrix that holds its diagonals", () => {
  inferOk(tf.MatrixDiag, ["[N, M]"], {}, "[N, M, M]");
  inferOk(tf.MatrixDiagV3, ["[2, M]", "[2] = 1, 2", "[] = -1", "[] = -1"], {}, "[M + 1, M + 1]");
  inferOk(tf.MatrixDiagV3, ["[2, 3]", "[] = 1", "[] = 7", "[] = -1"], {}, "[2, 7, 4]");
  inferError(tf.MatrixDiagV3, ["[2, 3]", "[] = 1", "[] = 7", "[] = 7"], {}, /must fit/);
});
