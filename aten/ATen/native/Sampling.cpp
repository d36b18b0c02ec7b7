// Random operators that are built on the plain draws of Random.cpp.
#include <ATen/ExpandUtils.h>
#include <ATen/NativeFunctions.h>
#include <ATen/native/Checks.h>
#include <ATen/native/PointwiseOp.h>

#include <cmath>

namespace at::native {
namespace {

using MaybeGenerator = std::optional<Generator>;

// Nothing can be wrong with the elements of a tensor on Meta.
bool holds_everywhere(const Tensor& condition) {
  return condition.is_meta() || condition.all().item<bool>();
}

bool drops_anything(const Tensor& input, double p, bool train) {
  TORCH_CHECK(p >= 0 && p <= 1, "a probability must lie between 0 and 1, not at ", p);
  return train && p > 0 && input.numel() > 0;
}

// One for each element or channel that survives, and zero for the others.
Tensor survivors(const Tensor& input, double p, bool by_channel) {
  if (!by_channel) return at::empty_like(input).bernoulli_(1 - p);
  TORCH_CHECK(input.dim() >= 2, "the sizes ", input.sizes(), " have no batch and channels");
  DimVector sizes(input.sizes().slice(0, 2));
  sizes.resize(input.sizes().size(), 1);
  return input.new_empty(sizes).bernoulli_(1 - p);
}

// The factors by which dropout multiplies, or nothing if it has nothing to do.
std::optional<Tensor> dropout_factors(const Tensor& input, double p, bool train, bool by_channel) {
  if (!drops_anything(input, p, train)) return std::nullopt;
  return p == 1 ? input.new_zeros({}) : survivors(input, p, by_channel).div_(1 - p);
}

// What is dropped takes the value at which `selu` levels off. Then everything is scaled and shifted
// so as to restore the mean and the variance.
Tensor with_alpha_dropout(const Tensor& input, double p, bool train, bool by_channel,
                          bool inplace) {
  if (!drops_anything(input, p, train)) return input;
  if (p == 1) return inplace ? input.mul_(input.new_zeros({})) : input * input.new_zeros({});
  constexpr double kFloor = -1.7580993408473766;
  const double scale = 1 / std::sqrt((1 - p) * (1 + p * kFloor * kFloor));
  const Tensor kept = survivors(input, p, by_channel);
  const Tensor shift = (kept - 1 + p) * (-kFloor * scale);
  return (inplace ? input.mul_(kept * scale) : input * (kept * scale)).add_(shift);
}

}  // namespace

Tensor& bernoulli_(Tensor& self, const Tensor& p, MaybeGenerator generator) {
  check_domain(Domain::Reals, p.scalar_type());
  const Tensor chances = p.to(self.device()).expand(self.sizes());
  TORCH_CHECK(holds_everywhere((p >= 0) & (p <= 1)), "every probability must lie between 0 and 1");
  const Tensor draws = at::empty_like(self, p.scalar_type() == kDouble ? kDouble : kFloat);
  return self.copy_(draws.uniform_(0, 1, std::move(generator)) < chances);
}

Tensor bernoulli(const Tensor& self, MaybeGenerator generator) {
  return self.new_empty(self.sizes()).bernoulli_(self, std::move(generator));
}

Tensor bernoulli(const Tensor& self, double p, MaybeGenerator generator) {
  return self.new_empty(self.sizes()).bernoulli_(p, std::move(generator));
}

Tensor multinomial(const Tensor& self, int64_t num_samples, bool replacement,
                   MaybeGenerator generator) {
  TORCH_CHECK(self.dim() == 1 || self.dim() == 2,
              "the weights should be a vector or a matrix, but their sizes are ", self.sizes());
  TORCH_CHECK(self.is_floating_point(), "the weights must be reals, not ", self.scalar_type());
  TORCH_CHECK(num_samples > 0 && (replacement || num_samples <= self.size(-1)), num_samples,
              " samples cannot be drawn from ", self.size(-1), " categories",
              replacement ? "" : " without replacement");
  TORCH_CHECK(holds_everywhere((self >= 0) & self.isfinite()),
              "a weight is negative, infinite or NaN");
  TORCH_CHECK(holds_everywhere((self > 0).any(-1)), "the weights of a distribution sum to zero");

  if (!replacement || num_samples == 1) {
    // A race: each category arrives after an exponential time, whose rate is its weight.
    const Tensor weights = isReducedFloatingType(self.scalar_type()) ? self.to(kFloat) : self;
    const Tensor speeds = weights / at::empty_like(weights).exponential_(1, std::move(generator));
    return std::get<1>(speeds.topk(num_samples));
  }
  const Tensor ends = self.cumsum(-1, kDouble);
  DimVector sizes(self.sizes());
  sizes.back() = num_samples;
  const Tensor draws = at::rand(sizes, std::move(generator), ends.options());
  return at::searchsorted(ends / ends.slice(-1, -1), draws, /*out_int32=*/false, /*right=*/true);
}

Tensor normal(double mean, double std, IntArrayRef size, MaybeGenerator generator,
              TensorOptions options) {
  return at::empty(size, options).normal_(mean, std, std::move(generator));
}

Tensor normal(const Tensor& mean, double std, MaybeGenerator generator) {
  return mean.new_empty(mean.sizes()).normal_(0, std, std::move(generator)).add_(mean);
}

Tensor normal(double mean, const Tensor& std, MaybeGenerator generator) {
  return native::normal(std.new_full({}, mean), std, std::move(generator));
}

Tensor normal(const Tensor& mean, const Tensor& std, MaybeGenerator generator) {
  TORCH_CHECK(holds_everywhere(std >= 0), "a standard deviation is negative or NaN");
  const Tensor result = mean.new_empty(infer_size_dimvector(mean.sizes(), std.sizes()));
  return result.normal_(0, 1, std::move(generator)).mul_(std).add_(mean);
}

Tensor dropout(const Tensor& input, double p, bool train) {
  const auto factors = dropout_factors(input, p, train, /*by_channel=*/false);
  return factors ? input * *factors : input;
}

Tensor& dropout_(Tensor& self, double p, bool train) {
  const auto factors = dropout_factors(self, p, train, /*by_channel=*/false);
  return factors ? self.mul_(*factors) : self;
}

Tensor feature_dropout(const Tensor& input, double p, bool train) {
  const auto factors = dropout_factors(input, p, train, /*by_channel=*/true);
  return factors ? input * *factors : input;
}

Tensor& feature_dropout_(Tensor& self, double p, bool train) {
  const auto factors = dropout_factors(self, p, train, /*by_channel=*/true);
  return factors ? self.mul_(*factors) : self;
}

Tensor alpha_dropout(const Tensor& input, double p, bool train) {
  return with_alpha_dropout(input, p, train, /*by_channel=*/false, /*inplace=*/false);
}

Tensor& alpha_dropout_(Tensor& self, double p, bool train) {
  with_alpha_dropout(self, p, train, /*by_channel=*/false, /*inplace=*/true);
  return self;
}

Tensor feature_alpha_dropout(const Tensor& input, double p, bool train) {
  return with_alpha_dropout(input, p, train, /*by_channel=*/true, /*inplace=*/false);
}

Tensor& feature_alpha_dropout_(Tensor& self, double p, bool train) {
  with_alpha_dropout(self, p, train, /*by_channel=*/true, /*inplace=*/true);
  return self;
}

}  // namespace at::native
