#include <ATen/native/distances/Distances.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/rearrange.h>
#include <autograd/derivatives/distances/Formulas.h>

#include <cmath>

namespace torch::autograd::formulas {

Tensor distances_gradient(const Tensor& grad, const Tensor& from, const Tensor& to,
                          const Tensor& distances, double order, std::optional<int64_t> mode) {
  if (order == 0 || from.numel() == 0 || to.numel() == 0) return zeros_like(from);
  if (native::distances_by_product(from, to, order, mode)) {
    const Tensor pulls = quotient_or_zero(grad, distances);
    return from * pulls.sum(-1, /*keepdim=*/true) - pulls.matmul(to);
  }
  const int64_t step = native::rows_at_once(from, to);
  variable_list parts;
  for (int64_t first = 0; first < from.size(-2); first += step) {
    const auto rows = [&](const Tensor& t) { return t.slice(-2, first, first + step); };
    const Tensor differences = rows(from).unsqueeze(-2) - to.unsqueeze(-3);
    parts.push_back(
        norm_gradient(rows(grad), differences, rows(distances), order, -1, false).sum(-2));
  }
  return cat(parts, -2);
}

}  // namespace torch::autograd::formulas
