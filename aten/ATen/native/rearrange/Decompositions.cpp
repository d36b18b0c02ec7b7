// Triangles in terms of a mask, which is as large as one matrix.
//
// In PyTorch: torch/_refs/__init__.py.

#include <ATen/ops/factories.h>
#include <ATen/ops/rearrange_native.h>

#include <algorithm>

namespace at::decomp {
namespace {

Tensor triangle(const Tensor& self, int64_t diagonal, bool keeps_lower) {
  TORCH_CHECK(self.dim() >= 2, "the sizes ", self.sizes(), " are not those of matrices");
  if (self.numel() == 0) return self.clone(MemoryFormat::Contiguous);
  const bool is_narrow = self.size(-2) + self.size(-1) < INT32_MAX;
  const TensorOptions counts = self.options().dtype(is_narrow ? kInt : kLong);
  // Row i crosses the diagonal at column i + diagonal.
  const int64_t first = std::clamp(diagonal, -self.size(-2), self.size(-1));
  const Tensor crossings = at::arange(first, first + self.size(-2), counts).unsqueeze(1);
  const Tensor columns = at::arange(self.size(-1), counts);
  return self.masked_fill(keeps_lower ? columns > crossings : columns < crossings, 0);
}

}  // namespace

Tensor tril(const Tensor& self, int64_t diagonal) {
  return triangle(self, diagonal, /*keeps_lower=*/true);
}

Tensor triu(const Tensor& self, int64_t diagonal) {
  return triangle(self, diagonal, /*keeps_lower=*/false);
}

}  // namespace at::decomp
