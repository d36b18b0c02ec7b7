/// \file
/// The bases of transforms, which a data set's `map` applies to each batch.
#pragma once

#include <utility>
#include <vector>

/// What can be done to batches as they are read.
namespace torch::data::transforms {

/// Changes a whole batch. Each of a loader's workers has its own copy.
template <class InputBatch, class OutputBatch>
class BatchTransform {
 public:
  using InputBatchType = InputBatch;    ///< What it takes.
  using OutputBatchType = OutputBatch;  ///< What it gives.

  virtual ~BatchTransform() = default;
  /// The changed batch.
  virtual OutputBatch apply_batch(InputBatch batch) = 0;
};

/// Changes each item of a batch. Define apply().
template <class Input, class Output>
class Transform : public BatchTransform<std::vector<Input>, std::vector<Output>> {
 public:
  using InputType = Input;    ///< An item before.
  using OutputType = Output;  ///< An item after.

  /// The changed item.
  virtual Output apply(Input item) = 0;
  /// Calls apply() on each, in order.
  std::vector<Output> apply_batch(std::vector<Input> items) override {
    std::vector<Output> changed;
    changed.reserve(items.size());
    for (size_t i = 0; i < items.size(); ++i) changed.push_back(apply(std::move(items[i])));
    return changed;
  }
};

/// A transform that joins a batch's items into one `T`.
template <class T, class Batch = std::vector<T>>
using Collation = BatchTransform<Batch, T>;

}  // namespace torch::data::transforms
