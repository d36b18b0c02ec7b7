// Tensors that are laid out from others, or cut into them, by rows and columns.
//
// They are made of views and copies. In PyTorch: ATen/native/TensorShape.cpp, and `cartesian_prod`
// in ATen/native/Itertools.cpp.
#include <ATen/native/Checks.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/rearrange.h>
#include <ATen/ops/rearrange_native.h>
#include <ATen/ops/views.h>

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
  const std::vector<Tensor> blocks = at::atleast_2d(tensors);
  ScalarType dtype = blocks[0].scalar_type();
  int64_t rows = 0;
  int64_t columns = 0;
  for (const Tensor& block : blocks) {
    TORCH_CHECK(block.dim() == 2, "a block has two dimensions at most, not the sizes ",
                block.sizes());
    check_same_device(blocks[0], block, "tensors");
    dtype = promoteTypes(dtype, block.scalar_type());
    TORCH_CHECK(!__builtin_add_overflow(rows, block.size(0), &rows) &&
                    !__builtin_add_overflow(columns, block.size(1), &columns),
                "the blocks together overflow a 64-bit size");
  }

  // Each block goes in the corner of what the earlier ones have left.
  Tensor result = blocks[0].new_zeros({rows, columns}, dtype);
  Tensor rest = result;
  for (const Tensor& block : blocks) {
    rest.slice(0, 0, block.size(0)).slice(1, 0, block.size(1)).copy_(block);
    rest = rest.slice(0, block.size(0)).slice(1, block.size(1));
  }
  return result;
}

Tensor cartesian_prod(TensorList tensors) {
  for (const Tensor& tensor : tensors) check_rank(tensor, 1, "tensors");
  if (tensors.size() == 1) return tensors[0];
  std::vector<Tensor> columns = at::meshgrid(tensors, "ij");
  for (Tensor& column : columns) column = column.flatten();
  return at::stack(columns, 1);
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

}  // namespace at::native
