# Attention. ../README.md explains the fields.

- func: scaled_dot_product_attention(Tensor query, Tensor key, Tensor value, Tensor? attn_mask=None, float dropout_p=0.0, bool is_causal=False, *, float? scale=None, bool enable_gqa=False) -> Tensor
  doc: Averages the values, weighted by the softmax of each query's scaled products with the keys.
  module: nn
  tags: nondeterministic_seeded

- func: _multi_head_attention_forward(Tensor query, Tensor key, Tensor value, int embed_dim_to_check, int num_heads, Tensor? in_proj_weight, Tensor? in_proj_bias, Tensor? bias_k, Tensor? bias_v, bool add_zero_attn, float dropout_p, Tensor out_proj_weight, Tensor? out_proj_bias, bool training=True, Tensor? key_padding_mask=None, bool need_weights=True, Tensor? attn_mask=None, bool use_separate_proj_weight=False, Tensor? q_proj_weight=None, Tensor? k_proj_weight=None, Tensor? v_proj_weight=None, Tensor? static_k=None, Tensor? static_v=None, bool average_attn_weights=True, bool is_causal=False) -> (Tensor, Tensor)
  doc: >
    All of `MultiheadAttention`: its output, and its weights if they are needed. PyTorch has no such
    operator, and writes the function once in each language.
  module: nn

- func: _safe_softmax(Tensor self, int dim, ScalarType? dtype=None) -> Tensor
  doc: A softmax that gives zeros where a whole row is minus infinity.
  dispatch:
    CompositeExplicitAutograd: _safe_softmax

- func: _scaled_dot_product_flash_attention_for_cpu(Tensor query, Tensor key, Tensor value, float dropout_p=0.0, bool is_causal=False, *, Tensor? attn_mask=None, float? scale=None) -> (Tensor output, Tensor logsumexp)
  doc: >
    Attention by blocks of queries, which never holds all the weights. It also returns the logarithm
    of each softmax's divisor.
  dispatch:
    CPU, Meta: _scaled_dot_product_flash_attention_for_cpu
  tags: nondeterministic_seeded

- func: _scaled_dot_product_flash_attention_for_cpu_backward(Tensor grad_out, Tensor query, Tensor key, Tensor value, Tensor out, Tensor logsumexp, float dropout_p, bool is_causal, *, Tensor? attn_mask=None, float? scale=None) -> (Tensor grad_query, Tensor grad_key, Tensor grad_value)
  doc: The gradients of attention by blocks, which works the weights out again.
  dispatch:
    CPU, Meta: _scaled_dot_product_flash_attention_for_cpu_backward
