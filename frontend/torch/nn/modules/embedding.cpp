#include <torch/nn/impl/Printer.h>
#include <torch/nn/init.h>
#include <torch/nn/modules/embedding.h>

namespace torch::nn {
namespace {

int64_t wrap_padding_index(int64_t index, int64_t rows) {
  TORCH_CHECK(index >= -rows && index < rows, "`padding_idx` is ", index, ", but the table has ",
              rows, " rows");
  return index < 0 ? index + rows : index;
}

// `options` may be a module's or a function's.
template <class Options>
Tensor look_up(const Tensor& indices, const Tensor& table, const Options& options) {
  const auto& padding = options.padding_idx();
  const int64_t ignored = padding ? wrap_padding_index(*padding, table.size(0)) : -1;
  if (options.max_norm()) {
    const NoGradGuard no_grad;
    at::embedding_renorm_(impl::writable(table), indices, *options.max_norm(), options.norm_type());
  }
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

void EmbeddingImpl::reset() {
  const DimVector sizes{options.num_embeddings(), options.embedding_dim()};
  if (auto& padding = options.padding_idx()) padding = wrap_padding_index(*padding, sizes[0]);
  Tensor& given = options._weight();
  if (!given.defined()) {
    weight = register_parameter("weight", torch::empty(sizes));
    reset_parameters();
    return;
  }
  TORCH_CHECK(given.sizes() == IntArrayRef(sizes), "the table of an Embedding should have sizes ",
              IntArrayRef(sizes), ", not ", given.sizes());
  if (weight.defined()) given = weight.detach().clone();  // This is a clone, which needs its own.
  weight = register_parameter("weight", given, !weight.defined() || weight.requires_grad());
}

void EmbeddingImpl::reset_parameters() {
  init::normal_(weight);
  if (options.padding_idx()) weight.detach()[*options.padding_idx()].zero_();
}

Tensor EmbeddingImpl::forward(const Tensor& indices) { return look_up(indices, weight, options); }

void EmbeddingImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this)
      .add("num_embeddings", options.num_embeddings())
      .add("embedding_dim", options.embedding_dim())
      .add_if(options.padding_idx().has_value(), "padding_idx", options.padding_idx().value_or(0))
      .add_if(options.max_norm().has_value(), "max_norm", options.max_norm().value_or(0))
      .add_if(options.norm_type() != 2, "norm_type", options.norm_type())
      .flag("scale_grad_by_freq", options.scale_grad_by_freq())
      .flag("sparse", options.sparse());
}

Embedding Embedding::from_pretrained(const Tensor& embeddings,
                                     const EmbeddingFromPretrainedOptions& options) {
  TORCH_CHECK(embeddings.dim() == 2, "the table of an Embedding is a matrix, not of sizes ",
              embeddings.sizes());
  EmbeddingOptions table(embeddings.size(0), embeddings.size(1));
  table._weight(embeddings).padding_idx(options.padding_idx());
  table.max_norm(options.max_norm()).norm_type(options.norm_type());
  table.scale_grad_by_freq(options.scale_grad_by_freq()).sparse(options.sparse());
  Embedding layer(table);
  layer->weight.set_requires_grad(!options.freeze());
  return layer;
}

}  // namespace torch::nn
