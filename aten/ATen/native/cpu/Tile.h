/// \file
/// Moves small rectangles between strided tensors and contiguous buffers, converting on the way.
///
/// This is what lets every SIMD loop assume contiguous arrays of one type. A tile stays in the
/// processor's cache between being gathered and being used.
#pragma once

#include <c10/core/Scalar.h>

#include <cstddef>
#include <cstring>

namespace at::native::cpu {

/// The most elements in a tile, or twice the most if they have 16 bytes.
inline constexpr int64_t kTileElements = 4096;

/// Room for a tile of any dtype.
struct alignas(64) TileBuffer {
  char bytes[kTileElements * sizeof(double)];
};

/// A rectangle inside a tensor. Strides are in bytes.
struct Tile {
  char* data;
  int64_t column_stride;
  int64_t row_stride;
  int64_t columns;
  int64_t rows;
};

/// How an operand's elements become those of a loop, or back. An int64 that meets a Half is rounded
/// to Half before it is widened to float, so there may be a stop on the way.
struct Conversion {
  ScalarType stored;
  ScalarType via;
  ScalarType computed;

  /// Whether a loop may read the stored bytes as they are.
  bool loads_as_is() const {
    return stored == via && (stored == computed || (stored == kBool && computed == kByte));
  }
  /// Whether a loop may write them as they are.
  bool stores_as_is() const { return stored == via && stored == computed; }
};

/// Copies a run of `kChunk` to `kMost` bytes, which may be so short that a call would cost more
/// than the copy. The last chunk overlaps the one before it. `out` may be the same as `in`.
template <int64_t kChunk, int64_t kMost = INT64_MAX>
C10_ALWAYS_INLINE void copy_in_chunks(void* out, const void* in, int64_t bytes) {
  const auto copy_chunk = [=](int64_t at) {
    char chunk[kChunk];
    std::memcpy(chunk, static_cast<const char*>(in) + at, kChunk);
    std::memcpy(static_cast<char*>(out) + at, chunk, kChunk);
  };
  for (int64_t at = 0; at < kMost - kChunk && at + kChunk < bytes; at += kChunk) copy_chunk(at);
  copy_chunk(bytes - kChunk);
}

/// Copies between two tiles of one size, of any extent, whose elements have `bytes` bytes.
void copy_tile(const Tile& to, const Tile& from, int64_t bytes);

/// A matrix of `T`, with its strides in elements.
template <class T>
struct Strided {
  T* data;
  int64_t row_stride;
  int64_t column_stride;

  operator Strided<const T>() const { return {data, row_stride, column_stride}; }
};

/// The same as copy_tile(), for matrices of a known type.
template <class T>
void copy_matrix(Strided<T> to, Strided<const T> from, int64_t rows, int64_t columns) {
  constexpr auto kBytes = static_cast<int64_t>(sizeof(T));
  const auto tile = [&](Strided<const T> matrix) {
    return Tile{reinterpret_cast<char*>(const_cast<T*>(matrix.data)), matrix.column_stride * kBytes,
                matrix.row_stride * kBytes, columns, rows};
  };
  copy_tile(tile(to), tile(from), kBytes);
}

/// Gathers `tile` into `buffer`, row after row.
void load_tile(TileBuffer& buffer, const Tile& tile, Conversion conversion);

/// Scatters `buffer` over `tile`. The buffer's contents are lost.
void store_tile(const Tile& tile, TileBuffer& buffer, Conversion conversion);

/// Fills the start of `buffer` with a number.
void fill_buffer(TileBuffer& buffer, int64_t count, const Scalar& value, Conversion conversion);

/// Whether it can be converted where it lies. A call for each short row costs more than gathering.
bool has_long_rows(const Tile& tile, ScalarType dtype);

/// Converts with no buffer between. Both tiles have contiguous rows.
void convert_tile(const Tile& out, ScalarType to, const Tile& in, ScalarType from);

}  // namespace at::native::cpu
