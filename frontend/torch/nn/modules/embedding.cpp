#include <ATen/ops/embedding.h>
#include <torch/nn/impl/Table.h>
#include <torch/nn/impl/TracedCall.h>
#include <torch/nn/modules/embedding.h>

namespace torch::nn {
namespace {

// `options` may be a module's or a function's.
template <class Options>
Tensor look_up(const Tensor& indices, const Tensor& table, const Options& options) {
  const auto& padding = options.padding_idx();
  const int64_t ignored = padding ? impl::wrap_padding_index(*padding, table.size(0)) : -1;
  impl::limit_norms(table, indices, options);
  return at::embedding(table, indices, ignored, options.scale_grad_by_freq(), options.sparse());
}

}  // namespace

Tensor functional::embedding(const Tensor& input, const Tensor& weight,
                             const EmbeddingFuncOptions& options) {
  return look_up(input, weight, options);
}

Tensor functional::one_hot(const Tensor& tensor, int64_t num_classes) {
  return at::one_hot(tensor, num_classes);
}

EmbeddingImpl::EmbeddingImpl(int64_t num_embeddings, int64_t embedding_dim)
    : EmbeddingImpl(EmbeddingOptions(num_embeddings, embedding_dim)) {}

EmbeddingImpl::EmbeddingImpl(EmbeddingOptions settings) : options(std::move(settings)) {
  EmbeddingImpl::reset();
}

void EmbeddingImpl::reset() { impl::register_table(*this); }

void EmbeddingImpl::reset_parameters() {
  init::normal_(weight);
  if (const auto padding = options.padding_idx()) weight.detach()[*padding].zero_();
}

Tensor EmbeddingImpl::forward(const Tensor& indices) {
  const impl::TracedCall call(*this);
  return look_up(indices, weight, options);
}

void EmbeddingImpl::pretty_print(std::ostream& out) const {
  impl::Printer call(out, *this);
  call.add("num_embeddings", options.num_embeddings())
      .add("embedding_dim", options.embedding_dim())
      .add_if(options.padding_idx().has_value(), "padding_idx", options.padding_idx().value_or(0));
  impl::print_lookup_settings(call, options);
}

Embedding Embedding::from_pretrained(const Tensor& embeddings,
                                     const EmbeddingFromPretrainedOptions& options) {
  Embedding layer(impl::options_for_table<EmbeddingOptions>(embeddings, options));
  layer->weight.set_requires_grad(!options.freeze());
  return layer;
}

}  // namespace torch::nn
