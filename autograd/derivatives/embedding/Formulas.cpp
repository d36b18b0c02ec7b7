#include <ATen/ops/embedding.h>
#include <ATen/ops/factories.h>
#include <autograd/derivatives/embedding/Formulas.h>

namespace torch::autograd::formulas {

Tensor embedding_second_gradient(const Tensor& grad, const Tensor& indices, int64_t padding_idx,
                                 bool scale_grad_by_freq) {
  // The same weights as in the first derivative: none for padding, and less for a frequent row.
  Tensor rows = only_where((indices != padding_idx).unsqueeze(-1), embedding(grad, indices));
  if (!scale_grad_by_freq) return rows;
  const Tensor ones = ones_like(indices, kFloat).unsqueeze(-1);
  return rows /
         embedding(embedding_dense_backward(ones, indices, grad.size(0), -1, false), indices);
}

}  // namespace torch::autograd::formulas
