// Puts your two CUDA kernels in the dispatcher's table. Your fallback serves the other operators.
#include <tiny/Cuda.h>
#include <tiny/Dispatcher.h>

namespace tiny {
namespace {

// Moves the dimension to the end, so that any sum is one over the rows of a matrix.
Tensor sum_kernel(const Operator& /*op*/, KeySet /*keys*/, const Stack& arguments) {
  const Tensor& self = arguments[0].tensor;
  const int64_t dim = arguments[1].integer, last = self.dim() - 1;
  const Tensor moved = contiguous(native::transpose(self, dim, last));
  Sizes sizes = moved.sizes();
  const int64_t columns = std::exchange(sizes[last], 1);
  const Tensor sums = sum_rows(native::view(moved, {product(sizes), columns}));
  return native::transpose(native::view(sums, sizes), dim, last);
}

Tensor matmul_kernel(const Operator& /*op*/, KeySet /*keys*/, const Stack& arguments) {
  return matmul_tiled(arguments[0].tensor, arguments[1].tensor);
}

const bool has_sum = register_kernel("sum", Key::CUDA, sum_kernel);
const bool has_matmul = register_kernel("matmul", Key::CUDA, matmul_kernel);

}  // namespace
}  // namespace tiny
