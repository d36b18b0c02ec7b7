/// \file
/// The arithmetic of an LSTM's cell, on some units of one sequence at one step.
#pragma once

#include <cstdint>

namespace at::native::simd {

/// Each array of gates has the gates i, f, g and o, `width` elements apart.
template <class T>
struct CellKernels {
  /// Adds `driven` to the gates and applies their activations, and then finds the new states.
  void (*forward)(T* gates, const T* driven, const T* old_cell, T* cell, T* hidden, int64_t width,
                  int64_t count);
  /// From the gradients of the new states, finds those of the gates before their activations.
  /// `grad_cell` becomes that of the old cell.
  void (*backward)(T* grad_gates, T* grad_cell, const T* grad_hidden, const T* gates,
                   const T* old_cell, const T* cell, int64_t width, int64_t count);
};

/// Those of Float or Double, for the instruction set in use.
template <class T>
const CellKernels<T>& cell_kernels();

}  // namespace at::native::simd
