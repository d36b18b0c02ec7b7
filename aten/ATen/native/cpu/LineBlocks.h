/// \file
/// Shares lines among threads, for the kernels of moments and scans.
///
/// Where lines lie across memory, a block of neighbouring ones advances together, so that memory is
/// read forwards and the compiler can put a line in each lane of a vector. The loops are compiled
/// for float, double and int64. Other dtypes pass through a tile.
#pragma once

#include <ATen/Parallel.h>
#include <ATen/native/cpu/Tile.h>
#include <ATen/native/stubs/Lines.h>

namespace at::native::cpu {

/// The most lines in a block.
inline constexpr int64_t kBlockLines = 256;

/// `width` neighbouring lines. The first has the number `line`, and starts at element `offset`.
struct LineBlock {
  int64_t offset;
  int64_t line;
  int64_t width;
};

/// Blocks are as wide as may be, so long as each thread gets one and no two share a cache line.
/// What `body` makes of a line must not depend on its block.
template <class Body>
void for_each_block(const Lines& lines, Body body) {
  if (lines.outer * lines.inner == 0) return;
  const int64_t share = divup(lines.inner, divup(get_num_threads(), lines.outer));
  const int64_t width = std::min(kBlockLines, divup(share, 16) * 16);
  const int64_t across = divup(lines.inner, width);
  const int64_t grain = 1 + internal::GRAIN_SIZE / (lines.length * std::min(width, lines.inner));
  parallel_for(0, lines.outer * across, grain, [&](int64_t begin, int64_t end) {
    for (int64_t block = begin; block < end; ++block) {
      const int64_t outer = block / across;
      const int64_t column = block % across * width;
      body(LineBlock{outer * lines.length * lines.inner + column, outer * lines.inner + column,
                     std::min(width, lines.inner - column)});
    }
  });
}

/// The same where `inner` is 1, so that a block is one contiguous line. Lines may be very short,
/// and this costs less for each.
template <class Body>
void for_each_line(const Lines& lines, Body body) {
  const int64_t length = lines.length;
  parallel_for(0, lines.outer, 1 + internal::GRAIN_SIZE / length, [&](int64_t begin, int64_t end) {
    for (int64_t line = begin; line < end; ++line) body(LineBlock{line * length, line, 1});
  });
}

/// `rows` elements of each line of a block, from its element `first`, in an array like `lines`.
inline Tile tile_of(const void* array, ScalarType dtype, const Lines& lines, const LineBlock& block,
                    int64_t first, int64_t rows) {
  const auto bytes = static_cast<int64_t>(elementSize(dtype));
  char* data = static_cast<char*>(const_cast<void*>(array));
  data += (block.offset + first * lines.inner) * bytes;
  if (block.width == lines.inner) return {data, bytes, 0, rows * block.width, 1};
  return {data, bytes, lines.inner * bytes, block.width, rows};
}

template <class T>
using RowsBody = function_ref<void(T* rows, int64_t first, int64_t count)>;

/// Shows `body` the elements `[begin, end)` of a block's lines as `T`s, a tile at a time.
template <class T>
void for_each_tile(const Lines& lines, const LineBlock& block, int64_t begin, int64_t end,
                   TileBuffer& buffer, RowsBody<T> body) {
  for (int64_t rows = 0; begin < end; begin += rows) {
    rows = std::min(end - begin, kTileElements / block.width);
    load_tile(buffer, tile_of(lines.data, lines.dtype, lines, block, begin, rows),
              {lines.dtype, lines.dtype, c10::impl::dtype_of<T>});
    body(reinterpret_cast<T*>(buffer.bytes), begin, rows);
  }
}

}  // namespace at::native::cpu
