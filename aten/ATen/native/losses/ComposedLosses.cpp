// The losses that have no kernel. Each is a few pointwise operators and a reduction, which autograd
// records one by one, as it does in PyTorch.
//
// In PyTorch: ATen/native/Loss.cpp.
#include <ATen/native/losses/Losses.h>
#include <ATen/ops/distances.h>
#include <ATen/ops/losses_native.h>
#include <ATen/ops/pointwise.h>

#include <cmath>
#include <numbers>

namespace at::native {
namespace {

// Added to the squared length of a vector, so that one of zeros has a cosine.
constexpr double kLeastSquare = 1e-12;

void check_equal_ranks(const Tensor& a, const Tensor& b, const Tensor& c) {
  TORCH_CHECK(a.dim() == b.dim() && b.dim() == c.dim(),
              "all three should have as many dimensions, but their sizes are ", a.sizes(), ", ",
              b.sizes(), " and ", c.sizes());
}

}  // namespace

Tensor l1_loss(const Tensor& self, const Tensor& target, int64_t reduction) {
  return reduced_loss((self - target).abs(), reduction);
}

// `self` holds logarithms. A target of 0 adds nothing, which is what xlogy is for.
Tensor kl_div(const Tensor& self, const Tensor& target, int64_t reduction, bool log_target) {
  TORCH_CHECK(self.is_floating_point() && target.is_floating_point(),
              "both distributions should be real, not ", self.scalar_type(), " and ",
              target.scalar_type());
  if (log_target) return reduced_loss(target.exp() * (target - self), reduction);
  return reduced_loss(at::xlogy(target, target) - target * self, reduction);
}

Tensor margin_ranking_loss(const Tensor& input1, const Tensor& input2, const Tensor& target,
                           double margin, int64_t reduction) {
  check_equal_ranks(input1, input2, target);
  const Tensor lead = (input1 - input2) * target;
  return reduced_loss((margin - lead).clamp_min(0), reduction);
}

Tensor hinge_embedding_loss(const Tensor& self, const Tensor& target, double margin,
                            int64_t reduction) {
  const Tensor shortfall = (margin - self).clamp_min(0);
  return reduced_loss(at::where(target == -1, 0, self) + at::where(target == 1, 0, shortfall),
                      reduction);
}

Tensor cosine_embedding_loss(const Tensor& input1, const Tensor& input2, const Tensor& target,
                             double margin, int64_t reduction) {
  TORCH_CHECK(
      target.dim() <= 1 && input1.dim() == target.dim() + 1 && input2.dim() == input1.dim(),
      "this needs two vectors and a number, or two matrices and a vector, but the sizes are ",
      input1.sizes(), ", ", input2.sizes(), " and ", target.sizes());
  const auto squared_length = [](const Tensor& x) { return x.square().sum(-1) + kLeastSquare; };
  const Tensor cosine =
      (input1 * input2).sum(-1) / (squared_length(input1) * squared_length(input2)).sqrt();
  const Tensor if_unlike = at::where(target == -1, (cosine - margin).clamp_min(0), 0);
  return reduced_loss(at::where(target == 1, 1 - cosine, 0) + if_unlike, reduction);
}

Tensor triplet_margin_loss(const Tensor& anchor, const Tensor& positive, const Tensor& negative,
                           double margin, double p, double eps, bool swap, int64_t reduction) {
  check_equal_ranks(anchor, positive, negative);
  const auto apart = [&](const Tensor& a, const Tensor& b) {
    return at::pairwise_distance(a, b, p, eps);
  };
  Tensor far = apart(anchor, negative);
  if (swap) far = at::minimum(far, apart(positive, negative));
  return reduced_loss((apart(anchor, positive) + margin - far).clamp_min(0), reduction);
}

Tensor poisson_nll_loss(const Tensor& input, const Tensor& target, bool log_input, bool full,
                        double eps, int64_t reduction) {
  const Tensor rate = log_input ? input.exp() : input;
  Tensor losses = rate - target * (log_input ? input : (input + eps).log());
  if (full) {
    // Stirling's estimate of log(n!), which is wanted only above 1.
    const Tensor n = target.clamp_min(1);
    const Tensor estimate = (n + 0.5) * n.log() - n + std::log(2 * std::numbers::pi) / 2;
    losses = losses + at::where(target > 1, estimate, 0);
  }
  return reduced_loss(losses, reduction);
}

}  // namespace at::native
