# The derivatives of ATen/native/attention. ../README.md explains the fields.

- name: _safe_softmax
  self: _softmax_backward_data(grad, result, dim, self.scalar_type())

- name: _scaled_dot_product_flash_attention_for_cpu
  outputs: output
  query, key, value: >
    _scaled_dot_product_flash_attention_for_cpu_backward(grad, query, key, value, output, logsumexp,
    dropout_p, is_causal, attn_mask, scale)
