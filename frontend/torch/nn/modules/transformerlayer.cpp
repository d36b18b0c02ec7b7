#include <ATen/ops/activation.h>
#include <torch/nn/impl/TracedCall.h>
#include <torch/nn/modules/transformerlayer.h>

namespace torch::nn {
namespace {

// Nobody sees the weights, so the fused kernel may be used.
Tensor attend(const MultiheadAttention& attention, const Tensor& from, const Tensor& to,
              const Tensor& mask, const Tensor& padding) {
  return std::get<0>(attention(from, to, to, padding, /*need_weights=*/false, mask));
}

}  // namespace

TransformerEncoderLayerOptions::TransformerEncoderLayerOptions(int64_t d_model, int64_t nhead)
    : d_model_(d_model), nhead_(nhead) {}

namespace impl {

Module::ForwardDefaults no_masks(unsigned first, unsigned end) {
  Module::ForwardDefaults defaults;
  for (unsigned place = first; place < end; ++place)
    defaults.emplace_back(place, AnyValue(Tensor()));
  return defaults;
}

TransformerLayer::TransformerLayer(TransformerEncoderLayerOptions settings)
    : options(std::move(settings)) {}

MultiheadAttention TransformerLayer::add_attention(const char* name) {
  return register_module(
      name, MultiheadAttention(MultiheadAttentionOptions(options.d_model(), options.nhead())
                                   .dropout(options.dropout())));
}

LayerNorm TransformerLayer::add_norm(const char* name) {
  return register_module(name, LayerNorm(LayerNormOptions({options.d_model()})));
}

Dropout TransformerLayer::add_dropout(const char* name) {
  return register_module(name, Dropout(options.dropout()));
}

void TransformerLayer::add_network() {
  linear1 = register_module("linear1", Linear(options.d_model(), options.dim_feedforward()));
  dropout = add_dropout("dropout");
  linear2 = register_module("linear2", Linear(options.dim_feedforward(), options.d_model()));
}

Tensor TransformerLayer::feed_forward(const Tensor& input) {
  Tensor hidden = linear1(input);
  if (const auto* own = std::get_if<std::function<Tensor(const Tensor&)>>(&options.activation())) {
    hidden = (*own)(hidden);
  } else {
    hidden = std::holds_alternative<enumtype::kGELU>(options.activation()) ? at::gelu(hidden)
                                                                           : hidden.relu();
  }
  return linear2(dropout(hidden));
}

}  // namespace impl

TransformerEncoderLayerImpl::TransformerEncoderLayerImpl(int64_t d_model, int64_t nhead)
    : TransformerEncoderLayerImpl(TransformerEncoderLayerOptions(d_model, nhead)) {}

TransformerEncoderLayerImpl::TransformerEncoderLayerImpl(TransformerEncoderLayerOptions settings)
    : Cloneable(std::move(settings)) {
  TransformerEncoderLayerImpl::reset();
}

void TransformerEncoderLayerImpl::reset() {
  self_attn = add_attention("self_attn");
  add_network();
  norm1 = add_norm("norm1");
  norm2 = add_norm("norm2");
  dropout1 = add_dropout("dropout1");
  dropout2 = add_dropout("dropout2");
}

void TransformerEncoderLayerImpl::reset_parameters() {
  self_attn->_reset_parameters();
  for (const Linear& linear : {linear1, linear2}) linear->reset_parameters();
  for (const LayerNorm& norm : {norm1, norm2}) norm->reset_parameters();
}

Tensor TransformerEncoderLayerImpl::forward(const Tensor& src, const Tensor& src_mask,
                                            const Tensor& src_key_padding_mask) {
  const impl::TracedCall call(*this);
  const Tensor x =
      norm1(src + dropout1(attend(self_attn, src, src, src_mask, src_key_padding_mask)));
  return norm2(x + dropout2(feed_forward(x)));
}

Module::ForwardDefaults TransformerEncoderLayerImpl::forward_defaults() const {
  return impl::no_masks(1, 3);
}

TransformerDecoderLayerImpl::TransformerDecoderLayerImpl(int64_t d_model, int64_t nhead)
    : TransformerDecoderLayerImpl(TransformerDecoderLayerOptions(d_model, nhead)) {}

TransformerDecoderLayerImpl::TransformerDecoderLayerImpl(TransformerDecoderLayerOptions settings)
    : Cloneable(std::move(settings)) {
  TransformerDecoderLayerImpl::reset();
}

void TransformerDecoderLayerImpl::reset() {
  self_attn = add_attention("self_attn");
  multihead_attn = add_attention("multihead_attn");
  add_network();
  norm1 = add_norm("norm1");
  norm2 = add_norm("norm2");
  norm3 = add_norm("norm3");
  dropout1 = add_dropout("dropout1");
  dropout2 = add_dropout("dropout2");
  dropout3 = add_dropout("dropout3");
}

void TransformerDecoderLayerImpl::reset_parameters() {
  for (const MultiheadAttention& attention : {self_attn, multihead_attn})
    attention->_reset_parameters();
  for (const Linear& linear : {linear1, linear2}) linear->reset_parameters();
  for (const LayerNorm& norm : {norm1, norm2, norm3}) norm->reset_parameters();
}

Tensor TransformerDecoderLayerImpl::forward(const Tensor& tgt, const Tensor& memory,
                                            const Tensor& tgt_mask, const Tensor& memory_mask,
                                            const Tensor& tgt_key_padding_mask,
                                            const Tensor& memory_key_padding_mask) {
  const impl::TracedCall call(*this);
  Tensor x = norm1(tgt + dropout1(attend(self_attn, tgt, tgt, tgt_mask, tgt_key_padding_mask)));
  x = norm2(x + dropout2(attend(multihead_attn, x, memory, memory_mask, memory_key_padding_mask)));
  return norm3(x + dropout3(feed_forward(x)));
}

Module::ForwardDefaults TransformerDecoderLayerImpl::forward_defaults() const {
  return impl::no_masks(2, 6);
}

}  // namespace torch::nn
