#include <ATen/ops/factories.h>
#include <torch/data/detail/gather.h>

#include <algorithm>

namespace torch::data::detail {

// [gather]
std::optional<Tensor> gather_rows(const Tensor& tensor, ArrayRef<size_t> indices) {
  if (indices.empty() || tensor.dim() == 0 || !tensor.is_cpu() || tensor.requires_grad()) return {};
  // A stack of channels-last images is channels-last, and index_select's result is not.
  if (tensor.dim() >= 4 && !tensor.is_contiguous()) return {};
  if (*std::max_element(indices.begin(), indices.end()) >= size_t(tensor.size(0))) return {};

  const Tensor rows = at::empty({std::ssize(indices)}, TensorOptions(kCPU).dtype(kLong));
  std::copy(indices.begin(), indices.end(), rows.data_ptr<int64_t>());
  return tensor.index_select(0, rows);
}
// [gather]

}  // namespace torch::data::detail
