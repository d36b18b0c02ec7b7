#include <c10/core/impl/Strides.h>

#include <algorithm>

namespace c10::impl {
namespace {

// The number of dimensions that `format` needs, or 0 if any will do.
size_t rank_of(MemoryFormat format) {
  TORCH_CHECK(format != MemoryFormat::Preserve,
              "the memory format Preserve needs an input to take its order from");
  if (format == MemoryFormat::Contiguous) return 0;
  return format == MemoryFormat::ChannelsLast ? 4 : 5;
}

// The dimension that is the `place`th fastest: C, W, H, N when channels are last.
size_t dim_at(size_t place, size_t rank, bool channels_last) {
  if (!channels_last) return rank - 1 - place;
  if (place == 0) return 1;
  return place == rank - 1 ? 0 : rank - place;
}

}  // namespace

int64_t checked_numel(IntArrayRef sizes) {
  TORCH_CHECK(sizes.size() <= kMaxDims, "a tensor can have ", kMaxDims, " dimensions, not ",
              sizes.size());
  // Zeros are left out of the product, since strides must not overflow in an empty tensor either.
  int64_t product = 1;
  bool empty = false;
  for (const int64_t size : sizes) {
    TORCH_CHECK(size >= 0, "the sizes ", sizes, " include a negative one");
    empty |= size == 0;
    TORCH_CHECK(!__builtin_mul_overflow(product, std::max<int64_t>(size, 1), &product),
                "the sizes ", sizes, " overflow a 64-bit count of elements");
  }
  return empty ? 0 : product;
}

int64_t bytes_spanned(IntArrayRef sizes, IntArrayRef strides, int64_t offset, size_t itemsize) {
  int64_t span = 0;
  bool overflow = __builtin_add_overflow(offset, 1, &span);
  for (size_t d = 0; d < sizes.size(); ++d) {
    if (sizes[d] == 0) return 0;
    int64_t reach = 0;
    overflow |= __builtin_mul_overflow(sizes[d] - 1, strides[d], &reach);
    overflow |= __builtin_add_overflow(span, reach, &span);
  }
  overflow |= __builtin_mul_overflow(span, itemsize, &span);
  TORCH_CHECK(!overflow, "the sizes ", sizes, " with strides ", strides, " and offset ", offset,
              " overflow a 64-bit count of bytes");
  return span;
}

DimVector strides_for(IntArrayRef sizes, MemoryFormat format) {
  const size_t rank = rank_of(format);
  TORCH_CHECK(rank == 0 || rank == sizes.size(), "the memory format ", format, " needs ", rank,
              " dimensions, but the sizes are ", sizes);
  checked_numel(sizes);
  DimVector strides(sizes.size());
  int64_t step = 1;
  for (size_t place = 0; place < sizes.size(); ++place) {
    const size_t d = dim_at(place, sizes.size(), rank != 0);
    strides[d] = step;
    step *= rank != 0 ? sizes[d] : std::max<int64_t>(sizes[d], 1);
  }
  return strides;
}

bool has_format(IntArrayRef sizes, IntArrayRef strides, MemoryFormat format) {
  const size_t rank = rank_of(format);
  if (rank != 0 && rank != sizes.size()) return false;
  if (rank == 0 && std::ranges::count(sizes, 0) > 0) return true;
  int64_t step = 1;
  for (size_t place = 0; place < sizes.size(); ++place) {
    const size_t d = dim_at(place, sizes.size(), rank != 0);
    if (sizes[d] != 1 && strides[d] != step) return false;
    step *= sizes[d];
  }
  return true;
}

bool is_ordered_channels_last(IntArrayRef sizes, IntArrayRef strides) {
  if ((sizes.size() != 4 && sizes.size() != 5) || strides[1] == 0) return false;
  int64_t floor = 0;
  for (size_t place = 0; place < sizes.size(); ++place) {
    const size_t d = dim_at(place, sizes.size(), /*channels_last=*/true);
    if (sizes[d] == 0 || strides[d] < floor) return false;
    // Where an image is a single element, every order fits, and the ordinary one wins.
    if (d == 0 && floor == strides[1]) return false;
    floor = strides[d] * sizes[d];
  }
  return true;
}

bool is_non_overlapping_and_dense(IntArrayRef sizes, IntArrayRef strides) {
  SmallVector<std::pair<int64_t, int64_t>, 5> by_stride;
  for (size_t d = 0; d < sizes.size(); ++d) {
    if (sizes[d] == 0) return true;
    if (sizes[d] > 1) by_stride.emplace_back(strides[d], sizes[d]);
  }
  std::ranges::sort(by_stride);
  int64_t step = 1;
  for (const auto& [stride, size] : by_stride) {
    if (stride != step) return false;
    step *= size;
  }
  return true;
}

}  // namespace c10::impl
