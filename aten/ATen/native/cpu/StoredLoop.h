/// \file
/// A short path for pointwise loops, beside the tiles of PointwiseKernel.cpp.
#pragma once

#include <ATen/native/cpu/Tile.h>
#include <ATen/native/cpu/simd/StoredRows.h>

namespace at::native::cpu {

/// Runs `row` over `plan`, and returns whether that applies. It does where rows are long, all
/// tensors have the common dtype, and each input is contiguous along a row or is one number for all
/// of it. `conversions` says how each constant is rounded.
bool run_as_stored(const impl::LoopPlan& plan, simd::StoredRowFunction row,
                   const Conversion* conversions, const Scalar* parameters);

}  // namespace at::native::cpu
