/// \file
/// What Embedding and EmbeddingBag share: making, limiting and printing a table of vectors.
///
/// `Options` may be those of either module, or of its function.
#pragma once

#include <ATen/ops/embedding.h>
#include <ATen/ops/factories.h>
#include <torch/nn/impl/Printer.h>
#include <torch/nn/impl/Stateless.h>
#include <torch/nn/init.h>

namespace torch::nn::impl {

inline int64_t wrap_padding_index(int64_t index, int64_t rows) {
  TORCH_CHECK(index >= -rows && index < rows, "`padding_idx` is ", index, ", but the table has ",
              rows, " rows");
  return index < 0 ? index + rows : index;
}

/// Registers the `weight` of `layer`: the one that its options give, or a random one.
template <class Layer>
void register_table(Layer& layer) {
  auto& options = layer.options;
  Tensor& weight = layer.weight;
  const DimVector sizes{options.num_embeddings(), options.embedding_dim()};
  if (auto& padding = options.padding_idx()) padding = wrap_padding_index(*padding, sizes[0]);
  Tensor& given = options._weight();
  if (!given.defined()) {
    weight = layer.register_parameter("weight", torch::empty(sizes));
    layer.reset_parameters();
    return;
  }
  TORCH_CHECK(given.sizes() == IntArrayRef(sizes), "the table of an Embedding should have sizes ",
              IntArrayRef(sizes), ", not ", given.sizes());
  if (weight.defined()) given = weight.detach().clone();  // This is a clone, which needs its own.
  weight = layer.register_parameter("weight", given, !weight.defined() || weight.requires_grad());
}

/// The options of a layer whose table is `embeddings`.
template <class Options, class Pretrained>
Options options_for_table(const Tensor& embeddings, const Pretrained& given) {
  TORCH_CHECK(embeddings.dim() == 2, "the table of an Embedding is a matrix, not of sizes ",
              embeddings.sizes());
  return Options(embeddings.size(0), embeddings.size(1))
      ._weight(embeddings)
      .padding_idx(given.padding_idx())
      .max_norm(given.max_norm())
      .norm_type(given.norm_type())
      .scale_grad_by_freq(given.scale_grad_by_freq())
      .sparse(given.sparse());
}

/// Shortens those of the rows named by `indices` that are longer than `max_norm`.
template <class Options>
void limit_norms(const Tensor& table, const Tensor& indices, const Options& options) {
  if (!options.max_norm()) return;
  const NoGradGuard no_grad;
  at::embedding_renorm_(writable(table), indices, *options.max_norm(), options.norm_type());
}

template <class Options>
Printer& print_lookup_settings(Printer& call, const Options& options) {
  return call.add_if(options.max_norm().has_value(), "max_norm", options.max_norm().value_or(0))
      .add_if(options.norm_type() != 2, "norm_type", options.norm_type())
      .flag("scale_grad_by_freq", options.scale_grad_by_freq())
      .flag("sparse", options.sparse());
}

}  // namespace torch::nn::impl
