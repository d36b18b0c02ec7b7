#include <ATen/LoopPlan.h>
#include <ATen/native/cpu/ConvertRun.h>
#include <ATen/native/cpu/Tile.h>
#include <ATen/native/cpu/simd/Blocks.h>
#include <ATen/native/cpu/simd/Runs.h>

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

void copy_rows(const Tile& to, const Tile& from, int64_t length) {
  constexpr int64_t kChunk = 16;
  const bool is_short = length >= kChunk && length <= 4 * kChunk;
  // The processor fetches ahead only within a page, so it is told of short rows that lie far apart.
  constexpr int64_t kAhead = 8;
  const bool prefetches = length <= 1024 && from.row_stride >= 2048;
  const auto copy = simd::run_kernels().copy;
  char* out = to.data;
  const char* in = from.data;
  for (int64_t r = to.rows; r > 0; --r, out += to.row_stride, in += from.row_stride) {
    for (int64_t at = 0; prefetches && r > kAhead && at < length; at += 64)
      __builtin_prefetch(in + kAhead * from.row_stride + at);
    if (is_short) {
      copy_in_chunks<kChunk, 4 * kChunk>(out, in, length);
    } else {
      copy(out, in, length);
    }
  }
}

// With the source's stride known, the loop is vectorised.
template <class Word>
void copy_every_other(char* out, const char* in, int64_t count) {
  constexpr auto kBytes = static_cast<int64_t>(sizeof(Word));
  for (int64_t c = 0; c < count; ++c) {
    Word word;
    std::memcpy(&word, in + 2 * c * kBytes, kBytes);
    std::memcpy(out + c * kBytes, &word, kBytes);
  }
}

template <class Word>
void copy_words(const Tile to, const Tile from) {
  constexpr auto kBytes = static_cast<int64_t>(sizeof(Word));
  const bool is_dense = kBytes <= 8 && to.column_stride == kBytes && to.columns >= 8;
  const auto fill = simd::run_kernels().fill;
  for (int64_t r = 0; r < to.rows; ++r) {
    char* out = to.data + r * to.row_stride;
    const char* in = from.data + r * from.row_stride;
    if (is_dense && from.column_stride == 0) {
      fill(out, in, kBytes, to.columns * kBytes);
    } else if (is_dense && from.column_stride == 2 * kBytes) {
      copy_every_other<Word>(out, in, to.columns);
    } else if (is_dense && from.column_stride == -kBytes) {
      simd::run_kernels().reverse(out, in, kBytes, to.columns);
    } else {
#pragma GCC unroll 4
      for (int64_t c = 0; c < to.columns; ++c) {
        std::memmove(out + c * to.column_stride, in + c * from.column_stride, kBytes);
      }
    }
  }
}

}  // namespace

void convert_tile(const Tile& out, ScalarType to, const Tile& in, ScalarType from) {
  const bool one_run = out.row_stride == out.columns * out.column_stride &&
                       in.row_stride == in.columns * in.column_stride;
  for (int64_t r = 0; r < (one_run ? 1 : out.rows); ++r) {
    convert_run(out.data + r * out.row_stride, to, in.data + r * in.row_stride, from,
                one_run ? out.columns * out.rows : out.columns);
  }
}

bool has_long_rows(const Tile& tile, ScalarType dtype) {
  const bool is_one_run = tile.rows == 1 || tile.row_stride == tile.columns * tile.column_stride;
  return tile.column_stride == bytes_of(dtype) && (tile.columns >= 64 || is_one_run);
}

void copy_tile(const Tile& to, const Tile& from, int64_t bytes) {
  const auto has_rows = [&](const Tile& tile) {
    return tile.column_stride == bytes && tile.columns > 1;
  };
  const auto has_columns = [&](const Tile& tile) { return has_rows(transposed(tile)); };
  const bool fills_rows = from.column_stride == 0 && to.columns * bytes >= 128;
  if (bytes <= 8 && has_rows(to) && has_columns(from) && !has_rows(from) && !fills_rows) {
    return simd::transposer(bytes)(to.data, to.row_stride, from.data, from.column_stride,
                                   to.columns, to.rows);
  }
  if (bytes <= 8 && has_columns(to) && has_rows(from) && !has_rows(to)) {
    return simd::transposer(bytes)(to.data, to.column_stride, from.data, from.row_stride, to.rows,
                                   to.columns);
  }
  if (has_rows(to) && has_rows(from) && (to.columns * bytes >= 16 || to.rows < 8)) {
    return copy_rows(to, from, to.columns * bytes);
  }
  if (has_columns(to) && has_columns(from)) {
    return copy_rows(transposed(to), transposed(from), to.rows * bytes);
  }

  // The inner loop takes the shorter steps, unless it would be so brief as to be all overhead.
  const bool lies_by_columns =
      to.row_stride + std::abs(from.row_stride) < to.column_stride + std::abs(from.column_stride);
  const bool flip = to.rows >= 8 && !(fills_rows && has_rows(to)) &&
                    ((lies_by_columns && to.row_stride > 0) || to.columns < 8);
  const auto copy = bytes == 4    ? copy_words<uint32_t>
                    : bytes == 8  ? copy_words<uint64_t>
                    : bytes == 2  ? copy_words<uint16_t>
                    : bytes == 16 ? copy_words<c10::complex<double>>
                                  : copy_words<uint8_t>;
  copy(flip ? transposed(to) : to, flip ? transposed(from) : from);
}

void load_tile(TileBuffer& buffer, const Tile& tile, Conversion conversion) {
  const auto [stored, via, computed] = conversion;
  if (conversion.loads_as_is())
    return copy_tile(dense_like(tile, buffer.bytes, stored), tile, bytes_of(stored));

  TileBuffer gathered;
  if (tile.column_stride == 0 && tile.columns > 1 && (tile.row_stride != 0 || tile.rows == 1)) {
    // Each row repeats one element, which is converted once.
    load_tile(gathered, {tile.data, tile.row_stride, 0, tile.rows, 1}, conversion);
    return copy_tile(dense_like(tile, buffer.bytes, computed),
                     {gathered.bytes, 0, bytes_of(computed), tile.columns, tile.rows},
                     bytes_of(computed));
  }
  Tile source = tile;
  if (!has_long_rows(tile, stored)) {
    source = dense_like(tile, gathered.bytes, stored);
    copy_tile(source, tile, bytes_of(stored));
  }
  if (via == stored || via == computed || stored == kBool) {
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
  copy_tile(tile, dense_like(tile, current, stored), bytes_of(stored));
}

void fill_buffer(TileBuffer& buffer, int64_t count, const Scalar& value, Conversion conversion) {
  Scalar rounded = value;
  if (conversion.via != conversion.computed) {
    impl::write_scalar(buffer.bytes, conversion.via, value);
    rounded = impl::read_scalar(buffer.bytes, conversion.via);
  }
  c10::impl::visit_any_dtype(conversion.computed, [&]<class T>() {
    const T element = rounded.to_unchecked<T>();
    if (count <= 64 || sizeof(T) > 8)
      return void(std::fill_n(reinterpret_cast<T*>(buffer.bytes), count, element));
    simd::run_kernels().fill(buffer.bytes, reinterpret_cast<const char*>(&element), sizeof(T),
                             count * sizeof(T));
  });
}

}  // namespace at::native::cpu
