// What each sampler hands out. Saving and loading are in serialize.cpp.
#include <ATen/ops/random.h>
#include <torch/data/samplers.h>

#include <algorithm>
#include <random>

namespace torch::data {

void detail::check_rank(size_t rank, size_t num_replicas) {
  TORCH_CHECK(rank < num_replicas, "DistributedSampler: there is no rank ", rank, " among ",
              num_replicas, " replicas");
}

namespace samplers {
namespace {

using Indices = std::vector<size_t>;

// Takes the next `batch_size` of an epoch's `size` places, and gives `index_at` each.
template <class IndexAt>
std::optional<Indices> take(size_t& used, size_t size, size_t batch_size, IndexAt index_at) {
  if (used >= size) return std::nullopt;
  Indices indices(std::min(batch_size, size - used));
  for (size_t& index : indices) index = index_at(used++);
  return indices;
}

}  // namespace

void SequentialSampler::reset(std::optional<size_t> new_size) {
  size_ = new_size.value_or(size_);
  used_ = 0;
}

std::optional<Indices> SequentialSampler::next(size_t batch_size) {
  return take(used_, size_, batch_size, [](size_t place) { return place; });
}

RandomSampler::RandomSampler(int64_t size, Dtype index_dtype)
    : order_(at::randperm(size, index_dtype)) {}

void RandomSampler::reset(std::optional<size_t> new_size) {
  order_ = at::randperm(static_cast<int64_t>(new_size.value_or(order_.numel())), order_.options());
  used_ = 0;
}

std::optional<Indices> RandomSampler::next(size_t batch_size) {
  const auto size = static_cast<size_t>(order_.numel());
  if (used_ >= size) return std::nullopt;
  const auto count = static_cast<int64_t>(std::min(batch_size, size - used_));
  const Tensor part = order_.narrow(0, static_cast<int64_t>(used_), count).to(kLong);
  used_ += count;
  return Indices(part.data_ptr<int64_t>(), part.data_ptr<int64_t>() + count);
}

void StreamSampler::reset(std::optional<size_t> new_size) {
  size_ = new_size.value_or(size_);
  used_ = 0;
}

std::optional<BatchSize> StreamSampler::next(size_t batch_size) {
  if (used_ >= size_) return std::nullopt;
  const size_t count = std::min(batch_size, size_ - used_);
  used_ += count;
  return BatchSize(count);
}

void DistributedSequentialSampler::reset(std::optional<size_t> new_size) {
  size_ = new_size.value_or(size_);
  used_ = 0;
}

std::optional<Indices> DistributedSequentialSampler::next(size_t batch_size) {
  const size_t run = local_sample_count();
  return take(used_, run, batch_size, [&](size_t place) { return (rank_ * run + place) % size_; });
}

DistributedRandomSampler::DistributedRandomSampler(size_t size, size_t num_replicas, size_t rank,
                                                   bool allow_duplicates)
    : DistributedSampler(size, num_replicas, rank, allow_duplicates) {
  shuffle();
}

void DistributedRandomSampler::reset(std::optional<size_t> new_size) {
  size_ = new_size.value_or(size_);
  shuffle();
}

// The standard library's shuffle, since that gives libtorch's order.
void DistributedRandomSampler::shuffle() {
  order_.resize(local_sample_count() * num_replicas_);
  for (size_t place = 0; place < order_.size(); ++place) order_[place] = place % size_;
  std::shuffle(order_.begin(), order_.end(), std::mt19937(epoch_));
  used_ = 0;
}

std::optional<Indices> DistributedRandomSampler::next(size_t batch_size) {
  const size_t run = local_sample_count();
  return take(used_, run, batch_size, [&](size_t place) { return order_[rank_ * run + place]; });
}

}  // namespace samplers
}  // namespace torch::data
