// What lessons.cu needs on the host, beyond the tests' emulation: a launch, a pointer that counts
// the loads made through it, and the functions of tensor cores.
#pragma once

#include <c10/util/Half.h>
#include <tests/emulation/device/Emulator.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

inline emulation::Coordinate blockDim;

// The loads from global memory in the last launch.
struct Traffic {
  // The nth load of each lane of a warp is one request, which fetches whole sectors of 32 bytes.
  void note(const float* address) {
    const uintptr_t thread = blockIdx.x * blockDim.x + threadIdx.x;
    loads.push_back({thread / 32, made[thread]++, reinterpret_cast<uintptr_t>(address) / 32});
  }

  size_t bytes_used() const { return loads.size() * sizeof(float); }
  size_t bytes_fetched() const {
    auto sorted = loads;
    std::ranges::sort(sorted);
    return 32 * (std::unique(sorted.begin(), sorted.end()) - sorted.begin());
  }

  std::vector<uintptr_t> made;                  // By each thread.
  std::vector<std::array<uintptr_t, 3>> loads;  // The warp, the request and the sector.
};
inline Traffic traffic;

// Stands for `const float*`.
struct Input {
  Input(const float* pointer) : elements(pointer) {}
  float operator[](int index) const {
    traffic.note(&elements[index]);
    return elements[index];
  }
  const float* elements;
};

// Stands for `kernel<<<blocks, threads>>>(arguments...)`.
template <class Kernel, class... Arguments>
void launch(Kernel kernel, unsigned blocks, unsigned threads, Arguments... arguments) {
  blockDim.x = threads;
  traffic = {std::vector<uintptr_t>(blocks * threads), {}};
  emulation::run_grid(blocks, threads, [&] { kernel(arguments...); });
}

inline float __shfl_xor_sync(unsigned lanes, float value, int gap) {
  return std::bit_cast<float>(__shfl_xor_sync(lanes, std::bit_cast<uint32_t>(value), gap));
}

using half = c10::Half;

// On a GPU a fragment is spread over the registers of a warp. Here each lane has a whole copy.
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
enum layout_t { mem_row_major };

struct Tile {
  float at[16][16];
};
template <class Role, int, int, int, class Element, class Layout = void>
struct fragment : Tile {};

inline void fill_fragment(Tile& tile, float value) {
  for (auto& row : tile.at) std::ranges::fill(row, value);
}

inline void load_matrix_sync(Tile& tile, const half* from, int stride) {
  for (int i = 0; i < 16; ++i) std::copy_n(from + i * stride, 16, tile.at[i]);
}

inline void store_matrix_sync(float* to, const Tile& tile, int stride, layout_t /*layout*/) {
  for (int i = 0; i < 16; ++i) std::copy_n(tile.at[i], 16, to + i * stride);
}

inline void mma_sync(Tile& d, const Tile& a, const Tile& b, const Tile& c) {
  for (int i = 0; i < 16; ++i) {
    for (int j = 0; j < 16; ++j) {
      float sum = c.at[i][j];
      for (int k = 0; k < 16; ++k) sum += a.at[i][k] * b.at[k][j];
      d.at[i][j] = sum;
    }
  }
}

}  // namespace wmma
