#include <ATen/native/cpu/AnyMatrix.h>
#include <ATen/native/cpu/Tile.h>
#include <ATen/native/cpu/simd/Simd.h>

#include <algorithm>

namespace at::native::cpu {
namespace {

Tile tile_of(const AnyMatrix& matrix, int64_t first_row, int64_t first_column, int64_t rows,
             int64_t columns) {
  const auto bytes = static_cast<int64_t>(elementSize(matrix.first.dtype));
  const int64_t offset = first_row * matrix.row_stride + first_column * matrix.column_stride;
  return {static_cast<char*>(matrix.first.data) + offset * bytes, matrix.column_stride * bytes,
          matrix.row_stride * bytes, columns, rows};
}

// Converts one buffer's worth at a time, and then moves that into place.
void copy_through_buffer(const AnyMatrix& to, const AnyMatrix& from, int64_t rows,
                         int64_t columns) {
  const auto bytes = static_cast<int64_t>(elementSize(to.first.dtype));
  TileBuffer buffer;
  for (int64_t x = 0; x < columns; x += kTileElements) {
    const int64_t width = std::min(columns - x, kTileElements);
    for (int64_t y = 0; y < rows; y += kTileElements / width) {
      const int64_t height = std::min(rows - y, kTileElements / width);
      load_tile(buffer, tile_of(from, y, x, height, width),
                {from.first.dtype, from.first.dtype, to.first.dtype});
      copy_tile(tile_of(to, y, x, height, width),
                {buffer.bytes, bytes, width * bytes, width, height}, bytes);
    }
  }
}

}  // namespace

void copy_converting(AnyArray to, AnyArray from, int64_t count) {
  simd::converter(to.dtype, from.dtype)(to.data, &from.data, count, nullptr);
}

void copy_converting(const AnyMatrix& to, const AnyMatrix& from, int64_t rows, int64_t columns) {
  if (to.first.dtype != from.first.dtype) return copy_through_buffer(to, from, rows, columns);
  copy_tile(tile_of(to, 0, 0, rows, columns), tile_of(from, 0, 0, rows, columns),
            static_cast<int64_t>(elementSize(to.first.dtype)));
}

}  // namespace at::native::cpu
