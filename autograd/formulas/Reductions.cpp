#include <ATen/native/Checks.h>
#include <autograd/formulas/Formulas.h>

namespace torch::autograd::formulas {

using native::DimSet;

Tensor with_reduced_dims(const Tensor& reduced, int64_t rank, OptionalIntArrayRef dims,
                         bool keepdim) {
  if (keepdim || !dims || dims->empty()) return reduced;
  const DimSet set(*dims, rank);
  Tensor result = reduced;
  for (int64_t d = 0; d < rank; ++d) {
    if (set.has(d)) result = result.unsqueeze(d);
  }
  return result;
}

Tensor spread(const Tensor& grad, IntArrayRef sizes, OptionalIntArrayRef dims, bool keepdim) {
  return with_reduced_dims(grad, std::ssize(sizes), dims, keepdim).expand(sizes);
}

int64_t reduced_count(IntArrayRef sizes, OptionalIntArrayRef dims) {
  const DimSet set = DimSet::reduced(dims, std::ssize(sizes));
  int64_t count = 1;
  for (int64_t d = 0; d < std::ssize(sizes); ++d) count *= set.has(d) ? sizes[d] : 1;
  return count;
}

Tensor shared_among_ties(const Tensor& grad, const Tensor& self, const Tensor& result,
                         IntArrayRef dims, bool keepdim) {
  const Tensor winners =
      (self == with_reduced_dims(result, self.dim(), dims, keepdim)) | self.isnan();
  return only_where(winners, with_reduced_dims(grad, self.dim(), dims, keepdim) /
                                 winners.sum(dims, /*keepdim=*/true));
}

Tensor to_picked(const Tensor& grad, IntArrayRef sizes, int64_t dim, const Tensor& indices,
                 bool keepdim) {
  const int64_t rank = std::ssize(sizes);
  return grad.new_zeros(sizes).scatter_(dim, with_reduced_dims(indices, rank, dim, keepdim),
                                        with_reduced_dims(grad, rank, dim, keepdim));
}

}  // namespace torch::autograd::formulas
