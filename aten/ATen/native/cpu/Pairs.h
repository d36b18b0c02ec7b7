/// \file
/// Packs blocks of BFloat16 for the instructions that multiply it without widening it.
///
/// Note [Pairs]
/// A lane of 32 bits holds two BFloat16. AVX-512's `vdpbf16ps` and AMX's `tdpbf16ps` multiply two
/// such lanes half by half, and add both products to one Float. So two neighbouring terms of a sum
/// are packed into one word, and a product of words is blocked as a product of floats is, with half
/// the steps. Both instructions take subnormal numbers for zero, as they do in PyTorch.
#pragma once

#include <ATen/native/cpu/Walk.h>

namespace at::native::cpu {

/// The words for `steps` terms, with the zeros that fill the last tile.
int64_t words_for(int64_t steps);

/// Packs these terms of some columns, as a row of `pitch` words for each pair of terms.
void pair_columns(float* out, int64_t pitch, const BFloat16* b, const Walk& steps, Interval terms,
                  int64_t columns, int64_t column_stride);

/// Packs these terms of some rows, as a row of words for each. They start `pitch` words apart.
void pair_rows(float* out, int64_t pitch, const BFloat16* a, const Walk& steps, Interval terms,
               const Walk& rows, Interval some);

}  // namespace at::native::cpu
