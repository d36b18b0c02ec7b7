/// \file
/// Samplers that give each of several processes its own share of a data set.
#pragma once

#include <torch/data/samplers/base.h>

namespace torch::data {
namespace detail {
/// Throws unless `rank` is one of `num_replicas`.
void check_rank(size_t rank, size_t num_replicas);
}  // namespace detail

namespace samplers {

/// Cuts one order into `num_replicas` equal runs, and hands out run number `rank`.
template <class BatchRequest = std::vector<size_t>>
class DistributedSampler : public Sampler<BatchRequest> {
 public:
  /// To make the runs equal, the first items come twice; or without `allow_duplicates`, the last
  /// are left out.
  DistributedSampler(size_t size, size_t num_replicas = 1, size_t rank = 0,
                     bool allow_duplicates = true)
      : size_(size), num_replicas_(num_replicas), rank_(rank), allow_duplicates_(allow_duplicates) {
    data::detail::check_rank(rank, num_replicas);
  }
  /// Picks the shuffle that the next reset() makes.
  void set_epoch(size_t epoch) { epoch_ = epoch; }
  /// What set_epoch() was given.
  size_t epoch() const { return epoch_; }

 protected:
  /// The length of a run.
  size_t local_sample_count() const {
    return size_ / num_replicas_ + (allow_duplicates_ && size_ % num_replicas_ != 0 ? 1 : 0);
  }

  size_t size_;            ///< Items in the whole data set.
  size_t num_replicas_;    ///< How many processes share it.
  size_t rank_;            ///< Which of them this is.
  size_t epoch_ = 0;       ///< The seed of the shuffle.
  bool allow_duplicates_;  ///< Whether runs are padded, and not cut.
};

/// Shares out the items in their own order.
class DistributedSequentialSampler : public DistributedSampler<> {
 public:
  using DistributedSampler::DistributedSampler;
  /// Its place in the whole order.
  size_t index() const noexcept { return rank_ * local_sample_count() + used_; }

  void reset(std::optional<size_t> new_size = std::nullopt) override;
  std::optional<std::vector<size_t>> next(size_t batch_size) override;
  void save(serialize::OutputArchive& archive) const override;
  void load(serialize::InputArchive& archive) override;

 private:
  size_t used_ = 0;
};

/// Shares out a shuffle that depends on the epoch alone, so that all the processes agree on it.
class DistributedRandomSampler : public DistributedSampler<> {
 public:
  /// See DistributedSampler.
  DistributedRandomSampler(size_t size, size_t num_replicas = 1, size_t rank = 0,
                           bool allow_duplicates = true);
  /// Its place in the whole order.
  size_t index() const noexcept { return rank_ * local_sample_count() + used_; }

  void reset(std::optional<size_t> new_size = std::nullopt) override;
  std::optional<std::vector<size_t>> next(size_t batch_size) override;
  void save(serialize::OutputArchive& archive) const override;
  void load(serialize::InputArchive& archive) override;

 private:
  void shuffle();

  std::vector<size_t> order_;
  size_t used_ = 0;
};

}  // namespace samplers
}  // namespace torch::data
