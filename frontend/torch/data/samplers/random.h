/// \file
/// Items in a new random order each epoch.
#pragma once

#include <torch/data/samplers/base.h>

namespace torch::data::samplers {

/// A permutation from the default generator. As in libtorch, one is drawn when the sampler is made
/// and another at each reset(), so a seed gives libtorch's order, which is not Python's.
class RandomSampler : public Sampler<> {
 public:
  /// Over `size` items. A narrower `index_dtype` saves memory.
  explicit RandomSampler(int64_t size, Dtype index_dtype = kInt64);
  /// How many indices this epoch has handed out.
  size_t index() const noexcept { return used_; }

  void reset(std::optional<size_t> new_size = std::nullopt) override;
  std::optional<std::vector<size_t>> next(size_t batch_size) override;
  void save(serialize::OutputArchive& archive) const override;
  void load(serialize::InputArchive& archive) override;

 private:
  Tensor order_;
  size_t used_ = 0;
};

}  // namespace torch::data::samplers
