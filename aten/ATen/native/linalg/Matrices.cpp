#include <ATen/native/linalg/Matrices.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/linalg_native.h>

#include <climits>

namespace at::native {
namespace {

void* data_if_any(const Tensor& tensor) {
  return tensor.defined() && tensor.numel() > 0 ? tensor.data_ptr() : nullptr;
}

ColumnStack as_stack(const Tensor& matrices) {
  if (!matrices.defined()) return {};
  TORCH_CHECK(std::max(matrices.size(-2), matrices.size(-1)) <= INT_MAX, "matrices with sizes ",
              matrices.sizes(), " are too large for LAPACK");
  return {data_if_any(matrices), static_cast<int>(matrices.size(-2)),
          static_cast<int>(matrices.size(-1))};
}

}  // namespace

void check_matrices(const Tensor& tensor, const char* name, bool square) {
  TORCH_CHECK(tensor.dim() >= 2 && (!square || tensor.size(-1) == tensor.size(-2)), "`", name,
              "` should be a ", square ? "square " : "",
              "matrix or a stack of them, but its sizes are ", tensor.sizes());
}

void check_for_lapack(const Tensor& tensor, const char* name, bool square) {
  check_matrices(tensor, name, square);
  TORCH_CHECK(tensor.scalar_type() == kFloat || tensor.scalar_type() == kDouble, "`", name,
              "` should be of Float or Double, not ", tensor.scalar_type());
}

DimVector after_batch(IntArrayRef batch, IntArrayRef last) {
  DimVector sizes(batch);
  sizes.append(last.begin(), last.end());
  return sizes;
}

Tensor empty_columns(const Tensor& model, IntArrayRef batch, int64_t rows, int64_t columns) {
  return detail::empty_as(model, after_batch(batch, {columns, rows})).transpose_(-1, -2);
}

Tensor column_copy(const Tensor& matrices, IntArrayRef batch) {
  return empty_columns(matrices, batch, matrices.size(-2), matrices.size(-1)).copy_(matrices);
}

Tensor set_to_identity(const Tensor& matrices) {
  matrices.zero_().diagonal(0, -2, -1).fill_(1);
  return matrices;
}

Tensor run_lapack(Lapack routine, const LapackOperands& operands) {
  const auto& [a, b, c, values, pivots, reading] = operands;
  const Tensor& widest = b.defined() ? b : a;
  Tensor info = at::zeros(batch_of(widest), a.options().dtype(kInt));
  if (a.is_meta() || a.numel() == 0 || widest.numel() == 0) return info;
  const bool shares_a = a.numel() == a.size(-2) * a.size(-1);
  lapack_stub(
      a.device(), routine,
      {a.scalar_type(), info.numel(), shares_a, reading, as_stack(a), as_stack(b), as_stack(c),
       data_if_any(values), static_cast<int32_t*>(data_if_any(pivots)), info.data_ptr<int32_t>()});
  return info;
}

void check_info(const Tensor& info, const char* fault) {
  if (info.is_meta()) return;
  const Tensor on_host = info.cpu();
  const int32_t* codes = on_host.data_ptr<int32_t>();
  for (int64_t i = 0; i < info.numel(); ++i) {
    if (codes[i] == 0) continue;
    const std::string which = info.dim() == 0 ? "the matrix" : str("matrix ", i, " of the stack");
    TORCH_CHECK_WITH(LinAlgError, codes[i] != kNotFinite, which, " holds an infinity or a NaN");
    C10_THROW_ERROR(LinAlgError, which, " ", fault, " ", codes[i]);
  }
}

}  // namespace at::native
