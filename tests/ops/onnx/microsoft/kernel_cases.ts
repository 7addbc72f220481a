/**
 * Results of the CPU kernels of onnxruntime 1.32. A case has an op with its attributes, inputs that run (`_` is
 * absent), their outputs, and changes (`index: input`, joined by `&`) with each of which the kernel fails.
 */
export const KERNEL_CASES = `
microsoft.GroupQueryAttention {"num_heads":4,"kv_num_heads":2}
  inputs [1, 3, 64]; [1, 3, 32]; [1, 3, 32]; [1, 2, 4, 16]; [1, 2, 4, 16]; int32[1] = 6; int32[] = 7
  outputs [1, 3, 64]; [1, 2, 7, 16]; [1, 2, 7, 16]
  invalid 0: [2, 3, 64]; 0: [1, 1, 64]; 0: [1, 3, 1]; 0: [1, 3, 63]; 0: [1, 3, 65]; 0: [3, 64]
  invalid 1: [1, 1, 32]; 1: [1, 3, 1]; 1: [3, 32]; 2: [2, 3, 32]; 2: [1, 3, 1]; 2: [3, 32]; 3: [2, 2, 4, 16]
  invalid 3: [1, 1, 4, 16]; 3: [1, 2, 1, 16]; 3: [1, 2, 4, 1]; 3: [2, 4, 16]; 4: [2, 2, 4, 16]
  invalid 4: [1, 1, 4, 16]; 4: [1, 2, 4, 1]; 4: [2, 4, 16]; 5: int32[2] = 6, 6; 5: int32[] = 6
  invalid 6: int32[2] = 7, 7; 0: [1, 1, 64] & 1: [1, 1, 32] & 2: [1, 1, 32]
  invalid 0: [1, 11, 64] & 1: [1, 11, 32] & 2: [1, 11, 32]; 5: int32[1] = -1 & 6: int32[] = 0

microsoft.GroupQueryAttention {"num_heads":4,"kv_num_heads":2,"do_rotary":1,"qk_output":1}
  inputs [2, 1, 128]; [2, 1, 64]; [2, 1, 64]; [2, 2, 4, 32]; [2, 2, 4, 32]; int32[2] = 4, 4; int32[] = 5
  inputs [5, 8]; [5, 8]; int64[2, 1]; [2, 4, 1, 5]; [4]
  outputs [2, 1, 128]; [2, 2, 5, 32]; [2, 2, 5, 32]; [2, 4, 1, 5]
  invalid 0: [1, 1, 128]; 0: [2, 2, 128]; 0: [2, 1, 1]; 0: [2, 1, 127]; 0: [2, 1, 129]; 0: [1, 128]
  invalid 1: [2, 2, 64]; 1: [2, 1, 1]; 1: [1, 64]; 2: [1, 1, 64]; 2: [2, 1, 1]; 2: [1, 64]; 3: [1, 2, 4, 32]
  invalid 3: [2, 1, 4, 32]; 3: [2, 2, 1, 32]; 3: [2, 2, 4, 1]; 3: [2, 4, 32]; 4: [1, 2, 4, 32]
  invalid 4: [2, 1, 4, 32]; 4: [2, 2, 4, 1]; 4: [2, 4, 32]; 5: int32[1] = 4; 5: int32[] = 4
  invalid 6: int32[2] = 5, 5; 7: [1, 8]; 9: int64[1, 1]; 10: [3, 4, 1, 5]; 10: [2, 3, 1, 5]
  invalid 10: [2, 4, 2, 5]; 10: [2, 4, 1, 1]; 10: [4, 1, 5]; 11: [1]; 11: []; 7: [1, 8] & 8: [1, 8]
  invalid 7: [5, 1] & 8: [5, 1]

microsoft.GroupQueryAttention {"num_heads":2,"kv_num_heads":1,"do_rotary":1}
  inputs [2, 3, 64]; _; _; [2, 1, 0, 16]; [2, 1, 0, 16]; int32[2, 1]; int32[] = 3; [4, 8]; [4, 8]
  outputs [2, 3, 32]; [2, 1, 3, 16]; [2, 1, 3, 16]
  invalid 0: [1, 3, 64]; 0: [2, 3, 1]; 0: [2, 3, 63]; 0: [2, 3, 65]; 0: [3, 64]; 3: [2, 1, 1, 16]; 3: []
  invalid 4: []; 5: int32[1, 1]; 5: int32[]; 6: int32[2] = 3, 3; 7: [1, 8]; 0: [2, 1, 64]; 0: [2, 4, 64]
  invalid 5: int32[2, 1] & 6: int32[] = 0; 7: [1, 8] & 8: [1, 8]

microsoft.GroupQueryAttention {"num_heads":2,"kv_num_heads":1,"do_rotary":1}
  inputs [2, 3, 32]; [2, 3, 16]; [2, 3, 16]; _; _; int32[2]; int32[1] = 3; [4, 8]; [4, 8]; int64[2, 3]
  outputs [2, 3, 32]; [2, 1, 3, 16]; [2, 1, 3, 16]
  invalid 0: [1, 3, 32]; 0: [2, 1, 32]; 0: [2, 3, 1]; 0: [2, 3, 31]; 0: [2, 3, 33]; 0: [3, 32]
  invalid 1: [2, 1, 16]; 1: [3, 16]; 2: [1, 3, 16]; 2: [2, 3, 1]; 2: [3, 16]; 5: int32[1]; 5: int32[]
  invalid 6: int32[2] = 3, 3; 7: [1, 8]; 9: int64[1, 3]; 9: int64[2, 1]; 5: int32[2] & 6: int32[1] = 0
  invalid 5: int32[2] & 6: int32[1] = 1; 5: int32[2] & 6: int32[1] = 4; 7: [1, 8] & 8: [1, 8]

microsoft.GroupQueryAttention {"num_heads":2,"kv_num_heads":1}
  inputs [1, 2, 32]; [1, 0, 16]; [1, 0, 16]; [1, 1, 5, 16]; [1, 1, 5, 16]; int32[1]; int32[] = 5
  outputs [1, 2, 32]; [1, 1, 5, 16]; [1, 1, 5, 16]
  invalid 0: [2, 2, 32]; 0: [1, 2, 1]; 0: [1, 2, 31]; 0: [1, 2, 33]; 0: [2, 32]; 1: [1, 1, 16]; 1: []; 2: []
  invalid 3: [2, 1, 5, 16]; 3: [1, 2, 5, 16]; 3: [1, 1, 1, 16]; 3: [1, 1, 5, 1]; 3: [1, 5, 16]
  invalid 4: [2, 1, 5, 16]; 4: [1, 2, 5, 16]; 4: [1, 1, 5, 1]; 4: [1, 5, 16]; 5: int32[2]; 5: int32[]
  invalid 6: int32[2] = 5, 5; 0: [1, 10, 32]; 1: [1, 1, 16] & 2: [1, 1, 16]
  invalid 3: [1, 1, 1, 16] & 4: [1, 1, 1, 16]; 5: int32[1] & 6: int32[] = 0

microsoft.GroupQueryAttention {"num_heads":2,"kv_num_heads":1,"sliding_window_cache":1,"local_window_size":4}
  inputs [1, 2, 16]; [1, 2, 8]; [1, 2, 8]; [1, 1, 4, 8]; [1, 1, 4, 8]; int32[1]; int32[] = 9
  outputs [1, 2, 16]; [1, 1, 4, 8]; [1, 1, 4, 8]
  invalid 0: [2, 2, 16]; 0: [1, 1, 16]; 0: [1, 2, 1]; 0: [1, 2, 15]; 0: [1, 2, 17]; 0: [2, 16]; 1: [1, 1, 8]
  invalid 1: [2, 8]; 2: [2, 2, 8]; 2: [1, 2, 1]; 2: [2, 8]; 3: [2, 1, 4, 8]; 3: [1, 2, 4, 8]
  invalid 3: [1, 1, 1, 8]; 3: [1, 1, 4, 1]; 3: [1, 4, 8]; 4: [2, 1, 4, 8]; 4: [1, 2, 4, 8]; 4: [1, 1, 4, 1]
  invalid 4: [1, 4, 8]; 5: int32[2]; 5: int32[]; 6: int32[2] = 9, 9
  invalid 0: [1, 10, 16] & 1: [1, 10, 8] & 2: [1, 10, 8]; 3: [1, 1, 1, 8] & 4: [1, 1, 1, 8]
  invalid 5: int32[1] & 6: int32[] = 0

microsoft.GroupQueryAttention {"num_heads":4,"kv_num_heads":2,"k_quant_type":"PER_CHANNEL","v_quant_type":"PER_CHANNEL","kv_cache_bit_width":4}
  inputs [1, 2, 128]; _; _; uint8[1, 2, 4, 8]; uint8[1, 2, 4, 8]; int32[1]; int32[] = 6; _; _; _; _; _
  inputs [2, 16]; [2, 16]
  outputs [1, 2, 64]; [1, 2, 6, 8]; [1, 2, 6, 8]
  invalid 0: [2, 2, 128]; 0: [1, 1, 128]; 0: [1, 2, 1]; 0: [1, 2, 127]; 0: [1, 2, 129]; 0: [2, 128]
  invalid 3: uint8[1, 1, 4, 8]; 3: uint8[1, 2, 1, 8]; 3: uint8[2, 4, 8]; 4: uint8[2, 2, 4, 8]
  invalid 4: uint8[1, 1, 4, 8]; 4: uint8[1, 2, 4, 1]; 4: uint8[2, 4, 8]; 5: int32[2]; 5: int32[]
  invalid 6: int32[2] = 6, 6; 12: [1, 16]; 13: [1, 16]

microsoft.GroupQueryAttention {"num_heads":4,"kv_num_heads":2,"k_quant_type":"PER_TENSOR","v_quant_type":"PER_TENSOR","kv_cache_bit_width":8}
  inputs [1, 2, 128]; _; _; int8[1, 2, 4, 16]; int8[1, 2, 4, 16]; int32[1]; int32[] = 6; _; _; _; _; _; [1]
  inputs [1]
  outputs [1, 2, 64]; [1, 2, 6, 16]; [1, 2, 6, 16]
  invalid 0: [2, 2, 128]; 0: [1, 1, 128]; 0: [1, 2, 1]; 0: [1, 2, 127]; 0: [1, 2, 129]; 0: [2, 128]
  invalid 3: int8[1, 1, 4, 16]; 3: int8[1, 2, 1, 16]; 3: int8[2, 4, 16]; 4: int8[2, 2, 4, 16]
  invalid 4: int8[1, 1, 4, 16]; 4: int8[1, 2, 4, 1]; 4: int8[2, 4, 16]; 5: int32[2]; 5: int32[]
  invalid 6: int32[2] = 6, 6; 12: [2]; 13: [2]

microsoft.SparseAttention {"num_heads":4,"kv_num_heads":2,"sparse_block_size":16,"do_rotary":1}
  inputs [2, 3, 64]; [2, 3, 32]; [2, 3, 32]; [2, 2, 20, 16]; [2, 2, 20, 16]; int32[2, 3]; int32[2, 3]
  inputs int32[] = 3; int32[2]; [20, 8]; [20, 8]
  outputs [2, 3, 64]; [2, 2, 20, 16]; [2, 2, 20, 16]
  invalid 0: [1, 3, 64]; 0: [2, 1, 64]; 0: [2, 3, 1]; 0: [2, 3, 63]; 0: [2, 3, 65]; 0: [3, 64]; 1: [2, 3, 1]
  invalid 1: [3, 32]; 3: [1, 2, 20, 16]; 5: int32[1, 3]; 5: int32[3, 3]; 7: int32[2] = 3, 3; 8: int32[1]
  invalid 9: [1, 8]; 9: [20, 1]; 10: [20, 1]; 0: [2, 4, 64] & 1: [2, 4, 32] & 2: [2, 4, 32]
  invalid 3: [2, 2, 1, 16] & 4: [2, 2, 1, 16]; 9: [1, 8] & 10: [1, 8]

microsoft.Attention {"num_heads":2}
  inputs [2, 3, 5]; [5, 24]; [24]; int32[2, 7]; [2, 2, 2, 4, 4]
  outputs [2, 3, 8]; [2, 2, 2, 7, 4]
  invalid 0: [1, 3, 5]; 0: [2, 1, 5]; 0: [2, 3, 1]; 0: [3, 5]; 1: [5, 1]; 1: [24]; 2: []; 3: int32[7]
  invalid 3: int32[1, 2, 7]; 3: int32[]; 4: [1, 2, 2, 4, 4]; 4: [2, 2, 1, 4, 4]; 4: [2, 2, 4, 4]

microsoft.Attention {"num_heads":2,"qkv_hidden_sizes":[4,4,6]}
  inputs [2, 3, 5]; [5, 14]; [14]; int32[2]; _; [2, 2, 3, 3]
  outputs [2, 3, 6]
  invalid 0: [1, 3, 5]; 0: [3, 3, 5]; 0: [2, 1, 5]; 0: [2, 3, 1]; 0: [3, 5]; 1: [5, 1]; 1: [14]; 2: []
  invalid 3: int32[]; 3: int32[1, 2]; 5: [2, 3, 3, 3]; 5: [2, 2, 3, 1]; 5: [2, 3, 3]

microsoft.Attention {"num_heads":2}
  inputs [2, 3, 5]; [5, 12]; [12]; int32[2, 3, 3]
  outputs [2, 3, 4]; [2, 2, 2, 3, 2]
  invalid 0: [1, 3, 5]; 0: [2, 3, 1]; 0: [3, 5]; 1: [5, 1]; 1: [12]; 2: []; 3: int32[3, 3]
  invalid 3: int32[1, 2, 3, 3]; 3: int32[]; 3: int32[18]

microsoft.Attention {"num_heads":2}
  inputs [2, 3, 5]; [5, 12]; [12]; int32[2, 1]
  outputs [2, 3, 4]
  invalid 0: [1, 3, 5]; 0: [2, 3, 1]; 0: [3, 5]; 1: [5, 1]; 1: [12]; 2: []; 3: int32[1]; 3: int32[1, 2, 1]
  invalid 3: int32[]

microsoft.QAttention {"num_heads":2}
  inputs uint8[2, 3, 5]; uint8[5, 24]; [24]; []; []; int32[2, 7]; uint8[]; uint8[]; [2, 2, 2, 4, 4]
  outputs [2, 3, 8]; [2, 2, 2, 7, 4]
  invalid 0: uint8[1, 3, 5]; 0: uint8[2, 1, 5]; 0: uint8[2, 3, 1]; 0: uint8[3, 5]; 1: uint8[5, 1]
  invalid 1: uint8[24]; 2: []; 3: [2]; 4: [2]; 5: int32[7]; 5: int32[1, 2, 7]; 5: int32[]; 6: uint8[2]
  invalid 7: uint8[2]; 8: [1, 2, 2, 4, 4]; 8: [2, 2, 1, 4, 4]; 8: [2, 2, 4, 4]

microsoft.QAttention {"num_heads":2}
  inputs uint8[2, 3, 5]; int8[5, 24]; [24]; [1]; [24]; _; uint8[1]; int8[24]
  outputs [2, 3, 8]
  invalid 0: uint8[2, 3, 1]; 0: uint8[3, 5]; 1: int8[5, 1]; 1: int8[24]; 2: []; 3: [2]; 4: [23]; 6: uint8[2]
  invalid 7: int8[23]

microsoft.MultiHeadAttention {"num_heads":2}
  inputs [2, 3, 8]; [2, 5, 8]; [2, 5, 8]; [24]; int32[2, 9]; [2, 2, 3, 9]; [2, 2, 4, 4]; [2, 2, 4, 4]
  outputs [2, 3, 8]; [2, 2, 9, 4]; [2, 2, 9, 4]
  invalid 0: [1, 3, 8]; 0: [2, 1, 8]; 0: [2, 3, 1]; 0: [3, 8]; 1: [2, 1, 8]; 1: [5, 8]; 2: [2, 5, 1]; 3: []
  invalid 4: int32[1, 9]; 5: [3, 2, 3, 9]; 5: [2, 3, 3, 9]; 5: [2, 2, 3, 1]; 5: [2, 3, 9]; 6: [1, 2, 4, 4]
  invalid 6: [2, 1, 4, 4]; 6: [2, 2, 1, 4]; 6: [2, 2, 4, 1]; 6: [2, 4, 4]; 7: [1, 2, 4, 4]; 7: [2, 1, 4, 4]
  invalid 7: [2, 2, 4, 1]; 7: [2, 4, 4]

microsoft.MultiHeadAttention {"num_heads":2}
  inputs [2, 3, 8]; [2, 5, 8]; [2, 5, 6]; [22]; int32[2]
  outputs [2, 3, 6]; [2, 2, 5, 4]; [2, 2, 5, 3]
  invalid 0: [1, 3, 8]; 0: [2, 3, 1]; 0: [3, 8]; 1: [2, 1, 8]; 1: [5, 8]; 2: [2, 5, 1]; 3: []; 4: int32[1]

microsoft.MultiHeadAttention {"num_heads":2}
  inputs [2, 3, 8]; [2, 2, 5, 4]; [2, 2, 5, 4]; [24]; int32[2, 3, 5]
  outputs [2, 3, 8]
  invalid 0: [1, 3, 8]; 0: [2, 1, 8]; 0: [2, 3, 1]; 0: [2, 3, 9]; 0: [3, 8]; 1: [2, 5, 4]
  invalid 1: [1, 2, 2, 5, 4]; 3: []

microsoft.MultiHeadAttention {"num_heads":2}
  inputs [2, 1, 8]; [2, 1, 8]; [2, 1, 8]; _; _; _; [2, 2, 6, 4]; [2, 2, 6, 4]; int32[1] = 4; int32[2, 1, 6]
  outputs [2, 1, 8]; [2, 2, 6, 4]; [2, 2, 6, 4]
  invalid 0: [1, 1, 8]; 0: [2, 1, 1]; 0: [1, 8]; 1: [2, 2, 8]; 1: [1, 8]; 2: [2, 1, 1]; 6: [1, 2, 6, 4]
  invalid 6: [2, 1, 6, 4]; 6: [2, 2, 1, 4]; 6: [2, 2, 6, 1]; 6: [2, 6, 4]; 7: [1, 2, 6, 4]; 7: [2, 1, 6, 4]
  invalid 7: [2, 2, 6, 1]; 7: [2, 6, 4]; 8: int32[2] = 4, 4; 9: int32[1, 1, 6]; 9: int32[2, 1, 1]
  invalid 9: int32[1, 6]; 0: [2, 9, 8] & 1: [2, 9, 8] & 2: [2, 9, 8]
  invalid 6: [2, 2, 1, 4] & 7: [2, 2, 1, 4] & 9: int32[2, 1, 1]

microsoft.DecoderMaskedMultiHeadAttention {"num_heads":2,"past_present_share_buffer":1}
  inputs [2, 1, 8]; [2, 1, 8]; [2, 1, 8]; int32[2, 5]; [1, 2, 1, 5]; [2, 2, 7, 4]; [2, 2, 7, 4]
  inputs int32[1] = 4; int32[1] = 1; int32[2, 1, 7]; [24]
  outputs [2, 1, 8]; [2, 2, 7, 4]; [2, 2, 7, 4]
  invalid 0: [1, 1, 8]; 0: [2, 2, 8]; 0: [2, 1, 1]; 0: [1, 8]; 1: [2, 2, 8]; 1: [1, 8]; 2: [2, 1, 1]
  invalid 3: int32[1, 5]; 3: int32[2]; 4: [1, 3, 1, 5]; 4: [1, 2, 1, 1]; 4: [2, 1, 5]; 5: [1, 2, 7, 4]
  invalid 5: [2, 1, 7, 4]; 5: [2, 2, 1, 4]; 5: [2, 2, 7, 1]; 5: [2, 7, 4]; 6: [1, 2, 7, 4]; 6: [2, 1, 7, 4]
  invalid 6: [2, 2, 7, 1]; 6: [2, 7, 4]; 7: int32[2] = 4, 4; 9: int32[1, 1, 7]; 9: int32[2, 1, 1]
  invalid 9: int32[1, 7]; 10: []; 0: [2, 9, 8] & 1: [2, 9, 8] & 2: [2, 9, 8]
  invalid 5: [2, 2, 1, 4] & 6: [2, 2, 1, 4] & 9: int32[2, 1, 1]

microsoft.DecoderMaskedMultiHeadAttention {"num_heads":2,"output_qk":1}
  inputs [2, 1, 8]; [2, 2, 5, 4]; [2, 2, 5, 4]
  outputs [2, 1, 8]
  invalid 0: [1, 1, 8]; 0: [2, 1, 1]; 0: [2, 1, 9]; 0: [1, 8]; 1: [2, 5, 4]; 0: [2, 2, 8]

microsoft.RotaryEmbedding
  inputs [2, 3, 4, 10]; int64[2, 4]; [4, 5]; [4, 5]
  outputs [2, 3, 4, 10]
  invalid 0: [1, 3, 4, 10]; 0: [2, 3, 1, 10]; 0: [2, 3, 4, 1]; 0: [2, 3, 4]; 0: [1, 2, 3, 4, 10]
  invalid 1: int64[4]; 2: [1, 5]; 2: [5]; 3: [5]; 0: [2, 3, 5, 10] & 1: int64[2, 5]

microsoft.RotaryEmbedding
  inputs [2, 4, 30]; int64[1] = 2; [6, 5]; [6, 5]
  outputs [2, 4, 30]
  invalid 0: [2, 4, 1]; 0: [2, 4, 29]; 0: [4, 30]; 0: [1, 2, 4, 30]; 1: int64[2] = 2, 2; 1: int64[1, 1] = 2
  invalid 2: [1, 5]; 2: [5]; 3: [5]; 0: [2, 5, 30]; 0: [2, 8, 30]

microsoft.RotaryEmbedding {"num_heads":2,"rotary_embedding_dim":4}
  inputs [2, 4, 12]; int64[2, 4]; [6, 2]; [6, 2]
  outputs [2, 4, 12]
  invalid 0: [1, 4, 12]; 0: [2, 1, 12]; 0: [2, 4, 1]; 0: [4, 12]; 0: [2, 4, 12, 1]; 1: int64[4]; 2: [1, 2]
  invalid 2: [2]; 3: [2]; 0: [2, 8, 12] & 1: int64[2, 8]; 2: [6, 1] & 3: [6, 1]

microsoft.RotaryEmbedding {"num_heads":2}
  inputs [2, 4, 12]; int64[2, 4]; [6, 3]; [6, 3]
  outputs [2, 4, 12]
  invalid 0: [1, 4, 12]; 0: [2, 1, 12]; 0: [2, 4, 1]; 0: [2, 4, 24]; 0: [4, 12]; 1: int64[4]; 2: [1, 3]
  invalid 2: [3]; 3: [3]; 0: [2, 8, 12] & 1: int64[2, 8]

microsoft.RotaryEmbedding {"is_packed_batching":1}
  inputs [2, 4, 12]; int64[2, 4] = 2, 2, 2, 2, 2, 2, 2, 2; [3, 3]; [3, 3]
  outputs [2, 4, 12]
  invalid 0: [1, 4, 12]; 0: [2, 1, 12]; 0: [2, 4, 1]; 0: [2, 4, 11]; 0: [4, 12]; 1: int64[4] = 2, 2, 2, 2
  invalid 1: int64[] = 2; 2: [1, 3]; 2: [3]; 3: [3]; 2: [1, 3] & 3: [1, 3]

microsoft.MRotaryEmbedding {"mrope_section":[1,1,2],"num_heads":2}
  inputs [2, 4, 16]; int64[3, 2, 4]; [4, 4]; [4, 4]
  outputs [2, 4, 16]
  invalid 0: [1, 4, 16]; 0: [2, 1, 16]; 0: [2, 4, 1]; 0: [2, 4, 32]; 0: [4, 16]; 0: [2, 4, 16, 1]
  invalid 1: int64[1, 2, 4]; 1: int64[] = 2; 2: [1, 4]; 2: [4]; 3: [4]; 0: [2, 5, 16] & 1: int64[3, 2, 5]
  invalid 0: [2, 4, 4] & 2: [4, 1] & 3: [4, 1]

microsoft.MRotaryEmbedding {"mrope_section":[1,1,2],"num_heads":2,"rotary_embedding_dim":8}
  inputs [2, 2, 4, 9]; int64[3, 2, 4]; [5, 4]; [5, 4]
  outputs [2, 2, 4, 9]
  invalid 0: [1, 2, 4, 9]; 0: [2, 2, 1, 9]; 0: [2, 4, 9]; 0: [2, 2, 4]; 0: [1, 2, 2, 4, 9]
  invalid 1: int64[1, 2, 4]; 1: int64[]; 2: [1, 4]; 2: [4]; 3: [4]; 0: [2, 2, 8, 9] & 1: int64[3, 2, 8]
  invalid 2: [5, 1] & 3: [5, 1]

microsoft.MatMulNBits {"K":40,"N":3,"bits":4,"block_size":16}
  inputs [2, 5, 40]; uint8[3, 3, 8]; [3, 3]; uint8[3, 2]; _; [3]
  outputs [2, 5, 3]
  invalid 0: [2, 5, 1]; 0: []; 1: uint8[1, 3, 8]; 2: [1, 3]; 3: uint8[1, 2]; 5: [1]

microsoft.MatMulNBits {"K":40,"N":3,"bits":4,"block_size":16}
  inputs [5, 40]; uint8[3, 3, 8]; [9]; [9]; int32[40]
  outputs [5, 3]
  invalid 0: [5, 1]; 0: []; 1: uint8[1, 3, 8]; 2: [1]; 3: [1]; 4: int32[1]

microsoft.MatMulNBits {"K":64,"N":3,"bits":8,"block_size":32}
  inputs [5, 64]; uint8[3, 2, 32]; [6]; uint8[6]
  outputs [5, 3]
  invalid 0: [5, 1]; 0: []; 1: uint8[1, 2, 32]; 2: [1]; 3: uint8[1]

microsoft.MatMulBnb4 {"K":32,"N":3,"block_size":16,"quant_type":1}
  inputs [2, 5, 32]; uint8[48]; [6]
  outputs [2, 5, 3]
  invalid 0: [2, 5, 1]; 0: []; 1: uint8[1]; 2: [1]

microsoft.MoE {"k":1,"activation_type":"relu"}
  inputs [2, 3, 4]; [6, 5]; [5, 6, 4]; [5, 6]; [5, 4, 6]; [5, 4]
  outputs [2, 3, 4]
  invalid 0: [1, 3, 4]; 0: [2, 3, 1]; 0: [2, 3, 5]; 0: [1, 2, 3, 4]; 1: [5]; 2: [6, 4]; 3: [1, 6]

microsoft.MoE {"k":2,"activation_type":"swiglu","swiglu_fusion":1}
  inputs [3, 4]; [3, 2]; [2, 12, 4]; [2, 12]; [2, 4, 6]; [2, 4]
  outputs [3, 4]
  invalid 0: [1, 4]; 0: [3, 1]; 0: [3, 5]; 0: [4]; 1: [2]; 2: [12, 4]; 3: [1, 12]

microsoft.MoE {"k":1,"activation_type":"relu"}
  inputs [3, 4]; [3, 2]; [2, 4, 6]; _; [2, 6, 4]
  outputs [3, 4]
  invalid 0: [1, 4]; 0: [3, 1]; 0: [3, 5]; 0: [4]; 1: [2]; 2: [4, 6]

microsoft.QMoE {"k":2,"activation_type":"swiglu","swiglu_fusion":1,"expert_weight_bits":4}
  inputs [3, 16]; [3, 2]; uint8[2, 64, 8]; [2, 64]; [2, 64]; uint8[2, 16, 16]; [2, 16]; [2, 16]
  outputs [3, 16]
  invalid 0: [1, 16]; 0: [3, 1]; 0: [3, 32]; 0: [16]; 1: [2]; 2: uint8[64, 8]; 3: [1, 64]; 3: [64]
  invalid 4: [1, 64]

microsoft.QMoE {"k":1,"activation_type":"swiglu","swiglu_fusion":1,"expert_weight_bits":8,"block_size":16}
  inputs [2, 3, 32]; [6, 2]; uint8[2, 96, 32]; [2, 96, 2]; _; uint8[2, 32, 48]; [2, 32, 3]; _; _; _; _
  inputs uint8[2, 96, 2]; uint8[2, 32, 3]; _; [6, 2]
  outputs [2, 3, 32]
  invalid 0: [1, 3, 32]; 0: [2, 3, 1]; 0: [2, 3, 31]; 0: [1, 2, 3, 32]; 1: [2]; 2: uint8[96, 32]
  invalid 3: [1, 2, 96, 2]; 14: [1, 2]

microsoft.MoEGroupRouter {"top_k":2,"n_group":2,"topk_group":1,"group_topk":1}
  inputs [2, 3, 4]; [4]
  outputs [6, 4]
  invalid 0: [2, 3, 1]; 0: []; 0: [2, 3, 1] & 1: [1]

microsoft.SkipLayerNormalization
  inputs [2, 3, 4]; [2, 3, 4]; [4]; [4]; [4]
  outputs [2, 3, 4]; [2, 3, 1]; [2, 3, 1]; [2, 3, 4]
  invalid 0: [2, 1, 4]; 0: [3, 4]; 0: [1, 2, 3, 4]; 1: [1, 2, 3, 4]; 2: [1]; 2: []; 3: [1]; 3: []; 4: [1]
  invalid 4: []

microsoft.SkipSimplifiedLayerNormalization
  inputs [3, 4]; [3, 4]; [4]; [4]
  outputs [3, 4]; [3, 1]; [3, 1]; [3, 4]
  invalid 0: [1, 4]; 0: [4]; 0: [3, 4, 1]; 1: [4]; 2: [1]; 2: []; 3: [1]; 3: []

microsoft.SkipSimplifiedLayerNormalization
  inputs [4, 3, 4]; [3, 4]; [4]
  outputs [4, 3, 4]
  invalid 0: [4, 1, 4]; 0: [4, 3]; 0: [1, 4, 3, 4]; 1: [4]; 2: [1]; 2: []

microsoft.GatedRMSNorm
  inputs [2, 3, 8]; [4]; [2, 3, 8]
  outputs [2, 3, 8]
  invalid 0: [1, 3, 8]; 0: []; 1: [3]

microsoft.BranchwiseRMSNorm
  inputs [3, 2, 4]; [2, 4]
  outputs [3, 2, 4]
  invalid 0: [3, 1, 4]; 0: []

microsoft.BranchwiseRMSNorm {"num_branches":2}
  inputs [3, 8]; [4]
  outputs [3, 8]
  invalid 0: [3, 1]; 0: [3, 16]; 0: []

microsoft.BiasGelu
  inputs [2, 3, 4]; [4]
  outputs [2, 3, 4]
  invalid 0: [2, 3, 1]; 0: []; 1: []

microsoft.FastGelu
  inputs [2, 3, 4]; [4]
  outputs [2, 3, 4]
  invalid 0: [2, 3, 1]; 0: []; 1: []

microsoft.FastGelu
  inputs [4]
  outputs [4]
  invalid 0: []

microsoft.ScaledSiLU
  inputs [3, 4]; []
  outputs [3, 4]
  invalid 1: [1]

microsoft.GatedAdd
  inputs [2, 3, 4]; [2, 3, 4]; [2, 3, 1]
  outputs [2, 3, 4]
  invalid 0: [1, 3, 4]; 0: []; 2: [1, 3, 1]; 2: [2, 3, 2]; 2: [3, 1]

microsoft.EngramGate
  inputs [2, 3, 4, 5]; [2, 3, 4, 5]; [2, 3, 5]; [4, 5]; [4, 5]; [4, 5]
  outputs [2, 3, 4, 5]; [2, 3, 4, 5]
  invalid 0: [1, 3, 4, 5]; 0: [3, 4, 5]; 2: [1, 3, 5]; 3: [1, 5]; 4: [1, 5]; 5: [1, 5]

microsoft.HyperConnectionPreMix
  inputs [3, 2, 4]; [3, 2]
  outputs [3, 4]
  invalid 0: [1, 2, 4]; 0: [3, 1, 4]; 0: []

microsoft.HyperConnectionPreMix
  inputs [3, 2, 4]; [3, 2, 4]
  outputs [3, 4]
  invalid 0: [1, 2, 4]; 0: [3, 1, 4]; 0: []

microsoft.HyperConnectionPreMix {"num_branches":2}
  inputs [3, 8]; [3, 8]
  outputs [3, 4]
  invalid 0: [1, 8]; 0: [3, 1]; 0: [3, 16]; 0: []

microsoft.HyperConnectionPostMix
  inputs [3, 2, 4]; [3, 4]; [3, 2]; [3, 2, 2]
  outputs [3, 2, 4]
  invalid 0: [1, 2, 4]; 0: [3, 1, 4]; 0: []; 2: [1, 2]; 3: [1, 2, 2]; 3: [3, 1, 2]

microsoft.HyperConnectionPostMix {"num_branches":2}
  inputs [3, 8]; [3, 4]; [3, 2, 4]
  outputs [3, 8]
  invalid 0: [1, 8]; 0: [3, 1]; 0: []; 2: [1, 2, 4]; 2: [3, 1, 4]

microsoft.LinearAttention {"q_num_heads":4,"kv_num_heads":2}
  inputs [2, 3, 16]; [2, 3, 8]; [2, 3, 10]; [2, 2, 4, 5]; [2, 3, 8]; [2, 3, 2]
  outputs [2, 3, 20]; [2, 2, 4, 5]
  invalid 0: [1, 3, 16]; 0: [2, 1, 16]; 0: [2, 3, 1]; 0: [2, 3, 32]; 0: [3, 16]; 1: [2, 3, 1]; 1: [2, 3, 16]
  invalid 1: [3, 8]; 2: [2, 3, 1]; 2: [2, 3, 20]; 4: [1, 3, 8]; 4: [3, 8]; 5: [1, 3, 2]; 5: [2, 3, 3]
  invalid 5: [3, 2]

microsoft.LinearAttention {"q_num_heads":2,"kv_num_heads":4,"update_rule":"linear"}
  inputs [2, 3, 8]; [2, 3, 8]; [2, 3, 20]
  outputs [2, 3, 20]; [2, 4, 4, 5]
  invalid 0: [1, 3, 8]; 0: [2, 1, 8]; 0: [2, 3, 1]; 0: [3, 8]; 1: [2, 3, 1]; 1: [3, 8]; 2: [2, 3, 1]

microsoft.LinearAttentionGate
  inputs [2, 3, 4]; [4]; [4]; [2, 3, 4]
  outputs [2, 3, 4]; [2, 3, 4]
  invalid 0: [1, 3, 4]; 0: [2, 3, 1]; 0: []; 2: [1]

microsoft.GatedDeltaNet
  inputs [3, 2, 5]; [3, 2, 5]; [3, 4, 6]; int32[2] = 0, 3; [3, 4]; [3, 4]; [1, 4, 6, 5]
  outputs [3, 4, 6]; [1, 4, 6, 5]
  invalid 0: [1, 2, 5]; 0: [3, 1, 5]; 0: [3, 2, 1]; 0: [2, 5]; 0: [1, 3, 2, 5]; 2: [3, 1, 6]; 2: [3, 8, 6]
  invalid 3: int32[1] = 0; 4: [1, 4]; 4: [3, 4, 1]; 5: [1, 4]; 6: [4, 6, 5]

microsoft.GatedDeltaNet {"gate_activation":"softplus"}
  inputs [2, 3, 2, 5]; [2, 3, 2, 5]; [2, 3, 4, 6]; _; [2, 3, 4, 5]; [2, 3, 4]; [2, 4, 6, 5]; [4]; [4]
  outputs [2, 3, 4, 6]; [2, 4, 6, 5]
  invalid 0: [1, 3, 2, 5]; 0: [2, 3, 1, 5]; 0: [2, 3, 2, 1]; 0: [3, 2, 5]; 0: [1, 2, 3, 2, 5]
  invalid 2: [2, 3, 1, 6]; 2: [2, 3, 8, 6]; 4: [1, 3, 4, 5]; 4: [2, 3, 4, 1]; 5: [1, 3, 4]; 6: [4, 6, 5]
  invalid 7: [1]; 8: [1]

microsoft.GatedDeltaNet
  inputs [2, 3, 44]; _; _; _; [2, 3, 4]; [2, 3, 4]; [2, 4, 6, 5]
  outputs [2, 3, 4, 6]; [2, 4, 6, 5]
  invalid 0: [1, 3, 44]; 0: [2, 1, 44]; 0: [2, 3, 1]; 0: [3, 44]; 0: [1, 2, 3, 44]; 4: [2, 3, 4, 1]
  invalid 5: [1, 3, 4]; 6: [2, 4, 6, 1]; 6: [4, 6, 5]

microsoft.GatedDeltaNet {"update_rule":"linear"}
  inputs [2, 3, 2, 5]; [2, 3, 2, 5]; [2, 3, 4, 6]
  outputs [2, 3, 4, 6]; [2, 4, 6, 5]
  invalid 0: [1, 3, 2, 5]; 0: [2, 3, 1, 5]; 0: [2, 3, 2, 1]; 0: [3, 2, 5]; 0: [1, 2, 3, 2, 5]
  invalid 0: [2, 3, 3, 5] & 1: [2, 3, 3, 5]

microsoft.GatedDeltaNet {"state_update_capacity":2}
  inputs [3, 2, 5]; [3, 2, 5]; [3, 4, 6]; int32[2] = 0, 3; [3, 4]; [3, 4]; [1, 4, 6, 5]; _; _; int32[1]
  inputs int32[1]
  outputs [3, 4, 6]; [1, 4, 6, 5]; [1, 76]
  invalid 0: [1, 2, 5]; 0: [3, 1, 5]; 0: [3, 2, 1]; 0: [2, 5]; 0: [1, 3, 2, 5]; 2: [3, 1, 6]; 2: [3, 8, 6]
  invalid 3: int32[1] = 0; 4: [1, 4]; 4: [3, 4, 1]; 5: [1, 4]; 6: [4, 6, 5]; 9: int32[2]; 10: int32[2]

microsoft.CausalConvWithState {"dilation":2}
  inputs [2, 3, 5]; [3, 1, 4]; [3]; [2, 3, 6]
  outputs [2, 3, 5]; [2, 3, 6]
  invalid 0: [1, 3, 5]; 0: [2, 1, 5]; 0: [3, 5]; 1: [3, 2, 4]; 1: [1, 4]; 2: [1]

microsoft.CausalConvWithState {"channels_last":1}
  inputs [2, 5, 3, 2]; [6, 1, 4]; [6]; [2, 3, 3, 2]
  outputs [2, 5, 3, 2]; [2, 3, 3, 2]
  invalid 0: [1, 5, 3, 2]; 0: [2, 5, 1, 2]; 0: []; 1: [6, 2, 4]; 1: [1, 4]; 2: [1]

microsoft.VarlenCausalConvWithState {"state_update_capacity":2}
  inputs [5, 3]; [3, 1, 4]; int32[3] = 0, 1, 5; [3]; [2, 3, 3]; int32[2]
  outputs [5, 3]; [2, 3, 3]; [2, 2, 3]
  invalid 0: [1, 3]; 0: [4, 3]; 0: [5, 1]; 0: [3]; 1: [3, 1, 1]; 1: [1, 4]; 2: int32[1] = 0
  invalid 2: int32[2] = 0, 1; 3: [1]

microsoft.NGramHashMapping {"pad_id":0,"n_head_per_ngram":2,"max_ngram_size":3}
  inputs int64[2, 5]; int64[3]; int64[4]; int64[2, 2]; int64[4]; int64[]; int32[2, 5]
  outputs [2, 5, 4]; [2, 2]
  invalid 0: int64[1, 5]; 0: int64[2, 1]; 0: int64[5]; 1: int64[1]; 2: int64[1]; 4: int64[1]; 5: int64[1]

microsoft.VarlenNGramHashMapping {"pad_id":0,"n_head_per_ngram":2,"max_ngram_size":3,"state_update_capacity":2}
  inputs int64[5]; int64[3]; int64[4]; int32[3] = 0, 1, 5; int64[2, 2]; int64[4]; int64[]; int32[5]
  inputs int32[2, 2]; int32[2]
  outputs [5, 4]; [2, 2]; [2, 2]; [2, 2, 2]
  invalid 0: int64[1]; 0: int64[4]; 0: int64[]; 1: int64[1]; 2: int64[1]; 3: int32[1] = 0
  invalid 3: int32[2] = 0, 1; 5: int64[1]; 6: int64[1]; 8: int32[1, 2]; 9: int32[1]

microsoft.NGramRepeatBlock {"ngram_size":2}
  inputs int64[2, 3]; [2, 5]
  outputs [2, 5]
  invalid 0: int64[1, 3]; 0: int64[3]; 1: [5]

microsoft.EmbedLayerNormalization
  inputs int32[2, 3]; int32[2, 3]; [5, 4]; [3, 4]; [2, 4]; [4]; [4]; int32[2, 3]
  outputs [2, 3, 4]; [2]; [2, 3, 4]
  invalid 0: int32[1, 3]; 2: [5, 1]; 2: [4]; 3: [3, 1]; 3: [4]; 4: [4]; 5: [1]; 5: []; 6: [1]; 6: []
  invalid 7: int32[1, 3]; 0: int32[2, 4] & 1: int32[2, 4] & 7: int32[2, 4]

microsoft.EmbedLayerNormalization
  inputs int32[2, 3]; _; [5, 4]; [2, 4]; _; [4]; [4]; _; int32[2, 3]
  outputs [2, 3, 4]; [2]
  invalid 0: int32[1, 3]; 0: int32[2, 1]; 0: int32[2, 3, 1]; 2: [5, 1]; 2: [4]; 3: [4]; 5: [1]; 5: []
  invalid 6: [1]; 6: []

microsoft.QEmbedLayerNormalization
  inputs int32[2, 3]; int32[2, 3]; uint8[5, 4]; uint8[3, 4]; uint8[2, 4]; uint8[4]; uint8[4]; int32[2, 3]
  inputs []; []; []; []; []; uint8[]; uint8[]; uint8[]; uint8[]; uint8[]
  outputs [2, 3, 4]; [2]
  invalid 0: int32[1, 3]; 2: uint8[5, 1]; 2: uint8[4]; 3: uint8[3, 1]; 3: uint8[4]; 4: uint8[4]; 5: uint8[1]
  invalid 5: uint8[]; 6: uint8[1]; 6: uint8[]; 7: int32[1, 3]; 8: [2]; 9: [2]; 10: [2]; 11: [2]; 12: [2]
  invalid 13: uint8[2]; 14: uint8[2]; 15: uint8[2]; 16: uint8[2]; 17: uint8[2]
  invalid 0: int32[2, 4] & 1: int32[2, 4] & 7: int32[2, 4]

microsoft.GatherBlockQuantized {"block_size":16,"bits":4}
  inputs uint8[5, 24]; int64[2, 3] = 4, 4, 4, 4, 4, 4; [5, 3]; uint8[5, 2]
  outputs [2, 3, 48]
  invalid 0: uint8[1, 24]; 0: uint8[24]; 0: uint8[1, 5, 24]; 0: uint8[]; 2: [3]; 3: uint8[1, 2]
  invalid 3: uint8[5, 1]; 3: uint8[2]

microsoft.GatherPacked {"packed_type":8,"K":32,"output_dtype":1}
  inputs uint8[5, 34]; int64[2, 3]
  outputs [2, 3, 32]
  invalid 0: uint8[34]

microsoft.WordConvEmbedding
  inputs int32[2, 5]; [3, 1, 2, 4]; [3]; [6, 4]
  outputs [2, 3]
  invalid 0: int32[5]; 1: [1, 1, 2, 4]; 1: [3, 1, 2, 1]; 1: [1, 2, 4]; 3: [4]; 0: int32[2, 1]

microsoft.AttnLSTM {"hidden_size":3}
  inputs [4, 2, 5]; [1, 12, 7]; [1, 12, 3]; [1, 24]; int32[2]; [1, 2, 3]; [1, 2, 3]; [1, 9]; [1, 3, 6]
  inputs [1, 7, 6]; [1, 6]; [2, 3, 7]; int32[2]; [1, 10, 2]
  outputs [4, 1, 2, 3]; [1, 2, 3]; [1, 2, 3]
  invalid 0: [4, 1, 5]; 0: [4, 2, 1]; 0: [4, 2, 5, 1]; 2: [2, 12, 3]; 3: [2, 24]; 4: int32[1]; 5: [2, 2, 3]
  invalid 6: [2, 2, 3]; 7: [2, 9]; 8: [2, 3, 6]; 9: [2, 7, 6]; 10: [2, 6]; 12: int32[1]; 13: [2, 10, 2]

microsoft.DynamicQuantizeLSTM {"hidden_size":3}
  inputs [4, 2, 5]; int8[1, 5, 12]; int8[1, 3, 12]; [1, 24]; int32[2]; [1, 2, 3]; [1, 2, 3]; [1, 9]; [1]
  inputs int8[1]; [1, 12]; int8[1, 12]
  outputs [4, 1, 2, 3]; [1, 2, 3]; [1, 2, 3]
  invalid 0: [4, 1, 5]; 0: [4, 2, 1]; 0: [2, 5]; 2: int8[2, 3, 12]; 3: [2, 24]; 5: [2, 2, 3]; 6: [2, 2, 3]
  invalid 7: [2, 9]; 8: [2]; 9: int8[2]; 10: [2, 12]; 11: int8[2, 12]

microsoft.CDist {"metric":"euclidean"}
  inputs [2, 4]; [3, 4]
  outputs [2, 3]
  invalid 0: [2, 1]; 0: [4]; 1: [4]

microsoft.FusedGemm {"activation":"Relu","transB":1}
  inputs [2, 4]; [3, 4]; [3]
  outputs [2, 3]
  invalid 0: [2, 1]; 0: [1, 2, 4]; 1: [1, 4]; 1: [4]

microsoft.FusedMatMul {"transA":1}
  inputs [5, 4, 2]; [4, 3]
  outputs [5, 2, 3]
  invalid 0: [5, 1, 2]; 0: []; 1: [4, 3, 1]

microsoft.FusedMatMul {"transBatchA":1,"transB":1}
  inputs [2, 5, 4]; [5, 3, 4]
  outputs [5, 2, 3]
  invalid 0: [2, 4, 4]; 0: [2, 6, 4]; 0: [2, 5, 1]; 0: [5, 4]; 0: []

microsoft.TransposeMatMul {"transB":1}
  inputs [2, 4]; [3, 4]
  outputs [2, 3]
  invalid 0: [2, 1]; 0: []

microsoft.MatMulInteger16
  inputs int16[2, 4]; int16[4, 3]
  outputs [2, 3]
  invalid 0: int16[2, 1]; 0: int16[]

microsoft.DynamicQuantizeMatMul
  inputs [5, 2, 4]; int8[4, 3]; [3]; int8[3]; [3]
  outputs [5, 2, 3]
  invalid 0: [5, 2, 1]; 0: []; 1: int8[1, 4, 3]; 1: int8[4, 3, 1]; 2: [2]

microsoft.MatMulIntegerToFloat
  inputs uint8[5, 2, 4]; int8[4, 3]; [1]; [3]; uint8[1]; int8[3]; [3]
  outputs [5, 2, 3]
  invalid 0: uint8[5, 2, 1]; 0: uint8[]; 1: int8[1, 4, 3]; 1: int8[4, 3, 1]; 2: [2]; 4: uint8[2]

microsoft.QGemm
  inputs uint8[2, 4]; []; uint8[]; uint8[4, 3]; [3]; uint8[3]; int32[2, 3]; []; uint8[]
  outputs [2, 3]
  invalid 0: uint8[1, 4]; 0: uint8[2, 1]; 0: uint8[1, 2, 4]; 1: [2]; 2: uint8[2]; 3: uint8[3]; 4: [1]
  invalid 4: [2]; 5: uint8[2]; 7: [2]; 8: uint8[2]

microsoft.FusedConv {"activation":"Relu"}
  inputs [2, 3, 4, 5]; [6, 3, 3, 3]; [6]; [2, 6, 2, 3]
  outputs [2, 6, 2, 3]
  invalid 0: [1, 3, 4, 5]; 0: [2, 1, 4, 5]; 0: [2, 3, 1, 5]; 0: [3, 4, 5]; 1: [1, 3, 3, 3]

microsoft.ConvTransposeWithDynamicPads
  inputs [2, 3, 4, 5]; [3, 6, 3, 3]; int64[4] = 1, 1, 1, 1; [6]
  outputs [2, 6, 4, 5]
  invalid 0: [2, 1, 4, 5]; 0: [3, 4, 5]; 0: []; 1: [3, 1, 3, 3]; 1: []; 2: int64[] = 1
  invalid 2: int64[4] = 9, 9, 9, 9

microsoft.QLinearConv {"channels_last":1}
  inputs uint8[2, 4, 5, 3]; []; uint8[]; uint8[6, 3, 3, 3]; [6]; uint8[6]; []; uint8[]; int32[6]
  outputs [2, 2, 3, 6]
  invalid 0: uint8[2, 4, 5, 1]; 0: uint8[4, 5, 3]; 1: [2]; 2: uint8[2]; 3: uint8[1, 3, 3, 3]
  invalid 3: uint8[6, 3, 6, 3]; 5: uint8[5]; 6: [2]; 7: uint8[2]; 8: int32[1]

microsoft.NhwcMaxPool {"kernel_shape":[2,2]}
  inputs uint8[2, 4, 5, 3]
  outputs [2, 3, 4, 3]
  invalid 0: uint8[4, 5, 3]; 0: uint8[]

microsoft.MaxpoolWithMask {"kernel_shape":[2,2]}
  inputs [2, 3, 4, 5]; int32[2, 3, 4, 5]
  outputs [2, 3, 3, 4]
  invalid 0: [2, 3, 1, 5]; 0: [3, 4, 5]; 0: []

microsoft.QLinearAveragePool {"kernel_shape":[2,2]}
  inputs uint8[2, 3, 4, 5]; []; uint8[]; []; uint8[]
  outputs [2, 3, 3, 4]
  invalid 0: uint8[3, 4, 5]; 0: uint8[]; 1: [2]; 2: uint8[2]; 3: [2]; 4: uint8[2]

microsoft.QLinearGlobalAveragePool
  inputs uint8[2, 3, 4, 5]; []; uint8[]; []; uint8[]
  outputs [2, 3, 1, 1]
  invalid 0: uint8[]; 1: [2]; 2: uint8[2]; 3: [2]; 4: uint8[2]

microsoft.CropAndResize
  inputs [2, 3, 4, 5]; [3, 4]; int32[3] = 1, 1, 1; int32[2] = 2, 3
  outputs [3, 3, 2, 3]
  invalid 0: [3, 4, 5]; 1: [1, 4]; 1: [3, 1]; 1: [4]; 2: int32[] = 1; 3: int32[1] = 2; 3: int32[] = 2
  invalid 0: [1, 3, 4, 5]; 3: int32[2] = 0, 3

microsoft.QLinearAdd
  inputs uint8[2, 3]; []; uint8[]; uint8[3]; []; uint8[]; []; uint8[]
  outputs [2, 3]
  invalid 0: uint8[2, 2]; 1: [2]; 2: uint8[2]; 4: [2]; 5: uint8[2]; 6: [2]; 7: uint8[2]

microsoft.QLinearMul
  inputs uint8[2, 3]; []; uint8[]; uint8[3]; []; uint8[]; []; uint8[]
  outputs [2, 3]
  invalid 0: uint8[2, 2]; 1: [2]; 2: uint8[2]; 4: [2]; 5: uint8[2]; 6: [2]; 7: uint8[2]

microsoft.QLinearWhere
  inputs bool[2, 3]; uint8[2, 3]; []; uint8[]; uint8[3]; []; uint8[]; []; uint8[]
  outputs [2, 3]
  invalid 0: bool[3, 3]

microsoft.QLinearLeakyRelu
  inputs uint8[2, 3]; []; uint8[]; []; uint8[]
  outputs [2, 3]
  invalid 1: [2]; 2: uint8[2]; 3: [2]; 4: uint8[2]

microsoft.QLinearSigmoid
  inputs uint8[2, 3]; []; uint8[]; []; uint8[]
  outputs [2, 3]
  invalid 1: [2]; 2: uint8[2]; 3: [2]; 4: uint8[2]

microsoft.QLinearSoftmax {"opset":13,"axis":1}
  inputs uint8[2, 3]; []; uint8[]; []; uint8[]
  outputs [2, 3]
  invalid 0: uint8[3]; 0: uint8[]

microsoft.QLinearConcat {"axis":1}
  inputs []; uint8[]; uint8[2, 3]; []; uint8[]; uint8[2, 4]; []; uint8[]
  outputs [2, 7]
  invalid 2: uint8[1, 3]; 2: uint8[3]; 2: uint8[1, 2, 3]; 2: uint8[]

microsoft.QuantizeLinear {"axis":1}
  inputs [2, 3]; [3]; uint8[3]
  outputs [2, 3]
  invalid 0: [2, 1]; 0: [3]; 0: []; 1: [1]; 2: uint8[1]

microsoft.QuantizeLinear
  inputs [2, 3]; []; uint8[]
  outputs [2, 3]
  invalid 1: [2]; 2: uint8[2]

microsoft.DequantizeLinear {"axis":0}
  inputs uint8[2, 3]; [2]; uint8[2]
  outputs [2, 3]
  invalid 0: uint8[1, 3]; 0: uint8[]; 1: [1]; 2: uint8[1]

microsoft.ExpandDims
  inputs [2, 3]; int32[] = 2
  outputs [2, 3, 1]
  invalid 0: [3]; 1: int32[2] = 2, 2

microsoft.Inverse
  inputs [2, 3, 3]
  outputs [2, 3, 3]
  invalid 0: []

microsoft.Range
  inputs int64[] = 1; int64[] = 7; int64[] = 2
  outputs [3]
  invalid 0: int64[2] = 1, 1; 1: int64[2] = 7, 7; 2: int64[2] = 2, 2; 2: int64[] = 0

microsoft.Trilu
  inputs [2, 3]; int64[] = 1
  outputs [2, 3]
  invalid 0: [3]; 1: int64[2] = 1, 1

microsoft.UnfoldTensor {"size":3,"step":2}
  inputs [2, 3]
  outputs [2, 1, 3]
  invalid 0: [2]; 0: []

microsoft.GreedySearch {"eos_token_id":1,"pad_token_id":1,"vocab_size":6}
  inputs int32[2, 3]; int32[1] = 5; int32[1] = 1; [1]; int32[6]; int32[2, 6]; int32[2, 3]
  outputs [2, 5]
  invalid 0: int32[1, 3]; 0: int32[2, 1]; 0: int32[2, 6]; 0: int32[3]; 1: int32[2] = 5, 5
  invalid 2: int32[2] = 1, 1; 4: int32[1]; 4: int32[]; 5: int32[2, 1]; 5: int32[6]; 6: int32[3]

microsoft.Sampling {"eos_token_id":1,"pad_token_id":1,"vocab_size":6}
  inputs int32[2, 3]; int32[1] = 5; int32[1] = 1; [1]; int32[6]; int32[2, 6]; int32[2, 3]; int32[2, 6]
  inputs int32[1]
  outputs [2, 5]
  invalid 0: int32[1, 3]; 0: int32[2, 1]; 0: int32[2, 6]; 0: int32[3]; 1: int32[2] = 5, 5
  invalid 2: int32[2] = 1, 1; 4: int32[1]; 4: int32[]; 5: int32[2, 1]; 5: int32[6]; 6: int32[3]
  invalid 7: int32[1, 6]; 7: int32[2, 1]; 7: int32[6]

microsoft.BeamSearch {"eos_token_id":1,"pad_token_id":1,"vocab_size":6}
  inputs int32[2, 3]; int32[1] = 5; int32[1] = 1; int32[1] = 2; int32[1] = 2; [1]; [1]; int32[6]
  inputs int32[2, 6]; int32[2, 3]
  outputs [2, 2, 5]; [2, 2]; [2, 2, 2, 6]
  invalid 0: int32[1, 3]; 0: int32[2, 1]; 0: int32[2, 6]; 0: int32[3]; 1: int32[2] = 5, 5
  invalid 2: int32[2] = 1, 1; 3: int32[2] = 2, 2; 4: int32[2] = 2, 2; 5: [2]; 7: int32[1]; 7: int32[]
  invalid 8: int32[2, 1]; 8: int32[6]; 9: int32[3]; 3: int32[1] = 0; 3: int32[1] = 1; 4: int32[1] = 0

microsoft.WhisperBeamSearch {"eos_token_id":1,"pad_token_id":1,"vocab_size":6,"model_type":2,"decoder_start_token_id":2}
  inputs [2, 4, 3]; int32[1] = 5; int32[1] = 1; int32[1] = 2; int32[1] = 2; [1]; [1]; int32[6]; int32[2, 6]
  inputs _; int32[2, 3]
  outputs [2, 2, 5]; [2, 2]
  invalid 0: [1, 4, 3]; 0: [4, 3]; 1: int32[2] = 5, 5; 2: int32[2] = 1, 1; 3: int32[2] = 2, 2
  invalid 4: int32[2] = 2, 2; 5: [2]; 7: int32[1]; 7: int32[]; 8: int32[2, 1]; 8: int32[6]
  invalid 10: int32[1, 2, 3]; 10: int32[2, 6]; 3: int32[1] = 0; 3: int32[1] = 1; 4: int32[1] = 0

onnx.ImageScaler {"scale":1.0,"bias":[1.0,2.0,3.0]}
  inputs [2, 3, 4, 5]
  outputs [2, 3, 4, 5]
  invalid 0: [2, 1, 4, 5]; 0: [3, 4, 5]

onnx.Crop {"border":[1,2,1,1]}
  inputs [2, 3, 4, 3]
  outputs [2, 3, 1, 1]
  invalid 0: [3, 4, 3]; 0: [2, 3, 1, 3]; 0: [2, 3, 4, 1]

onnx.Crop {"border":[1,2,1,1],"scale":[2,2]}
  inputs [2, 3, 4, 3]
  outputs [2, 3, 2, 2]
  invalid 0: [3, 4, 3]; 0: [2, 3, 1, 3]; 0: [2, 3, 4, 1]

onnx.SimplifiedLayerNormalization
  inputs [2, 3, 4]; [4]
  outputs [2, 3, 4]; [2, 3, 1]
  invalid 0: [2, 3, 1]; 0: []

nchwc.AveragePool {"kernel_shape":[2,2]}
  inputs [2, 16, 4, 5]
  outputs [2, 16, 3, 4]
  invalid 0: [2, 1, 4, 5]; 0: [16, 4, 5]

nchwc.MaxPool {"kernel_shape":[2,2]}
  inputs [2, 16, 4, 5]
  outputs [2, 16, 3, 4]
  invalid 0: [2, 1, 4, 5]; 0: [16, 4, 5]

nchwc.GlobalAveragePool
  inputs [2, 16, 4, 5]
  outputs [2, 16, 1, 1]
  invalid 0: [2, 1, 4, 5]; 0: [16, 4, 5]

nchwc.GlobalMaxPool
  inputs [2, 16, 4, 5]
  outputs [2, 16, 1, 1]
  invalid 0: [2, 1, 4, 5]; 0: [16, 4, 5]

nchwc.Conv
  inputs [2, 16, 4, 5]; [16, 16, 3, 3]; [16]; [2, 16, 2, 3]
  outputs [2, 16, 2, 3]
  invalid 0: [1, 16, 4, 5]; 0: [2, 1, 4, 5]; 0: [2, 16, 1, 5]; 0: [16, 4, 5]; 1: [1, 16, 3, 3]
  invalid 1: [32, 16, 3, 3]

nchwc.ReorderOutput {"channels":12}
  inputs [2, 16, 4, 5]
  outputs [2, 12, 4, 5]
  invalid 0: [2, 1, 4, 5]; 0: [16, 4, 5]

nchwc.Upsample {"scales":[1,1,2,2]}
  inputs [2, 16, 4, 5]
  outputs [2, 16, 8, 10]
  invalid 0: [2, 1, 4, 5]; 0: [16, 4, 5]

microsoft.GroupQueryAttention {"num_heads":2,"kv_num_heads":1,"do_rotary":1}
  inputs [2, 3, 64]; _; _; [2, 1, 4, 16]; [2, 1, 4, 16]; int32[2]; int32[] = 7; [8, 8]; [8, 8]; _; _; _; _
  inputs _; _; _; int32[2]
  outputs [2, 3, 32]; [2, 1, 7, 16]; [2, 1, 7, 16]
  invalid 0: [1, 3, 64]; 0: [2, 3, 1]; 0: [2, 3, 63]; 0: [3, 64]; 3: [2, 2, 4, 16]; 3: [2, 1, 1, 16]
  invalid 3: [1, 4, 16]; 4: [1, 1, 4, 16]; 4: [2, 2, 4, 16]; 4: [2, 1, 4, 1]; 4: [1, 4, 16]; 5: int32[1]
  invalid 5: int32[]; 6: int32[2] = 7, 7; 7: [1, 8]; 16: int32[1]; 0: [2, 11, 64]; 6: int32[] = 0
  invalid 6: int32[] = 14

microsoft.GroupQueryAttention {"num_heads":2,"kv_num_heads":1,"do_rotary":1}
  inputs [2, 3, 64]; _; _; [2, 1, 8, 16]; [2, 1, 8, 16]; int32[2]; int32[] = 4; [8, 8]; [8, 8]; _; _; _; _
  inputs _; _; _; int32[2]
  outputs [2, 3, 32]; [2, 1, 8, 16]; [2, 1, 8, 16]
  invalid 0: [1, 3, 64]; 0: [2, 3, 1]; 0: [2, 3, 63]; 0: [3, 64]; 3: [2, 2, 8, 16]; 3: [2, 1, 1, 16]
  invalid 3: [1, 8, 16]; 4: [1, 1, 8, 16]; 4: [2, 2, 8, 16]; 4: [2, 1, 8, 1]; 4: [1, 8, 16]; 5: int32[1]
  invalid 5: int32[]; 6: int32[2] = 4, 4; 7: [1, 8]; 16: int32[1]; 0: [2, 6, 64]; 6: int32[] = 0
  invalid 6: int32[] = 12

microsoft.GroupQueryAttention {"num_heads":2,"kv_num_heads":1,"do_rotary":1}
  inputs [1, 2, 64]; _; _; [1, 1, 8, 16]; [1, 1, 8, 16]; int32[1] = 5; int32[] = 6; [6, 8]; [6, 8]
  outputs [1, 2, 32]; [1, 1, 8, 16]; [1, 1, 8, 16]
  invalid 0: [2, 2, 64]; 0: [1, 2, 1]; 0: [1, 2, 63]; 0: [1, 2, 65]; 0: [2, 64]; 3: [1, 2, 8, 16]
  invalid 3: [1, 1, 1, 16]; 3: [1, 8, 16]; 4: [2, 1, 8, 16]; 4: [1, 2, 8, 16]; 4: [1, 1, 8, 1]
  invalid 4: [1, 8, 16]; 5: int32[2] = 5, 5; 5: int32[] = 5; 6: int32[2] = 6, 6; 7: [1, 8]; 0: [1, 10, 64]
  invalid 3: [1, 1, 1, 16] & 4: [1, 1, 1, 16]; 6: int32[] = 0; 6: int32[] = 7; 5: int32[1] = 0
  invalid 5: int32[1] = 6

microsoft.GatedDeltaNet {"update_rule":"linear"}
  inputs [4, 2, 5]; [4, 2, 5]; [4, 4, 6]; _; _; _; [2, 4, 6, 5]
  outputs [4, 4, 6]; [2, 4, 6, 5]
  invalid 0: [1, 2, 5]; 0: [4, 1, 5]; 0: [4, 2, 1]; 0: [2, 5]; 0: [1, 4, 2, 5]; 2: [4, 1, 6]; 2: [4, 8, 6]
  invalid 6: [4, 6, 5]; 6: [3, 4, 6, 5]

microsoft.Attention {"num_heads":2}
  inputs [2, 3, 5]; [5, 12]; [12]; _; _; [1, 1, 3, 3]
  outputs [2, 3, 4]
  invalid 0: [2, 1, 5]; 0: [2, 3, 1]; 0: [3, 5]; 1: [5, 1]; 1: [12]; 2: []; 5: [1, 1, 3, 1]; 5: [1, 3, 3]

microsoft.CausalConvWithState
  inputs [2, 3, 5]; [3, 1, 4]
  outputs [2, 3, 5]; [2, 3, 3]
  invalid 0: [2, 1, 5]; 0: [3, 5]; 1: [3, 2, 4]; 1: [1, 4]

microsoft.GatherBlockQuantized {"block_size":16,"bits":8}
  inputs uint8[5, 24]; int64[2] = 4, 4; [5, 2]; uint8[5, 2]
  outputs [2, 24]
  invalid 0: uint8[1, 24]; 0: uint8[24]; 0: uint8[1, 5, 24]; 0: uint8[]; 2: [2]; 3: uint8[1, 2]; 3: uint8[2]
`;
