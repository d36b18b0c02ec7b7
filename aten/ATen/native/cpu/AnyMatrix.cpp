#include <ATen/native/cpu/AnyMatrix.h>
#include <ATen/native/cpu/ConvertMatrix.h>
#include <ATen/native/cpu/simd/Simd.h>

namespace at::native::cpu {
namespace {

Tile tile_of(const AnyMatrix& matrix, int64_t rows, int64_t columns) {
  const auto bytes = static_cast<int64_t>(elementSize(matrix.first.dtype));
  return {static_cast<char*>(matrix.first.data), matrix.column_stride * bytes,
          matrix.row_stride * bytes, columns, rows};
}

}  // namespace

void copy_converting(AnyArray to, AnyArray from, int64_t count) {
  simd::converter(to.dtype, from.dtype)(to.data, &from.data, count, nullptr);
}

void copy_converting(const AnyMatrix& to, const AnyMatrix& from, int64_t rows, int64_t columns) {
  const Tile out = tile_of(to, rows, columns);
  const Tile in = tile_of(from, rows, columns);
  const ScalarType dtype = to.first.dtype;
  if (dtype != from.first.dtype) return convert_matrix(out, dtype, in, from.first.dtype);
  copy_tile(out, in, static_cast<int64_t>(elementSize(dtype)));
}

}  // namespace at::native::cpu
