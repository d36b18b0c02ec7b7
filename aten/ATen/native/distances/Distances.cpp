// Distances between points, and covariances between variables.
#include <ATen/native/Checks.h>
#include <ATen/native/Operands.h>
#include <ATen/native/distances/Distances.h>
#include <ATen/ops/copy.h>
#include <ATen/ops/distances.h>
#include <ATen/ops/distances_native.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/rearrange.h>
#include <ATen/ops/reductions.h>
#include <ATen/ops/views.h>

namespace at::native {
namespace {

Tensor checked_weights(const Tensor& weights, const Tensor& rows, const char* name) {
  TORCH_CHECK(weights.dim() <= 1 && weights.numel() == rows.size(1), "`", name,
              "` should have a value for each of ", rows.size(1),
              " observations, but its sizes are ", weights.sizes());
  TORCH_CHECK(weights.is_meta() || (weights >= 0).all().item<bool>(), "`", name,
              "` holds a negative weight");
  return weights.to(rows.scalar_type());
}

}  // namespace

bool distances_by_product(const Tensor& x1, const Tensor& x2, double order,
                          std::optional<int64_t> mode) {
  return order == 2 && mode != 2 && (mode == 1 || std::max(x1.size(-2), x2.size(-2)) > 25);
}

int64_t rows_at_once(const Tensor& x1, const Tensor& x2) {
  constexpr int64_t kElements = 1 << 20;
  if (x1.is_meta() || x1.numel() == 0 || x2.numel() == 0) return std::max<int64_t>(x1.size(-2), 1);
  const int64_t batch = x1.numel() / (x1.size(-2) * x1.size(-1));
  return 1 + kElements / std::max(x2.numel() / batch, x2.size(-2) * x2.size(-1)) / batch;
}

Tensor _cdist_forward(const Tensor& x1, const Tensor& x2, double p,
                      std::optional<int64_t> compute_mode) {
  TORCH_CHECK(x1.dim() >= 2 && x2.dim() >= 2 && x1.size(-1) == x2.size(-1),
              "both tensors should hold rows of one length, but their sizes are ", x1.sizes(),
              " and ", x2.sizes());
  TORCH_CHECK(x1.is_floating_point(), "this works on reals, not on ", x1.scalar_type());
  check_alike(x1, x2, "x2");
  TORCH_CHECK(p >= 0, "there is no distance of order ", p);
  const int64_t mode = compute_mode.value_or(0);
  TORCH_CHECK(mode >= 0 && mode <= 2, "`compute_mode` should be 0, 1 or 2, not ", mode);
  const Tensor from = widened(x1);
  const Tensor to = widened(x2);
  if (distances_by_product(x1, x2, p, mode)) {
    Tensor squares = from.matmul(-2 * to.mT());
    squares.add_(from.square().sum(-1, true)).add_(to.square().sum(-1).unsqueeze(-2));
    return as_dtype(squares.clamp_min_(0).sqrt_(), x1.scalar_type());
  }
  std::vector<Tensor> parts = from.split(rows_at_once(x1, x2), -2);
  for (Tensor& part : parts) {
    part =
        at::linalg_vector_norm(part.unsqueeze(-2) - to.unsqueeze(-3), x1.size(-1) > 0 ? p : 1, -1);
  }
  return as_dtype(at::cat(parts, -2), x1.scalar_type());
}

Tensor cdist(const Tensor& x1, const Tensor& x2, double p, std::optional<int64_t> compute_mode) {
  return at::_cdist_forward(x1, x2, p, compute_mode);
}

Tensor dist(const Tensor& self, const Tensor& other, const Scalar& p) {
  return at::linalg_vector_norm(self - other, p);
}

// `fweights` say how often each observation was made, and `aweights` how much it is trusted.
Tensor cov(const Tensor& self, int64_t correction, const std::optional<Tensor>& fweights,
           const std::optional<Tensor>& aweights) {
  TORCH_CHECK(self.dim() <= 2, "this takes a matrix at most, not the sizes ", self.sizes());
  TORCH_CHECK(self.scalar_type() != kBool, "this works on integers and reals, not on Bool");
  const Tensor rows = at::atleast_2d(self.is_floating_point() ? self : self / 1);
  Tensor weights = rows.new_ones(rows.size(1));
  Tensor trust = weights;
  if (is_given(fweights)) {
    TORCH_CHECK(isIntegralType(fweights->scalar_type(), /*includeBool=*/false),
                "`fweights` should hold integers, not ", fweights->scalar_type());
    weights = weights * checked_weights(*fweights, rows, "fweights");
  }
  if (is_given(aweights)) {
    TORCH_CHECK(aweights->is_floating_point(), "`aweights` should hold reals, not ",
                aweights->scalar_type());
    trust = checked_weights(*aweights, rows, "aweights");
    weights = weights * trust;
  }
  const Tensor total = weights.sum();
  TORCH_CHECK(self.is_meta() || rows.size(1) == 0 || total.is_nonzero(),
              "the weights add up to zero");
  const Tensor spent = is_given(aweights) ? (weights * trust).sum() / total : at::ones_like(total);
  const Tensor freedom = total - correction * spent;
  if (!self.is_meta() && freedom.item<double>() <= 0) {
    TORCH_WARN("a covariance of ", rows.size(1), " observations with a correction of ", correction,
               " has no degrees of freedom");
  }
  const Tensor centred = rows - (rows * weights).sum(1, true) / total;
  return (centred.mm((centred * weights).t()) / freedom.clamp_min(0)).squeeze();
}

Tensor corrcoef(const Tensor& self) {
  const Tensor covariances = at::cov(self);
  if (covariances.dim() == 0)
    return covariances / covariances;  // NOLINT(misc-redundant-expression)
  const Tensor spreads = covariances.diagonal().sqrt();
  return (covariances / spreads.unsqueeze(1) / spreads).clamp(-1, 1);
}

Tensor pairwise_distance(const Tensor& x1, const Tensor& x2, double p, double eps, bool keepdim) {
  return at::norm(x1 - x2 + eps, p, -1, keepdim);
}

Tensor cosine_similarity(const Tensor& x1, const Tensor& x2, int64_t dim, double eps) {
  const ScalarType dtype = at::result_type(x1, x2);
  TORCH_CHECK(isFloatingType(dtype), "one of the inputs should be real, but they promote to ",
              dtype);
  TORCH_CHECK(eps >= 0, "`eps` may not be negative, but it is ", eps);
  const std::vector<Tensor> both = at::broadcast_tensors({x1, x2});

  // Dividing before multiplying keeps long vectors from overflowing.
  const auto direction = [&](const Tensor& given) {
    const Tensor x = in_full_precision(as_dtype(given, dtype));
    const Tensor norm = at::linalg_vector_norm(x, 2, dim, /*keepdim=*/true).clone();
    {
      // As in PyTorch, the gradient passes through the floor as if it were not there.
      const NoGradGuard no_grad;
      norm.clamp_min_(eps);
    }
    return x / norm;
  };
  return as_dtype((direction(both[0]) * direction(both[1])).sum(dim), dtype);
}

}  // namespace at::native
