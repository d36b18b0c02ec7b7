#include <ATen/ops/softmax.h>
#include <autograd/derivatives/attention/Formulas.h>

namespace torch::autograd::formulas {

// The scale goes on before the product, which in Half might otherwise overflow.
std::tuple<Tensor, Tensor, Tensor> attention_weights_gradients(const Tensor& grad,
                                                               const Tensor& query,
                                                               const Tensor& key,
                                                               const Tensor& weights, double scale,
                                                               std::array<bool, 3> wanted) {
  const Tensor of_scores = _softmax_backward_data(grad, weights, -1, weights.scalar_type());
  return {wanted[0] ? of_scores.matmul(scaled(key, scale)) : Tensor(),
          wanted[1] ? of_scores.mT().matmul(scaled(query, scale)) : Tensor(),
          wanted[2] ? of_scores : Tensor()};
}

}  // namespace torch::autograd::formulas
