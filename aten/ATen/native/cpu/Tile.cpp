#include <ATen/native/cpu/Tile.h>
#include <ATen/native/cpu/simd/Simd.h>

#include <algorithm>
#include <cstring>

namespace at::native::cpu {
namespace {

int64_t bytes_of(ScalarType dtype) { return static_cast<int64_t>(elementSize(dtype)); }

Tile dense_like(const Tile& tile, char* data, ScalarType dtype) {
  return {data, bytes_of(dtype), tile.columns * bytes_of(dtype), tile.columns, tile.rows};
}

Tile transposed(const Tile& tile) {
  return {tile.data, tile.row_stride, tile.column_stride, tile.rows, tile.columns};
}

template <class Word>
void copy_words(const Tile to, const Tile from) {
  constexpr auto kBytes = static_cast<int64_t>(sizeof(Word));
  for (int64_t r = 0; r < to.rows; ++r) {
    char* out = to.data + r * to.row_stride;
    const char* in = from.data + r * from.row_stride;
    Word word;
    if (to.column_stride == kBytes && from.column_stride == kBytes) {
      std::memcpy(out, in, static_cast<size_t>(to.columns * kBytes));
    } else if (to.column_stride == kBytes && from.column_stride == 0) {
      std::memcpy(&word, in, sizeof word);
      for (int64_t c = 0; c < to.columns; ++c) std::memcpy(out + c * kBytes, &word, sizeof word);
    } else {
#pragma GCC unroll 4
      for (int64_t c = 0; c < to.columns; ++c) {
        std::memcpy(out + c * to.column_stride, in + c * from.column_stride, sizeof word);
      }
    }
  }
}

// `tensor` is whichever of the two is not a buffer. It is walked in its own order, since the buffer
// is in the cache whatever the order; but a very short inner loop would be all overhead.
void copy_tile(const Tile& to, const Tile& from, const Tile& tensor, ScalarType dtype) {
  const bool lies_by_columns = tensor.row_stride > 0 && tensor.row_stride < tensor.column_stride;
  const bool flip = tensor.rows >= 8 && (lies_by_columns || tensor.columns < 8);
  const auto copy =
      visit_dtype(dtype, []<class T>() { return &copy_words<std::array<char, sizeof(T)>>; });
  copy(flip ? transposed(to) : to, flip ? transposed(from) : from);
}

void convert_run(void* out, ScalarType to, const void* in, ScalarType from, int64_t count) {
  simd::converter(to, from)(out, &in, count, nullptr);
}

// Both tiles have contiguous rows.
void convert_tile(const Tile& out, ScalarType to, const Tile& in, ScalarType from) {
  const simd::RowFunction convert = simd::converter(to, from);
  const bool one_run = out.row_stride == out.columns * out.column_stride &&
                       in.row_stride == in.columns * in.column_stride;
  for (int64_t r = 0; r < (one_run ? 1 : out.rows); ++r) {
    const void* source = in.data + r * in.row_stride;
    convert(out.data + r * out.row_stride, &source, one_run ? out.columns * out.rows : out.columns,
            nullptr);
  }
}

bool has_long_rows(const Tile& tile, ScalarType dtype) {
  return tile.column_stride == bytes_of(dtype) && (tile.columns >= 8 || tile.rows == 1);
}

}  // namespace

void load_tile(TileBuffer& buffer, const Tile& tile, Conversion conversion) {
  const auto [stored, via, computed] = conversion;
  if (conversion.loads_as_is())
    return copy_tile(dense_like(tile, buffer.bytes, stored), tile, tile, stored);

  TileBuffer gathered;
  Tile source = tile;
  if (!has_long_rows(tile, stored)) {
    source = dense_like(tile, gathered.bytes, stored);
    copy_tile(source, tile, tile, stored);
  }
  if (via == stored || via == computed) {
    return convert_tile(dense_like(tile, buffer.bytes, computed), computed, source, stored);
  }
  TileBuffer rounded;
  convert_tile(dense_like(tile, rounded.bytes, via), via, source, stored);
  convert_run(buffer.bytes, computed, rounded.bytes, via, tile.columns * tile.rows);
}

void store_tile(const Tile& tile, TileBuffer& buffer, Conversion conversion) {
  const auto [stored, via, computed] = conversion;
  TileBuffer scratch;
  char* current = buffer.bytes;
  char* spare = scratch.bytes;
  ScalarType dtype = computed;
  const auto convert_to = [&](ScalarType next) {
    if (next == dtype) return;
    convert_run(spare, next, current, dtype, tile.columns * tile.rows);
    std::swap(current, spare);
    dtype = next;
  };

  if (via != stored) convert_to(via);
  if (has_long_rows(tile, stored))
    return convert_tile(tile, stored, dense_like(tile, current, dtype), dtype);
  convert_to(stored);
  copy_tile(tile, dense_like(tile, current, stored), tile, stored);
}

void fill_buffer(TileBuffer& buffer, int64_t count, const Scalar& value, Conversion conversion) {
  const Scalar rounded =
      conversion.via == conversion.computed
          ? value
          : visit_dtype(conversion.via, [&]<class T>() { return Scalar(value.to_unchecked<T>()); });
  visit_dtype(conversion.computed, [&]<class T>() {
    std::fill_n(reinterpret_cast<T*>(buffer.bytes), count, rounded.to_unchecked<T>());
  });
}

}  // namespace at::native::cpu
