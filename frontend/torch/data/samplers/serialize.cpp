// A sampler's place in an archive, under the names that libtorch uses. A load that fails leaves
// the sampler as it was.
#include <torch/data/samplers.h>

namespace torch::data::samplers {
namespace {

using serialize::InputArchive;
using serialize::OutputArchive;

void write_count(OutputArchive& archive, const char* key, size_t count) {
  archive.write(key, torch::tensor(static_cast<int64_t>(count), kLong), /*is_buffer=*/true);
}

size_t read_count(InputArchive& archive, const char* key, size_t least, size_t most) {
  Tensor stored;
  archive.read(key, stored, /*is_buffer=*/true);
  TORCH_CHECK(stored.numel() == 1 && stored.scalar_type() == kLong, archive.origin(), ": '", key,
              "' is not one integer");
  const auto count = static_cast<size_t>(stored.item<int64_t>());
  TORCH_CHECK(least <= count && count <= most, archive.origin(), ": '", key, "' is ",
              stored.item<int64_t>(), ", and this sampler needs ", least, " to ", most);
  return count;
}

}  // namespace

void SequentialSampler::save(OutputArchive& archive) const { write_count(archive, "index", used_); }

// The file does not say how many items there were. A place beyond our last is an epoch that is
// over.
void SequentialSampler::load(InputArchive& archive) {
  used_ = read_count(archive, "index", 0, INT64_MAX);
}

void RandomSampler::save(OutputArchive& archive) const {
  write_count(archive, "index", used_);
  archive.write("indices", order_, /*is_buffer=*/true);
}

void RandomSampler::load(InputArchive& archive) {
  Tensor order;
  archive.read("indices", order, /*is_buffer=*/true);
  TORCH_CHECK(order.dim() == 1, archive.origin(), ": 'indices' has sizes ", order.sizes(),
              ", and is not a vector");
  used_ = read_count(archive, "index", 0, order.numel());
  order_ = order.cpu().contiguous();
}

void StreamSampler::save(OutputArchive& archive) const {
  write_count(archive, "examples_retrieved_so_far", used_);
}

void StreamSampler::load(InputArchive& archive) {
  used_ = read_count(archive, "examples_retrieved_so_far", 0, INT64_MAX);
}

void DistributedSequentialSampler::save(OutputArchive& archive) const {
  write_count(archive, "sample_index_", index());
}

void DistributedSequentialSampler::load(InputArchive& archive) {
  const size_t first = rank_ * local_sample_count();
  used_ = read_count(archive, "sample_index_", first, first + local_sample_count()) - first;
}

void DistributedRandomSampler::save(OutputArchive& archive) const {
  write_count(archive, "sample_index_", index());
  write_count(archive, "epoch_", epoch_);
}

void DistributedRandomSampler::load(InputArchive& archive) {
  const size_t first = rank_ * local_sample_count();
  const size_t place = read_count(archive, "sample_index_", first, first + local_sample_count());
  epoch_ = read_count(archive, "epoch_", 0, SIZE_MAX);
  shuffle();
  used_ = place - first;
}

}  // namespace torch::data::samplers
