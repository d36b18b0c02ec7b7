// The operators that write whole slices, in terms of index_put, which is in core ATen.
//
// In PyTorch: torch/_decomp/decompositions.py.
#include <ATen/ops/indexing.h>
#include <ATen/ops/indexing_native.h>
#include <ATen/ops/views.h>

namespace at::decomp {
namespace {

// self[:, ..., :, index] = source
Tensor put_slices(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source,
                  bool accumulate) {
  List<std::optional<Tensor>> indices;
  for (int64_t d = 0; d < maybe_wrap_dim(dim, self.dim()); ++d) indices.push_back(std::nullopt);
  indices.push_back(at::atleast_1d(index));
  return at::index_put(at::atleast_1d(self).contiguous(), indices, at::atleast_1d(source),
                       accumulate)
      .view(self.sizes());
}

}  // namespace

Tensor index_copy(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source) {
  return put_slices(self, dim, index, source, /*accumulate=*/false);
}

Tensor index_add(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source,
                 const Scalar& alpha) {
  const Tensor scaled = alpha.equal(1) ? source : source * source.new_full({}, alpha);
  return put_slices(self, dim, index, scaled, /*accumulate=*/true);
}

}  // namespace at::decomp
