/// \file
/// A panel's product on AMX, the matrix unit of Intel's processors since Sapphire Rapids.
///
/// The unit has eight registers, called tiles, of 16 by 16 words. One instruction adds the product
/// of two tiles of pairs to a tile of floats. See Note [Pairs]. The loop is written over a `Unit`
/// of five instructions, so that the tests can run it on a model of them. It has not been run on
/// the hardware.
#pragma once

#include <ATen/native/cpu/simd/Blocks.h>

#include <algorithm>

namespace at::native::simd {

/// The rows of a tile, and the words in each.
inline constexpr int64_t kTileSide = 16;

/// Whether the processor has the unit, and the system lets this process use it.
bool has_amx();

/// PairKernels::multiply on that unit.
void multiply_with_amx(const PanelProduct<float>& product);

/// Up to two by two tiles of sums, which are tiles 0 to 3. Each tile of a (4 and 5) and of b (6 and
/// 7) is loaded once and used twice.
template <class Unit>
void multiply_tile_block(const PanelProduct<float>& p, int64_t row, int64_t column) {
  constexpr int64_t kSide = 2 * kTileSide;
  const int64_t rows = std::min(kSide, p.rows - row);
  const int64_t columns = std::min(kSide, p.columns - column);
  const bool is_tall = rows > kTileSide;
  const bool is_wide = columns > kTileSide;
  const int64_t pitch = p.rows > 1 ? p.a_rows[1] - p.a_rows[0] : 0;
  const float* a = p.a + p.a_rows[row];
  const float* b = p.b + column;

  Unit::template zero<0, 1, 2, 3>();
  for (int64_t step = 0; step < p.steps; step += kTileSide) {
    Unit::template load<4>(a + step, pitch);
    Unit::template load<6>(b + step * p.b_stride, p.b_stride);
    Unit::template multiply_add<0, 4, 6>();
    if (is_wide) {
      Unit::template load<7>(b + step * p.b_stride + kTileSide, p.b_stride);
      Unit::template multiply_add<1, 4, 7>();
    }
    if (is_tall) {
      Unit::template load<5>(a + kTileSide * pitch + step, pitch);
      Unit::template multiply_add<2, 5, 6>();
      if (is_wide) Unit::template multiply_add<3, 5, 7>();
    }
  }

  alignas(64) float sums[kSide][kSide];
  Unit::template store<0>(&sums[0][0], kSide);
  if (is_wide) Unit::template store<1>(&sums[0][kTileSide], kSide);
  if (is_tall) Unit::template store<2>(&sums[kTileSide][0], kSide);
  if (is_tall && is_wide) Unit::template store<3>(&sums[kTileSide][kTileSide], kSide);
  const float alpha = p.alpha;
  const float beta = p.beta;
  const float* bias = p.bias;
  for (int64_t r = 0; r < rows; ++r) {
    float* out = p.c + p.c_rows[row + r] + column;
    for (int64_t j = 0; j < columns; ++j) {
      const float value = alpha * sums[r][j] + (bias != nullptr ? bias[column + j] : 0);
      out[j] = beta == 0 ? value : value + beta * out[j];
    }
  }
}

/// The whole panel, block by block.
template <class Unit>
void multiply_tiles(const PanelProduct<float>& product) {
  [[maybe_unused]] const Unit configured;
  for (int64_t row = 0; row < product.rows; row += 2 * kTileSide) {
    for (int64_t column = 0; column < product.columns; column += 2 * kTileSide)
      multiply_tile_block<Unit>(product, row, column);
  }
}

}  // namespace at::native::simd
