/// \file
/// Items in their own order.
#pragma once

#include <torch/data/samplers/base.h>

namespace torch::data::samplers {

/// 0, 1, 2 and so on. It stores no list.
class SequentialSampler : public Sampler<> {
 public:
  /// Over `size` items.
  explicit SequentialSampler(size_t size) : size_(size) {}
  /// How many indices this epoch has handed out.
  size_t index() const noexcept { return used_; }

  void reset(std::optional<size_t> new_size = std::nullopt) override;
  std::optional<std::vector<size_t>> next(size_t batch_size) override;
  void save(serialize::OutputArchive& archive) const override;
  void load(serialize::InputArchive& archive) override;

 private:
  size_t size_;
  size_t used_ = 0;
};

}  // namespace torch::data::samplers
