#include <ATen/ops/factories.h>
#include <torch/nn/impl/TracedCall.h>
#include <torch/nn/init.h>
#include <torch/nn/modules/transformer.h>

#include <limits>

namespace torch::nn {
namespace {

// In these three, `stack` is an encoder or a decoder.
template <class Stack>
void build_stack(Stack& stack, const Module& layer) {
  stack.layers = stack.register_module("layers", ModuleList());
  for (int64_t i = 0; i < stack.options.num_layers(); ++i) stack.layers->push_back(layer.clone());
  stack.norm = stack.options.norm().clone();
  if (!stack.norm.is_empty()) stack.register_module("norm", stack.norm.ptr());
}

template <class Layer, class Stack>
void redraw_stack(Stack& stack) {
  for (const auto& layer : *stack.layers) impl::module_cast<Layer>(layer)->reset_parameters();
  if (stack.norm.is_empty() || stack.options.norm().is_empty()) return;
  stack.norm = stack.options.norm().clone();
  stack.replace_module("norm", stack.norm.ptr());
}

template <class Layer, class Stack, class... Rest>
Tensor run_stack(Stack& stack, Tensor x, const Rest&... rest) {
  for (const auto& layer : *stack.layers)
    x = impl::call_with_hooks(*impl::module_cast<Layer>(layer), x, rest...);
  return stack.norm.is_empty() ? x : stack.norm.forward(x);
}

}  // namespace

TransformerEncoderOptions::TransformerEncoderOptions(TransformerEncoderLayer encoder_layer,
                                                     int64_t num_layers)
    : encoder_layer_(std::move(encoder_layer)), num_layers_(num_layers) {}

TransformerEncoderOptions::TransformerEncoderOptions(
    const TransformerEncoderLayerOptions& layer_options, int64_t num_layers)
    : encoder_layer_(layer_options), num_layers_(num_layers) {}

TransformerEncoderImpl::TransformerEncoderImpl(TransformerEncoderLayer encoder_layer,
                                               int64_t num_layers)
    : TransformerEncoderImpl(TransformerEncoderOptions(std::move(encoder_layer), num_layers)) {}

TransformerEncoderImpl::TransformerEncoderImpl(TransformerEncoderOptions settings)
    : options(std::move(settings)) {
  TransformerEncoderImpl::reset();
}

void TransformerEncoderImpl::reset() { build_stack(*this, *options.encoder_layer()); }

void TransformerEncoderImpl::reset_parameters() {
  redraw_stack<TransformerEncoderLayerImpl>(*this);
}

Tensor TransformerEncoderImpl::forward(const Tensor& src, const Tensor& src_mask,
                                       const Tensor& src_key_padding_mask) {
  const impl::TracedCall call(*this);
  return run_stack<TransformerEncoderLayerImpl>(*this, src, src_mask, src_key_padding_mask);
}

Module::ForwardDefaults TransformerEncoderImpl::forward_defaults() const {
  return impl::no_masks(1, 3);
}

TransformerDecoderOptions::TransformerDecoderOptions(TransformerDecoderLayer decoder_layer,
                                                     int64_t num_layers)
    : decoder_layer_(std::move(decoder_layer)), num_layers_(num_layers) {}

TransformerDecoderOptions::TransformerDecoderOptions(
    const TransformerDecoderLayerOptions& layer_options, int64_t num_layers)
    : decoder_layer_(layer_options), num_layers_(num_layers) {}

TransformerDecoderImpl::TransformerDecoderImpl(TransformerDecoderLayer decoder_layer,
                                               int64_t num_layers)
    : TransformerDecoderImpl(TransformerDecoderOptions(std::move(decoder_layer), num_layers)) {}

TransformerDecoderImpl::TransformerDecoderImpl(TransformerDecoderOptions settings)
    : options(std::move(settings)) {
  TransformerDecoderImpl::reset();
}

void TransformerDecoderImpl::reset() { build_stack(*this, *options.decoder_layer()); }

void TransformerDecoderImpl::reset_parameters() {
  redraw_stack<TransformerDecoderLayerImpl>(*this);
}

Tensor TransformerDecoderImpl::forward(const Tensor& tgt, const Tensor& memory,
                                       const Tensor& tgt_mask, const Tensor& memory_mask,
                                       const Tensor& tgt_key_padding_mask,
                                       const Tensor& memory_key_padding_mask) {
  const impl::TracedCall call(*this);
  return run_stack<TransformerDecoderLayerImpl>(*this, tgt, memory, tgt_mask, memory_mask,
                                                tgt_key_padding_mask, memory_key_padding_mask);
}

Module::ForwardDefaults TransformerDecoderImpl::forward_defaults() const {
  return impl::no_masks(2, 6);
}

TransformerOptions::TransformerOptions(int64_t d_model, int64_t nhead, int64_t num_encoder_layers,
                                       int64_t num_decoder_layers)
    : d_model_(d_model),
      nhead_(nhead),
      num_encoder_layers_(num_encoder_layers),
      num_decoder_layers_(num_decoder_layers) {}

TransformerImpl::TransformerImpl(TransformerOptions settings) : options(std::move(settings)) {
  TransformerImpl::reset();
}

void TransformerImpl::reset() {
  const auto layer = TransformerEncoderLayerOptions(options.d_model(), options.nhead())
                         .dim_feedforward(options.dim_feedforward())
                         .dropout(options.dropout())
                         .activation(options.activation());
  const AnyModule norm(LayerNorm(LayerNormOptions({options.d_model()})));
  encoder = options.custom_encoder().clone();
  if (encoder.is_empty()) {
    encoder = TransformerEncoder(
                  TransformerEncoderOptions(layer, options.num_encoder_layers()).norm(norm))
                  .ptr();
  }
  decoder = options.custom_decoder().clone();
  if (decoder.is_empty()) {
    decoder = TransformerDecoder(
                  TransformerDecoderOptions(layer, options.num_decoder_layers()).norm(norm))
                  .ptr();
  }
  register_module("encoder", encoder.ptr());
  register_module("decoder", decoder.ptr());
  reset_parameters();
}

void TransformerImpl::reset_parameters() {
  for (const Tensor& parameter : parameters()) {
    if (parameter.dim() > 1) init::xavier_uniform_(parameter);
  }
}

Tensor TransformerImpl::forward(const Tensor& src, const Tensor& tgt, const Tensor& src_mask,
                                const Tensor& tgt_mask, const Tensor& memory_mask,
                                const Tensor& src_key_padding_mask,
                                const Tensor& tgt_key_padding_mask,
                                const Tensor& memory_key_padding_mask) {
  const impl::TracedCall call(*this);
  const Tensor memory = encoder.forward(src, src_mask, src_key_padding_mask);
  return decoder.forward(tgt, memory, tgt_mask, memory_mask, tgt_key_padding_mask,
                         memory_key_padding_mask);
}

Tensor TransformerImpl::generate_square_subsequent_mask(int64_t size) {
  return torch::full({size, size}, -std::numeric_limits<double>::infinity()).triu(1);
}

Module::ForwardDefaults TransformerImpl::forward_defaults() const { return impl::no_masks(2, 8); }

}  // namespace torch::nn
