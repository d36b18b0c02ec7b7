/// \file
/// How alike two batches of vectors are, pair by pair.
#pragma once

#include <torch/nn/impl/Stateless.h>

namespace torch::nn {

/// The settings of CosineSimilarity.
struct CosineSimilarityOptions {
  /// The dimension along which the vectors lie.
  TORCH_ARG(int64_t, dim) = 1;
  /// The least norm to divide by.
  TORCH_ARG(double, eps) = 1e-8;
};

/// The settings of PairwiseDistance.
struct PairwiseDistanceOptions {
  /// The order of the norm.
  TORCH_ARG(double, p) = 2.0;
  /// What is added to each difference.
  TORCH_ARG(double, eps) = 1e-6;
  /// Whether the last dimension stays, with a size of 1.
  TORCH_ARG(bool, keepdim) = false;
};

namespace functional {

using CosineSimilarityFuncOptions = CosineSimilarityOptions;  ///< Those of the module.
using PairwiseDistanceFuncOptions = PairwiseDistanceOptions;  ///< Those of the module.

/// The cosine of the angle between each pair of vectors.
Tensor cosine_similarity(const Tensor& x1, const Tensor& x2,
                         const CosineSimilarityFuncOptions& options = {});
/// The norm of the difference of each pair of vectors, which lie along the last dimension.
Tensor pairwise_distance(const Tensor& x1, const Tensor& x2,
                         const PairwiseDistanceFuncOptions& options = {});

}  // namespace functional

/// The cosine of the angle between each pair of vectors.
struct CosineSimilarityImpl
    : Cloneable<CosineSimilarityImpl,
                impl::Stateless<CosineSimilarityOptions, functional::cosine_similarity, Tensor>> {
  using Cloneable::Cloneable;
  void pretty_print(std::ostream& out) const override;
};
using CosineSimilarity = ModuleHolder<CosineSimilarityImpl>;  ///< Its holder.

/// The norm of the difference of each pair of vectors.
struct PairwiseDistanceImpl
    : Cloneable<PairwiseDistanceImpl,
                impl::Stateless<PairwiseDistanceOptions, functional::pairwise_distance, Tensor>> {
  using Cloneable::Cloneable;
  void pretty_print(std::ostream& out) const override;
};
using PairwiseDistance = ModuleHolder<PairwiseDistanceImpl>;  ///< Its holder.

}  // namespace torch::nn
