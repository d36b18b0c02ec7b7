// The coordinates of a mask's true elements, by stream compaction: count each block, take the
// prefix sums of the counts, and let each block write from there.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/Kernels.h>

#include <numeric>

namespace at::native::cpu {
namespace {

constexpr int64_t kBlock = 2048;
constexpr int64_t kGroup = 64;

// A group is short enough to be counted in a byte, of which a vector holds many.
uint8_t count_group(const uint8_t* mask, int64_t length) {
  uint8_t count = 0;
  for (int64_t i = 0; i < length; ++i) count += mask[i] != 0 ? 1 : 0;
  return count;
}

int64_t count_block(const uint8_t* mask, int64_t length) {
  int64_t count = 0;
  int64_t i = 0;
  for (; i + kGroup <= length; i += kGroup) count += count_group(mask + i, kGroup);
  return count + count_group(mask + i, length - i);
}

// A branch on each element would be mispredicted. So each writes its place at the end of the list,
// and only a true one makes the list longer.
int64_t list_places(int64_t* places, const uint8_t* mask, int64_t begin, int64_t end) {
  int64_t found = 0;
  for (; begin < end; begin += kGroup) {
    if (begin + kGroup <= end && count_group(mask + begin, kGroup) == 0) continue;
#pragma GCC unroll 8
    for (int64_t i = begin, last = std::min(end, begin + kGroup); i < last; ++i) {
      places[found] = i;
      found += mask[i] != 0 ? 1 : 0;
    }
  }
  return found;
}

// Parts ascending places into their coordinates, from the last dimension to the first. Neighbours
// mostly share a row, and then need no division.
void write_coordinates(int64_t* out, int64_t stride, int64_t* places, int64_t count,
                       const DimVector& sizes) {
  for (int64_t d = std::ssize(sizes) - 1; d > 0; --d) {
    const int64_t size = sizes[d];
    for (int64_t i = 0, row = 0; i < count; ++i) {
      if (places[i] >= (row + 1) * size) row = places[i] / size;
      out[d * stride + i] = places[i] - row * size;
      places[i] = row;
    }
  }
  std::copy_n(places, count, out);
}

}  // namespace

void nonzero_kernel(int64_t* coordinates, int64_t count, const bool* mask, const DimVector& sizes) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(mask);
  const int64_t length = std::reduce(sizes.begin(), sizes.end(), int64_t{1}, std::multiplies());
  const int64_t blocks = divup(length, kBlock);
  constexpr int64_t kGrain = internal::GRAIN_SIZE / kBlock;

  DimVector starts(blocks);
  parallel_for(0, blocks, kGrain, [&](int64_t begin, int64_t end) {
    for (int64_t b = begin; b < end; ++b)
      starts[b] = count_block(bytes + b * kBlock, std::min(kBlock, length - b * kBlock));
  });
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), int64_t{0});
  parallel_for(0, blocks, kGrain, [&](int64_t begin, int64_t end) {
    int64_t places[kBlock];
    for (int64_t b = begin; b < end; ++b) {
      const int64_t found =
          list_places(places, bytes, b * kBlock, std::min(length, (b + 1) * kBlock));
      write_coordinates(coordinates + starts[b], count, places, found, sizes);
    }
  });
}

}  // namespace at::native::cpu
