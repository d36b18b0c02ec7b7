/// \file
/// Looks up bags of indices in a table of vectors, and gives one vector for each bag.
///
/// The bags are the rows of a matrix, or the runs of a vector that begin at given offsets.
#pragma once

#include <torch/nn/impl/Stateless.h>

namespace torch::nn {

/// How the vectors of a bag become one.
using EmbeddingBagMode = std::variant<enumtype::kSum, enumtype::kMean, enumtype::kMax>;

/// The settings of an EmbeddingBag.
struct EmbeddingBagOptions {
  /// With these sizes.
  EmbeddingBagOptions(int64_t num_embeddings, int64_t embedding_dim);

  /// How the vectors of a bag become one.
  TORCH_ARG(EmbeddingBagMode, mode) = kMean;
  /// Whether the offsets end with the number of indices.
  TORCH_ARG(bool, include_last_offset) = false;
  /// An index that is left out of every bag.
  TORCH_ARG(std::optional<int64_t>, padding_idx);
  /// \name As in EmbeddingOptions
  /// @{
  TORCH_ARG(int64_t, num_embeddings);
  TORCH_ARG(int64_t, embedding_dim);
  TORCH_ARG(std::optional<double>, max_norm);
  TORCH_ARG(double, norm_type) = 2;
  TORCH_ARG(bool, scale_grad_by_freq) = false;
  TORCH_ARG(bool, sparse) = false;
  TORCH_ARG(Tensor, _weight);
  /// @}
};

/// The settings of EmbeddingBag::from_pretrained().
struct EmbeddingBagFromPretrainedOptions {
  /// Whether the table gets no gradient.
  TORCH_ARG(bool, freeze) = true;
  /// \name As in EmbeddingBagOptions
  /// @{
  TORCH_ARG(std::optional<int64_t>, padding_idx);
  TORCH_ARG(std::optional<double>, max_norm);
  TORCH_ARG(double, norm_type) = 2;
  TORCH_ARG(bool, scale_grad_by_freq) = false;
  TORCH_ARG(bool, sparse) = false;
  TORCH_ARG(EmbeddingBagMode, mode) = kMean;
  TORCH_ARG(bool, include_last_offset) = false;
  /// @}
};

namespace functional {

/// The settings of embedding_bag().
struct EmbeddingBagFuncOptions {
  /// Where in a vector of indices each bag begins.
  TORCH_ARG(Tensor, offsets);
  /// A factor for each index, with kSum.
  TORCH_ARG(Tensor, per_sample_weights);
  /// \name As in EmbeddingBagOptions
  /// @{
  TORCH_ARG(std::optional<int64_t>, padding_idx);
  TORCH_ARG(std::optional<double>, max_norm);
  TORCH_ARG(double, norm_type) = 2;
  TORCH_ARG(bool, scale_grad_by_freq) = false;
  TORCH_ARG(bool, sparse) = false;
  TORCH_ARG(EmbeddingBagMode, mode) = kMean;
  TORCH_ARG(bool, include_last_offset) = false;
  /// @}
};

/// For each bag of `input`, the sum, mean or maximum of the rows of `weight` that it names.
Tensor embedding_bag(const Tensor& input, const Tensor& weight,
                     const EmbeddingBagFuncOptions& options = {});

}  // namespace functional

/// A table of vectors that it learns, and looks up by the bag.
struct EmbeddingBagImpl : Cloneable<EmbeddingBagImpl> {
  /// With the usual settings.
  EmbeddingBagImpl(int64_t num_embeddings, int64_t embedding_dim);
  /// With these settings.
  explicit EmbeddingBagImpl(EmbeddingBagOptions settings);

  void reset() override;
  /// Draws the table from the standard normal distribution.
  void reset_parameters();
  /// The vector of each bag. The last two are as in functional::EmbeddingBagFuncOptions.
  Tensor forward(const Tensor& input, const Tensor& offsets = {},
                 const Tensor& per_sample_weights = {});
  void pretty_print(std::ostream& out) const override;

  EmbeddingBagOptions options;  ///< Its settings.
  Tensor weight;                ///< The table, of sizes [num_embeddings, embedding_dim].

 protected:
  ForwardDefaults forward_defaults() const override;
};

/// A holder of an EmbeddingBagImpl.
class EmbeddingBag : public ModuleHolder<EmbeddingBagImpl> {
 public:
  using ModuleHolder::ModuleHolder;

  /// One whose table is the matrix `embeddings` itself.
  static EmbeddingBag from_pretrained(const Tensor& embeddings,
                                      const EmbeddingBagFromPretrainedOptions& options = {});
};

}  // namespace torch::nn
