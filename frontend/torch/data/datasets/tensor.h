/// \file
/// The rows of a tensor as a data set.
#pragma once

#include <torch/data/datasets/base.h>

namespace torch::data {
namespace datasets {

/// Item `i` is `tensor[i]`. Batch it with `Stack<TensorExample>`.
struct TensorDataset : Dataset<TensorDataset, TensorExample> {
  /// Each of `tensors` is an item.
  explicit TensorDataset(const std::vector<Tensor>& tensors);
  /// Each row of `rows` is an item.
  explicit TensorDataset(Tensor rows) : tensor(std::move(rows)) {}

  TensorExample get(size_t index) override;
  std::optional<size_t> size() const override;

  Tensor tensor;  ///< All the items.
};

}  // namespace datasets

namespace detail {
template <>
struct Gather<datasets::TensorDataset> {
  static std::optional<TensorExample> batch(const datasets::TensorDataset& set,
                                            ArrayRef<size_t> indices);
};
}  // namespace detail

}  // namespace torch::data
