/// \file
/// The base of data sets whose items can be read in any order.
#pragma once

#include <torch/data/example.h>

#include <optional>
#include <vector>

namespace torch::data {
/// The data sets themselves.
namespace datasets {

/// Derive `Self` from this, and define get() and size().
template <class Self, class SingleExample = Example<>>
class Dataset {
 public:
  using ExampleType = SingleExample;  ///< What get() returns.

  virtual ~Dataset() = default;
  /// The item at `index`.
  virtual ExampleType get(size_t index) = 0;
  /// How many items there are, if that is known.
  virtual std::optional<size_t> size() const = 0;
  /// The items at `indices`.
  virtual std::vector<ExampleType> get_batch(ArrayRef<size_t> indices) {
    std::vector<ExampleType> batch;
    batch.reserve(indices.size());
    for (const size_t index : indices) batch.push_back(get(index));
    return batch;
  }
};

}  // namespace datasets

using datasets::Dataset;

}  // namespace torch::data
