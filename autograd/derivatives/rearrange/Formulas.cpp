#include <autograd/derivatives/rearrange/Formulas.h>

#include <algorithm>

namespace torch::autograd::formulas {

variable_list cat_gradients(const Tensor& grad, const std::vector<DimVector>& sizes, int64_t dim) {
  variable_list parts;
  int64_t start = 0;
  for (const DimVector& part : sizes) {
    if (part == DimVector{0}) {
      parts.push_back(grad.new_zeros(0));
    } else {
      const int64_t length = part[maybe_wrap_dim(dim, grad.dim())];
      parts.push_back(grad.narrow(dim, std::exchange(start, start + length), length));
    }
  }
  return parts;
}

DimVector negated(IntArrayRef numbers) {
  DimVector result(numbers);
  for (int64_t& number : result) number = static_cast<int64_t>(-static_cast<uint64_t>(number));
  return result;
}

Tensor repeat_gradient(const Tensor& grad, IntArrayRef sizes, IntArrayRef repeats) {
  const int64_t added = std::ssize(repeats) - std::ssize(sizes);
  Tensor total = grad;
  for (int64_t d = 0; d < std::ssize(repeats); ++d) {
    if (repeats[d] != 1)
      total = total.unflatten(d, {repeats[d], d < added ? 1 : sizes[d - added]}).sum(d);
  }
  return total.reshape(sizes);
}

}  // namespace torch::autograd::formulas
