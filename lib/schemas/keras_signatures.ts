/**
 * The parameters of a Keras call, in order. Each is an input of the op, or with `@` an attribute. A list of tensors
 * is several inputs. A tensor in an attribute is appended to the inputs, and replaced by `{ input: INDEX }`.
 * `**` collects the remaining keywords.
 * A class that is not listed takes every positional argument as an input.
 */

const RECURRENT = "sequences initial_state @mask";
const ATTENTION =
  "query value key @query_mask @value_mask @key_mask @attention_mask @return_attention_scores";

/** By domain and class name. */
export const KERAS_SIGNATURES: ReadonlyMap<string, string> = new Map(Object.entries({
  ...Object.fromEntries(
    ["SimpleRNN", "GRU", "LSTM", "RNN", "Bidirectional", "ConvLSTM1D", "ConvLSTM2D", "ConvLSTM3D"]
      .map((name) => [`keras.${name}`, RECURRENT]),
  ),
  "keras.MultiHeadAttention": ATTENTION,
  "keras.GroupedQueryAttention": ATTENTION,
  "keras.ReversibleEmbedding": "inputs @reverse",
  "keras.ops.GetItem": "x @key",
  "keras.ops.Rearrange": "tensor @pattern **axes_lengths",
  "keras.ops.ScaleAndTranslate": "images @output_shape scale translation",
}));
