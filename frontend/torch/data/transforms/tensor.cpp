#include <torch/data/transforms/tensor.h>

namespace torch::data::detail {

Tensor per_channel(ArrayRef<double> values) {
  return torch::tensor(values, kFloat).view({std::ssize(values), 1, 1});
}

}  // namespace torch::data::detail
