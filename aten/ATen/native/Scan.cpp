// Operators that run along one dimension and keep every step.
#include <ATen/NativeFunctions.h>
#include <ATen/native/LineLayout.h>
#include <ATen/native/PointwiseOp.h>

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
