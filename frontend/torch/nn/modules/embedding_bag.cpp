#include <ATen/ops/embedding.h>
#include <ATen/ops/factories.h>
#include <torch/nn/impl/Table.h>
#include <torch/nn/impl/TracedCall.h>
#include <torch/nn/modules/embedding_bag.h>

namespace torch::nn {
namespace {

// `options` may be a module's or a function's.
template <class Options>
Tensor look_up(const Tensor& input, Tensor offsets, Tensor factors, const Tensor& table,
               const Options& options) {
  TORCH_CHECK(input.dim() == (offsets.defined() ? 1 : 2),
              "embedding_bag: give a vector of indices with offsets, or a matrix with none; the "
              "indices have sizes ",
              input.sizes());
  TORCH_CHECK(!factors.defined() || factors.sizes() == input.sizes(),
              "embedding_bag: the indices have sizes ", input.sizes(), " but their weights ",
              factors.sizes());
  const bool has_last = offsets.defined() && options.include_last_offset();
  if (!offsets.defined()) offsets = at::arange(input.size(0), input.options()) * input.size(1);
  if (factors.defined()) factors = factors.flatten();
  impl::limit_norms(table, input, options);
  // The operator numbers the modes in the order of the variant.
  return std::get<0>(at::embedding_bag(table, input.flatten(), offsets,
                                       options.scale_grad_by_freq(),
                                       static_cast<int64_t>(options.mode().index()),
                                       options.sparse(), factors, has_last, options.padding_idx()));
}

}  // namespace

Tensor functional::embedding_bag(const Tensor& input, const Tensor& weight,
                                 const EmbeddingBagFuncOptions& options) {
  return look_up(input, options.offsets(), options.per_sample_weights(), weight, options);
}

EmbeddingBagOptions::EmbeddingBagOptions(int64_t num_embeddings, int64_t embedding_dim)
    : num_embeddings_(num_embeddings), embedding_dim_(embedding_dim) {}

EmbeddingBagImpl::EmbeddingBagImpl(int64_t num_embeddings, int64_t embedding_dim)
    : EmbeddingBagImpl(EmbeddingBagOptions(num_embeddings, embedding_dim)) {}

EmbeddingBagImpl::EmbeddingBagImpl(EmbeddingBagOptions settings) : options(std::move(settings)) {
  EmbeddingBagImpl::reset();
}

void EmbeddingBagImpl::reset() { impl::register_table(*this); }

// As in libtorch, the padding row is drawn like the rest. No bag ever includes it.
void EmbeddingBagImpl::reset_parameters() { init::normal_(weight); }

Tensor EmbeddingBagImpl::forward(const Tensor& input, const Tensor& offsets,
                                 const Tensor& per_sample_weights) {
  const impl::TracedCall call(*this);
  return look_up(input, offsets, per_sample_weights, weight, options);
}

Module::ForwardDefaults EmbeddingBagImpl::forward_defaults() const {
  return {{1, AnyValue(Tensor())}, {2, AnyValue(Tensor())}};
}

void EmbeddingBagImpl::pretty_print(std::ostream& out) const {
  impl::Printer call(out, *this);
  call.add("num_embeddings", options.num_embeddings())
      .add("embedding_dim", options.embedding_dim());
  impl::print_lookup_settings(call, options)
      .add_if(!std::holds_alternative<enumtype::kMean>(options.mode()), "mode",
              enumtype::get_enum_name(options.mode()))
      .flag("include_last_offset", options.include_last_offset())
      .add_if(options.padding_idx().has_value(), "padding_idx", options.padding_idx().value_or(0));
}

EmbeddingBag EmbeddingBag::from_pretrained(const Tensor& embeddings,
                                           const EmbeddingBagFromPretrainedOptions& options) {
  EmbeddingBag layer(impl::options_for_table<EmbeddingBagOptions>(embeddings, options)
                         .mode(options.mode())
                         .include_last_offset(options.include_last_offset()));
  layer->weight.set_requires_grad(!options.freeze());
  return layer;
}

}  // namespace torch::nn
