/// \file
/// For data sets that can only be read onwards.
#pragma once

#include <torch/data/samplers/base.h>

namespace torch::data::samplers {

/// A request for so many more items.
struct BatchSize : CustomBatchRequest {
  /// For `count` items.
  explicit BatchSize(size_t count) : size_(count) {}
  size_t size() const noexcept override { return size_; }
  /// The count, which is what a datasets::StreamDataset takes.
  operator size_t() const noexcept { return size_; }

  size_t size_;  ///< The count.
};

/// Asks for full batches until an epoch's worth of items has been asked for.
class StreamSampler : public Sampler<BatchSize> {
 public:
  /// For epochs of `epoch_size` items.
  explicit StreamSampler(size_t epoch_size) : size_(epoch_size) {}

  void reset(std::optional<size_t> new_size = std::nullopt) override;
  std::optional<BatchSize> next(size_t batch_size) override;
  void save(serialize::OutputArchive& archive) const override;
  void load(serialize::InputArchive& archive) override;

 private:
  size_t size_;
  size_t used_ = 0;
};

}  // namespace torch::data::samplers
