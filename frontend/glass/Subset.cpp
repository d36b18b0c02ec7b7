#include <ATen/ops/random.h>
#include <glass/Subset.h>

namespace glass::impl {

std::vector<std::vector<size_t>> split_indices(std::optional<size_t> size,
                                               c10::ArrayRef<size_t> lengths,
                                               std::optional<at::Generator> generator) {
  TORCH_CHECK_VALUE(size, "random_split: the data set does not know its size");
  size_t total = 0;
  bool overflows = false;
  for (const size_t length : lengths) overflows |= __builtin_add_overflow(total, length, &total);
  TORCH_CHECK_VALUE(!overflows && total == *size, "random_split: the lengths ", lengths,
                    " do not sum to the data set's ", *size, " items");

  const at::Tensor order =
      at::randperm(static_cast<int64_t>(total), std::move(generator), at::kLong);
  const int64_t* next = order.data_ptr<int64_t>();
  std::vector<std::vector<size_t>> parts;
  for (const size_t length : lengths) {
    parts.emplace_back(next, next + length);
    next += length;
  }
  return parts;
}

}  // namespace glass::impl
