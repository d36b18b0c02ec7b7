// Operators that run along one dimension and keep every step.
#include <ATen/native/Checks.h>
#include <ATen/native/LineLayout.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/rearrange.h>
#include <ATen/ops/scans_native.h>

namespace at::native {
namespace {

std::tuple<Tensor, Tensor> run_scan(Scan scan, const Tensor& self, int64_t dim) {
  dim = maybe_wrap_dim(dim, self.dim());
  const Tensor in = in_line_dtype(self);
  const Tensor values = detail::empty_as(in, in.sizes());
  const bool has_places = scan == Scan::Max || scan == Scan::Min;
  const Tensor places = has_places ? detail::empty(in.sizes(), kLong, in.device()) : Tensor();
  if (in.numel() > 0) {
    scan_stub(in.device(), scan, lines_of(in, dim), values.data_ptr(),
              has_places ? places.data_ptr<int64_t>() : nullptr);
  }
  return {as_dtype(values, self.scalar_type()), places};
}

Tensor running_totals(Scan scan, const Tensor& self, int64_t dim, std::optional<ScalarType> dtype) {
  const ScalarType result = dtype.value_or(self.is_floating_point() ? self.scalar_type() : kLong);
  check_domain(Domain::Numbers, result);
  return std::get<0>(run_scan(scan, as_dtype(self, result), dim));
}

// The area of each trapezoid, where `widths` is a tensor or a number.
Tensor trapezoids(const Tensor& y, const auto& widths, int64_t dim) {
  TORCH_CHECK(y.scalar_type() != kBool, "this works on integers and reals, not on Bool");
  return (y.slice(dim, 0, -1) + y.slice(dim, 1)) * widths / 2;
}

// Counts `dim` from the end, where broadcasting leaves it.
int64_t from_end(const Tensor& y, int64_t dim) {
  return maybe_wrap_dim(dim, y.dim(), /*wrap_scalar=*/false) - y.dim();
}

// A vector of places runs along `dim`, whichever that is.
Tensor gaps_between(const Tensor& x, const Tensor& y, int64_t dim) {
  TORCH_CHECK(x.scalar_type() != kBool, "this works on integers and reals, not on Bool");
  DimVector sizes(x.sizes());
  if (x.dim() == 1) sizes.resize(-dim, 1);
  while (std::ssize(sizes) < -dim) sizes.insert(sizes.begin(), 1);
  const Tensor places = x.view(sizes);
  TORCH_CHECK(places.size(dim) == y.size(dim) || y.size(dim) == 0, "`x` has sizes ", x.sizes(),
              ", but there are ", y.size(dim), " points");
  return y.size(dim) == 0 ? x.new_zeros({}) : places.slice(dim, 1) - places.slice(dim, 0, -1);
}

}  // namespace

Tensor cumsum(const Tensor& self, int64_t dim, std::optional<ScalarType> dtype) {
  return running_totals(Scan::Sum, self, dim, dtype);
}

Tensor cumprod(const Tensor& self, int64_t dim, std::optional<ScalarType> dtype) {
  return running_totals(Scan::Prod, self, dim, dtype);
}

std::tuple<Tensor, Tensor> cummax(const Tensor& self, int64_t dim) {
  return run_scan(Scan::Max, self, dim);
}

std::tuple<Tensor, Tensor> cummin(const Tensor& self, int64_t dim) {
  return run_scan(Scan::Min, self, dim);
}

// Each pass doubles how far back every element has summed.
Tensor logcumsumexp(const Tensor& self, int64_t dim) {
  check_domain(Domain::Reals, self.scalar_type());
  const int64_t length = size_or_one(self, maybe_wrap_dim(dim, self.dim()));
  const Tensor sums = widened(self).clone();
  for (int64_t reach = 1; reach < length; reach *= 2) {
    const Tensor later = sums.slice(dim, reach);
    later.copy_(later.logaddexp(sums.slice(dim, 0, -reach)));
  }
  return as_dtype(sums, self.scalar_type());
}

Tensor trapezoid(const Tensor& y, const Tensor& x, int64_t dim) {
  dim = from_end(y, dim);
  return trapezoids(y, gaps_between(x, y, dim), dim).sum(dim);
}

Tensor trapezoid(const Tensor& y, const Scalar& dx, int64_t dim) {
  return trapezoids(y, dx, from_end(y, dim)).sum(dim);
}

Tensor cumulative_trapezoid(const Tensor& y, const Tensor& x, int64_t dim) {
  dim = from_end(y, dim);
  return trapezoids(y, gaps_between(x, y, dim), dim).cumsum(dim);
}

Tensor cumulative_trapezoid(const Tensor& y, const Scalar& dx, int64_t dim) {
  return trapezoids(y, dx, from_end(y, dim)).cumsum(dim);
}

Tensor diff(const Tensor& self, int64_t n, int64_t dim, const std::optional<Tensor>& prepend,
            const std::optional<Tensor>& append) {
  TORCH_CHECK(self.dim() > 0, "a 0-dim tensor has no neighbours to subtract");
  TORCH_CHECK(n >= 0, "differences cannot be taken ", n, " times");
  dim = maybe_wrap_dim(dim, self.dim());
  std::vector<Tensor> parts;
  for (const std::optional<Tensor>& part : {prepend, std::optional(self), append}) {
    if (!is_given(part)) continue;
    TORCH_CHECK(part->dim() == self.dim(), "the sizes ", part->sizes(), " cannot be joined to ",
                self.sizes());
    parts.push_back(*part);
  }
  Tensor result = parts.size() > 1 ? at::cat(parts, dim) : self;
  if (n == 0) return at::empty_like(self).copy_(self);
  if (result.size(dim) == 0) return parts.size() > 1 ? result : at::empty_like(self);
  for (; n > 0 && result.size(dim) > 0; --n) {
    const Tensor later = result.slice(dim, 1);
    const Tensor earlier = result.slice(dim, 0, -1);
    result = result.scalar_type() == kBool ? later.logical_xor(earlier) : later - earlier;
  }
  return result;
}

}  // namespace at::native
