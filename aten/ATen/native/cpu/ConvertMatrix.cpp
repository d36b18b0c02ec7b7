#include <ATen/native/cpu/ConvertMatrix.h>
#include <ATen/native/cpu/ConvertRun.h>

namespace at::native::cpu {

void convert_matrix(const Tile& to, ScalarType to_dtype, const Tile& from, ScalarType from_dtype) {
  if (to.rows == 0 || to.columns == 0) return;
  const auto has_rows = [](const Tile& tile, ScalarType dtype) {
    return tile.column_stride == static_cast<int64_t>(elementSize(dtype));
  };
  const auto is_one_run = [](const Tile& tile) {
    return tile.row_stride == tile.columns * tile.column_stride;
  };
  if (has_rows(to, to_dtype) && has_rows(from, from_dtype)) {
    if (is_one_run(to) && is_one_run(from))
      return convert_run(to.data, to_dtype, from.data, from_dtype, to.rows * to.columns);
    if (to.columns >= 64) {
      for (int64_t row = 0; row < to.rows; ++row) {
        convert_run(to.data + row * to.row_stride, to_dtype, from.data + row * from.row_stride,
                    from_dtype, to.columns);
      }
      return;
    }
  }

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
