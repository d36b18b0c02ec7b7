#include <ATen/native/distances/Distances.h>
#include <ATen/ops/distances.h>
#include <ATen/ops/pointwise.h>
#include <ATen/ops/rearrange.h>
#include <autograd/derivatives/distances/Formulas.h>

#include <cmath>

namespace torch::autograd::formulas {

Tensor cdist_gradient(const Tensor& grad, const Tensor& from, const Tensor& to, double p,
                      const Tensor& distances) {
  // [n, d] against [batch, m, d]: with the batch folded into one long list of points, the kernel
  // does the sum over it, and no [batch, n, d] is stored.
  if (from.dim() == 2 && to.dim() > 2) {
    const auto folded = [](const Tensor& pairs) { return pairs.mT().flatten(0, -2).t(); };
    return cdist_gradient(folded(grad), from, to.flatten(0, -2), p, folded(distances));
  }
  return at::_cdist_backward(grad, from, to, p, distances);
}

Tensor euclidean_gradient(const Tensor& grad, const Tensor& from, const Tensor& to,
                          const Tensor& distances) {
  const Tensor pulls = quotient_or_zero(grad, distances);
  return from * pulls.sum(-1, /*keepdim=*/true) - pulls.matmul(to);
}

std::tuple<Tensor, Tensor, Tensor, Tensor> cdist_second_gradients(const Tensor& grad,
                                                                  const Tensor& weights,
                                                                  const Tensor& from,
                                                                  const Tensor& to, double p,
                                                                  const Tensor& distances) {
  // For these orders a distance is made of flat pieces, whose slopes do not move.
  const bool is_curved = p != 0 && p != 1 && !std::isinf(p);
  variable_list weights_parts;
  variable_list from_parts;
  Tensor to_grad;
  native::for_each_band(from, to, [&](const native::Band& band) {
    const Tensor lengths = band.of_pairs(distances);
    const Tensor outer = band.of_points(grad);
    const Tensor slopes = native::distance_slopes(band.gaps, lengths, p);
    weights_parts.push_back((slopes * outer).sum(-1));
    if (!is_curved) return;

    // ∂s/∂δ is (p - 1) · s / δ, which for p = 2 holds where δ is 0 as well.
    const Tensor bends = p == 2 ? quotient_or_zero(lengths.new_ones({}), lengths)
                                : quotient_or_zero(slopes, band.gaps) * (p - 1);
    const Tensor gaps_grad = bends * band.of_pairs(weights) * outer;
    from_parts.push_back(gaps_grad.sum(-2));
    add_term(to_grad, -gaps_grad.sum(-3));
  });
  const Tensor weights_grad = cat(weights_parts, -2);
  if (!is_curved) return {weights_grad, {}, {}, {}};
  return {weights_grad, cat(from_parts, -2), to_grad,
          quotient_or_zero(weights_grad * weights, distances) * (1 - p)};
}

// `_pdist_backward` is `_cdist_backward` with one matrix in both roles, and each pair there twice.
std::tuple<Tensor, Tensor, Tensor> pdist_second_gradients(const Tensor& grad, const Tensor& weights,
                                                          const Tensor& self, double p,
                                                          const Tensor& distances) {
  const int64_t n = self.size(0);
  const auto [weights_grad, from_grad, to_grad, distances_grad] = cdist_second_gradients(
      grad, native::square_form(weights, n), self, self, p, native::square_form(distances, n));
  const auto of_both = [](const Tensor& square) {
    return native::condensed_form(square + square.t());
  };
  if (!from_grad.defined()) return {of_both(weights_grad), {}, {}};
  return {of_both(weights_grad), from_grad + to_grad, of_both(distances_grad)};
}

}  // namespace torch::autograd::formulas
