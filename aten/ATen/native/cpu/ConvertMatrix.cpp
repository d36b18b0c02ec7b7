#include <ATen/native/cpu/ConvertMatrix.h>

namespace at::native::cpu {

void convert_matrix(const Tile& to, ScalarType to_dtype, const Tile& from, ScalarType from_dtype) {
  if (to.rows == 0 || to.columns == 0) return;
  if (has_long_rows(to, to_dtype) && has_long_rows(from, from_dtype))
    return convert_tile(to, to_dtype, from, from_dtype);

  // Pieces are square where the matrix allows it, which suits either way that it may lie.
  const int64_t width = std::min(to.columns, std::max<int64_t>(64, kTileElements / to.rows));
  const int64_t height = kTileElements / width;
  const ScalarType wider = elementSize(to_dtype) > elementSize(from_dtype) ? to_dtype : from_dtype;
  TileBuffer buffer;
  for (int64_t row = 0; row < to.rows; row += height) {
    for (int64_t column = 0; column < to.columns; column += width) {
      const auto piece = [&](const Tile& whole) {
        return Tile{whole.data + row * whole.row_stride + column * whole.column_stride,
                    whole.column_stride, whole.row_stride, std::min(width, whole.columns - column),
                    std::min(height, whole.rows - row)};
      };
      load_tile(buffer, piece(from), {from_dtype, from_dtype, wider});
      store_tile(piece(to), buffer, {to_dtype, to_dtype, wider});
    }
  }
}

}  // namespace at::native::cpu
