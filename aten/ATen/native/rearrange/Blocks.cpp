// Tensors that are laid out from others, or cut into them, by rows and columns.
#include <ATen/native/Checks.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/rearrange.h>
#include <ATen/ops/rearrange_native.h>
#include <ATen/ops/views.h>

#include <algorithm>

namespace at::native {
namespace {

// The dimension of the rows, or that of the columns, which is a vector's only one.
int64_t dim_to_split(const Tensor& self, bool by_rows) {
  TORCH_CHECK(self.dim() >= (by_rows ? 2 : 1), "the sizes ", self.sizes(), " have no ",
              by_rows ? "rows" : "columns");
  return by_rows || self.dim() == 1 ? 0 : 1;
}

std::vector<Tensor> equal_parts(const Tensor& self, int64_t sections, int64_t dim) {
  TORCH_CHECK(sections > 0 && self.size(dim) % sections == 0, "dimension ", dim, " of the sizes ",
              self.sizes(), " cannot be cut into ", sections, " equal parts");
  return self.tensor_split(sections, dim);
}

Tensor triangle_indices(int64_t rows, int64_t columns, int64_t offset, bool upper,
                        TensorOptions options) {
  const ScalarType dtype = options.scalar_type_opt().value_or(kLong);
  const Tensor all = at::ones({rows, columns}, kBool);
  const Tensor places = (upper ? all.triu(offset) : all.tril(offset)).nonzero().t();
  return at::empty(places.sizes(), options.dtype(dtype)).copy_(places);
}

}  // namespace

Tensor column_stack(TensorList tensors) {
  std::vector<Tensor> columns = tensors.vec();
  for (Tensor& column : columns) {
    if (column.dim() < 2) column = column.reshape({column.numel(), 1});
  }
  return at::hstack(columns);
}

Tensor block_diag(TensorList tensors) {
  if (tensors.empty()) return at::empty({1, 0});
  std::vector<Tensor> bands = at::atleast_2d(tensors);
  int64_t width = 0;
  for (const Tensor& block : bands) {
    TORCH_CHECK(block.dim() == 2, "a block has two dimensions at most, not the sizes ",
                block.sizes());
    width += block.size(1);
  }
  int64_t done = 0;
  for (Tensor& band : bands) {
    const int64_t before = std::exchange(done, done + band.size(1));
    band = at::cat({band.new_zeros({band.size(0), before}), band,
                    band.new_zeros({band.size(0), width - done})},
                   1);
  }
  return at::cat(bands);
}

Tensor cartesian_prod(TensorList tensors) {
  for (const Tensor& tensor : tensors) check_rank(tensor, 1, "tensors");
  if (tensors.size() == 1) return tensors[0];
  std::vector<Tensor> columns = at::meshgrid(tensors, "ij");
  for (Tensor& column : columns) column = column.flatten();
  return at::stack(columns, 1);
}

Tensor diagflat(const Tensor& self, int64_t offset) { return self.flatten().diag(offset); }

Tensor rot90(const Tensor& self, int64_t k, IntArrayRef dims) {
  TORCH_CHECK(
      dims.size() == 2 && self.dim() >= 2 &&
          std::ranges::all_of(dims, [&](int64_t d) { return d >= -self.dim() && d < self.dim(); }),
      "a turn needs two dimensions of the sizes ", self.sizes(), ", not ", dims);
  const DimSet distinct(dims, self.dim());
  const int64_t turns = k & 3;
  if (turns == 0) return self.clone(MemoryFormat::Contiguous);
  return turns == 2 ? self.flip(dims)
                    : self.flip(dims[turns == 1 ? 1 : 0]).transpose_(dims[0], dims[1]);
}

std::vector<Tensor> hsplit(const Tensor& self, int64_t sections) {
  return equal_parts(self, sections, dim_to_split(self, /*by_rows=*/false));
}

std::vector<Tensor> vsplit(const Tensor& self, int64_t sections) {
  return equal_parts(self, sections, dim_to_split(self, /*by_rows=*/true));
}

std::vector<Tensor> hsplit(const Tensor& self, IntArrayRef indices) {
  return self.tensor_split(indices, dim_to_split(self, /*by_rows=*/false));
}

std::vector<Tensor> vsplit(const Tensor& self, IntArrayRef indices) {
  return self.tensor_split(indices, dim_to_split(self, /*by_rows=*/true));
}

Tensor tril_indices(int64_t row, int64_t col, int64_t offset, TensorOptions options) {
  return triangle_indices(row, col, offset, /*upper=*/false, options);
}

Tensor triu_indices(int64_t row, int64_t col, int64_t offset, TensorOptions options) {
  return triangle_indices(row, col, offset, /*upper=*/true, options);
}

}  // namespace at::native
