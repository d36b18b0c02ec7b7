#include <ATen/ops/attention.h>
#include <torch/nn/impl/TracedCall.h>
#include <torch/nn/impl/Weights.h>
#include <torch/nn/modules/attention.h>

namespace torch::nn {
namespace functional {

MultiheadAttentionForwardFuncOptions::MultiheadAttentionForwardFuncOptions(
    int64_t embed_dim_to_check, int64_t num_heads, Tensor in_proj_weight, Tensor in_proj_bias,
    Tensor bias_k, Tensor bias_v, bool add_zero_attn, double dropout_p, Tensor out_proj_weight,
    Tensor out_proj_bias)
    : embed_dim_to_check_(embed_dim_to_check),
      num_heads_(num_heads),
      in_proj_weight_(std::move(in_proj_weight)),
      in_proj_bias_(std::move(in_proj_bias)),
      bias_k_(std::move(bias_k)),
      bias_v_(std::move(bias_v)),
      add_zero_attn_(add_zero_attn),
      dropout_p_(dropout_p),
      out_proj_weight_(std::move(out_proj_weight)),
      out_proj_bias_(std::move(out_proj_bias)) {}

std::tuple<Tensor, Tensor> multi_head_attention_forward(
    const Tensor& query, const Tensor& key, const Tensor& value,
    const MultiheadAttentionForwardFuncOptions& options) {
  const auto& o = options;
  return at::_multi_head_attention_forward(
      query, key, value, o.embed_dim_to_check(), o.num_heads(), o.in_proj_weight(),
      o.in_proj_bias(), o.bias_k(), o.bias_v(), o.add_zero_attn(), o.dropout_p(),
      o.out_proj_weight(), o.out_proj_bias(), o.training(), o.key_padding_mask(), o.need_weights(),
      o.attn_mask(), o.use_separate_proj_weight(), o.q_proj_weight(), o.k_proj_weight(),
      o.v_proj_weight(), o.static_k(), o.static_v(), o.average_attn_weights());
}

}  // namespace functional

MultiheadAttentionImpl::MultiheadAttentionImpl(int64_t embed_dim, int64_t num_heads)
    : MultiheadAttentionImpl(MultiheadAttentionOptions(embed_dim, num_heads)) {}

MultiheadAttentionImpl::MultiheadAttentionImpl(const MultiheadAttentionOptions& settings)
    : options(settings) {
  MultiheadAttentionImpl::reset();
}

void MultiheadAttentionImpl::reset() {
  const int64_t width = options.embed_dim(), heads = options.num_heads();
  TORCH_CHECK(width > 0 && heads > 0 && width % heads == 0, width,
              " features cannot be shared among ", heads, " heads");
  head_dim = width / heads;
  const bool stacked = _qkv_same_embed_dim = options.kdim() == width && options.vdim() == width;
  const auto add = [&](const char* name, bool wanted, IntArrayRef sizes) {
    return register_parameter(name, impl::empty_if(wanted, sizes));
  };
  in_proj_weight = add("in_proj_weight", stacked, {3 * width, width});
  q_proj_weight = add("q_proj_weight", !stacked, {width, width});
  k_proj_weight = add("k_proj_weight", !stacked, {width, options.kdim()});
  v_proj_weight = add("v_proj_weight", !stacked, {width, options.vdim()});
  in_proj_bias = add("in_proj_bias", options.bias(), 3 * width);
  bias_k = add("bias_k", options.add_bias_kv(), {1, 1, width});
  bias_v = add("bias_v", options.add_bias_kv(), {1, 1, width});
  out_proj = register_module("out_proj", Linear(LinearOptions(width, width).bias(options.bias())));
  _reset_parameters();
}

void MultiheadAttentionImpl::_reset_parameters() {
  for (const Tensor& weight : {in_proj_weight, q_proj_weight, k_proj_weight, v_proj_weight}) {
    if (weight.defined()) init::xavier_uniform_(weight);
  }
  for (const Tensor& bias : {in_proj_bias, out_proj->bias}) {
    if (bias.defined()) init::zeros_(bias);
  }
  for (const Tensor& extra : {bias_k, bias_v}) {
    if (extra.defined()) init::xavier_normal_(extra);
  }
}

std::tuple<Tensor, Tensor> MultiheadAttentionImpl::forward(
    const Tensor& query, const Tensor& key, const Tensor& value, const Tensor& key_padding_mask,
    bool need_weights, const Tensor& attn_mask, bool average_attn_weights) {
  const impl::TracedCall call(*this);
  return at::_multi_head_attention_forward(
      query, key, value, options.embed_dim(), options.num_heads(), in_proj_weight, in_proj_bias,
      bias_k, bias_v, options.add_zero_attn(), options.dropout(), out_proj->weight, out_proj->bias,
      is_training(), key_padding_mask, need_weights, attn_mask, !_qkv_same_embed_dim, q_proj_weight,
      k_proj_weight, v_proj_weight, {}, {}, average_attn_weights);
}

void MultiheadAttentionImpl::pretty_print(std::ostream& out) const {
  out << "torch::nn::MultiheadAttention";
}

Module::ForwardDefaults MultiheadAttentionImpl::forward_defaults() const {
  return {
      {3, AnyValue(Tensor())}, {4, AnyValue(true)}, {5, AnyValue(Tensor())}, {6, AnyValue(true)}};
}

}  // namespace torch::nn
