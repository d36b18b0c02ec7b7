#include <autograd/derivatives/pooling/Formulas.h>

namespace torch::autograd::formulas {

Tensor to_maxima(const Tensor& grad, IntArrayRef sizes, const Tensor& indices, int64_t axes) {
  const Tensor zeros = grad.new_zeros(sizes).flatten(-axes);
  return zeros.scatter_add(-1, indices.flatten(-axes), grad.flatten(-axes)).view(sizes);
}

Tensor picked_from_planes(const Tensor& images, const Tensor& indices) {
  const Tensor picked = images.flatten(-2).gather(-1, indices.flatten(-2).clamp_min(0));
  return only_where(indices >= 0, picked.reshape(indices.sizes()));
}

}  // namespace torch::autograd::formulas
