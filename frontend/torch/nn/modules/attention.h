/// \file
/// Multi-head attention. Sequences are [length, batch, features], or [length, features] for one.
///
/// A Bool mask is true where attention is forbidden, and a real one is added to the scores.
#pragma once

#include <torch/nn/modules/linear.h>

namespace torch::nn {

/// The settings of MultiheadAttention.
struct MultiheadAttentionOptions {
  /// With these sizes.
  MultiheadAttentionOptions(int64_t embed_dim, int64_t num_heads)
      : embed_dim_(embed_dim), num_heads_(num_heads), kdim_(embed_dim), vdim_(embed_dim) {}

  /// How many features the queries and the result have.
  TORCH_ARG(int64_t, embed_dim);
  /// How many heads those are shared among.
  TORCH_ARG(int64_t, num_heads);
  /// The probability of dropout on the attention weights.
  TORCH_ARG(double, dropout) = 0.0;
  /// Whether the projections have biases.
  TORCH_ARG(bool, bias) = true;
  /// Whether it learns one more key and value.
  TORCH_ARG(bool, add_bias_kv) = false;
  /// Whether it adds a key and a value of zeros.
  TORCH_ARG(bool, add_zero_attn) = false;
  /// How many features the keys have.
  TORCH_ARG(int64_t, kdim);
  /// How many features the values have.
  TORCH_ARG(int64_t, vdim);
};

namespace functional {

/// The settings and the weights of multi_head_attention_forward().
struct MultiheadAttentionForwardFuncOptions {
  /// With what has no default.
  MultiheadAttentionForwardFuncOptions(int64_t embed_dim_to_check, int64_t num_heads,
                                       Tensor in_proj_weight, Tensor in_proj_bias, Tensor bias_k,
                                       Tensor bias_v, bool add_zero_attn, double dropout_p,
                                       Tensor out_proj_weight, Tensor out_proj_bias);

  /// \name As in MultiheadAttentionImpl, its options and its forward()
  /// @{
  TORCH_ARG(int64_t, embed_dim_to_check);
  TORCH_ARG(int64_t, num_heads);
  TORCH_ARG(Tensor, in_proj_weight);
  TORCH_ARG(Tensor, in_proj_bias);
  TORCH_ARG(Tensor, bias_k);
  TORCH_ARG(Tensor, bias_v);
  TORCH_ARG(bool, add_zero_attn);
  TORCH_ARG(double, dropout_p);
  TORCH_ARG(Tensor, out_proj_weight);
  TORCH_ARG(Tensor, out_proj_bias);
  TORCH_ARG(bool, training) = true;
  TORCH_ARG(Tensor, key_padding_mask);
  TORCH_ARG(bool, need_weights) = true;
  TORCH_ARG(Tensor, attn_mask);
  TORCH_ARG(bool, use_separate_proj_weight) = false;
  TORCH_ARG(Tensor, q_proj_weight);
  TORCH_ARG(Tensor, k_proj_weight);
  TORCH_ARG(Tensor, v_proj_weight);
  TORCH_ARG(bool, average_attn_weights) = true;
  /// @}

  /// Keys that are projected already, as [batch * heads, length, features].
  TORCH_ARG(Tensor, static_k);
  /// Values that are projected already.
  TORCH_ARG(Tensor, static_v);
};

/// What MultiheadAttentionImpl::forward() computes.
std::tuple<Tensor, Tensor> multi_head_attention_forward(
    const Tensor& query, const Tensor& key, const Tensor& value,
    const MultiheadAttentionForwardFuncOptions& options);

}  // namespace functional

/// Lets each query take a mean of the values, weighted by how well it matches their keys.
struct MultiheadAttentionImpl : Cloneable<MultiheadAttentionImpl> {
  /// With the usual settings.
  MultiheadAttentionImpl(int64_t embed_dim, int64_t num_heads);
  /// With these settings.
  explicit MultiheadAttentionImpl(const MultiheadAttentionOptions& settings);

  void reset() override;
  /// Draws the input's projections and the extra key and value, and zeroes the biases.
  void _reset_parameters();
  /// Returns the result and, if they are needed, the weights, which takes longer.
  /// `key_padding_mask` is [batch, keys], and `attn_mask` [queries, keys] or [batch * heads, ...].
  std::tuple<Tensor, Tensor> forward(const Tensor& query, const Tensor& key, const Tensor& value,
                                     const Tensor& key_padding_mask = {}, bool need_weights = true,
                                     const Tensor& attn_mask = {},
                                     bool average_attn_weights = true);
  void pretty_print(std::ostream& out) const override;

  MultiheadAttentionOptions options;  ///< Its settings.
  int64_t head_dim = 0;               ///< How many features each head has.
  bool _qkv_same_embed_dim = true;    ///< Whether the three projections are stacked.
  Tensor in_proj_weight;              ///< The projections of queries, keys and values, if stacked.
  Tensor q_proj_weight;               ///< That of the queries, if not.
  Tensor k_proj_weight;               ///< That of the keys, if not.
  Tensor v_proj_weight;               ///< That of the values, if not.
  Tensor in_proj_bias;                ///< Their biases, always stacked.
  Tensor bias_k;                      ///< The extra key, if there is one.
  Tensor bias_v;                      ///< The extra value, if there is one.
  Linear out_proj = nullptr;          ///< Mixes the heads' results.

 protected:
  ForwardDefaults forward_defaults() const override;
};
using MultiheadAttention = ModuleHolder<MultiheadAttentionImpl>;  ///< Its holder.

}  // namespace torch::nn
