#include <ATen/ops/rearrange.h>
#include <torch/data/datasets/tensor.h>

namespace torch::data {
namespace datasets {

TensorDataset::TensorDataset(const std::vector<Tensor>& tensors) : tensor(at::stack(tensors)) {}

TensorExample TensorDataset::get(size_t index) { return tensor[static_cast<int64_t>(index)]; }

std::optional<size_t> TensorDataset::size() const { return tensor.size(0); }

}  // namespace datasets

std::optional<TensorExample> detail::Gather<datasets::TensorDataset>::batch(
    const datasets::TensorDataset& set, ArrayRef<size_t> indices) {
  std::optional<Tensor> rows = gather_rows(set.tensor, indices);
  if (!rows) return std::nullopt;
  return TensorExample(*std::move(rows));
}

}  // namespace torch::data
