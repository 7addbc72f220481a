import * as tf from "../../../../ops/tf/mod.ts";
import { inferError, inferOk } from "../../variants.ts";

Deno.test("complex transforms keep the shape", () => {
  for (const op of [tf.FFT, tf.FFT2D, tf.FFT3D, tf.IFFT, tf.IFFT2D, tf.IFFT3D]) {
    for (const shape of ["complex64[N, 4, L]", "?"]) inferOk(op, [shape], {}, shape);
    inferError(op, ["[]"], {}, /wrong rank.*: expected at least/);
  }
});

Deno.test("real transforms drop half of the last axis", () => {
  inferOk(tf.RFFT, ["[N, L]", "[1] = L"], {}, "complex64[N, L/2 + 1]");
  inferOk(tf.RFFT2D, ["[N, 9, 9]", "[2] = 8, 8"], {}, "[N, 8, 5]");
  inferOk(tf.IRFFT2D, ["complex64[N, 8, 5]", "[2] = 8, 9"], {}, "float32[N, 8, 9]");
  inferOk(tf.IRFFT3D, ["?", "?"], {}, "?");
  inferError(tf.RFFT, ["[N, 7]", "[1] = 8"], {}, /as long as/);
});

Deno.test("a spectrogram pads its frames to a power of 2", () => {
  inferOk(
    tf.AudioSpectrogram,
    ["[L, 1]"],
    { window_size: 480, stride: 160 },
    "[1, max((L - 320)/160, 0), 257]",
  );
  inferOk(tf.Mfcc, ["[1, T, 257]", "[]"], {}, "[1, T, 13]");
  inferOk(tf.Mfcc, ["?", "[]"], {}, "[?, ?, 13]");
  inferError(tf.AudioSpectrogram, ["[L]"], { window_size: 4, stride: 1 }, /wrong rank.*: expected 2/);
});
