/// \file
/// One data set for all of a loader's workers, which otherwise get a copy each.
#pragma once

#include <torch/data/datasets/base.h>

#include <memory>

namespace torch::data::datasets {

/// A handle whose copies share one `Underlying`. Workers call that at once, so it must allow it.
template <class Underlying>
class SharedBatchDataset
    : public BatchDataset<SharedBatchDataset<Underlying>, typename Underlying::BatchType,
                          typename Underlying::BatchRequestType> {
 public:
  using BatchType = typename Underlying::BatchType;                ///< That of `Underlying`.
  using BatchRequestType = typename Underlying::BatchRequestType;  ///< That of `Underlying`.

  /// Shares `target`.
  SharedBatchDataset(std::shared_ptr<Underlying> target) : target_(std::move(target)) {
    TORCH_CHECK(target_, "SharedBatchDataset: the pointer is null");
  }

  /// Asks the shared data set.
  BatchType get_batch(BatchRequestType request) override {
    return target_->get_batch(std::move(request));
  }
  std::optional<size_t> size() const override { return target_->size(); }
  /// Starts a stateful data set again.
  void reset() { target_->reset(); }

  /// \name The shared data set
  /// @{
  Underlying* operator->() { return target_.get(); }
  const Underlying* operator->() const { return target_.get(); }
  Underlying& operator*() { return *target_; }
  const Underlying& operator*() const { return *target_; }
  /// @}

 private:
  std::shared_ptr<Underlying> target_;
};

/// Makes an `Underlying` of `args`, and a handle to it.
template <class Underlying, class... Args>
SharedBatchDataset<Underlying> make_shared_dataset(Args&&... args) {
  return {std::make_shared<Underlying>(std::forward<Args>(args)...)};
}

}  // namespace torch::data::datasets
