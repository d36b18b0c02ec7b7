/// \file
/// Runs operators on CPU tensors through the CUDA kernels, and compares with the CPU's own.
#pragma once

#include <tests/support/Support.h>

namespace torch::test {

using Tensors = std::vector<Tensor>;

/// Puts the emulated kernels behind the CPU's stubs for as long as it lives.
class Emulated {
 public:
  Emulated();
  Emulated(const Emulated&) = delete;
  Emulated& operator=(const Emulated&) = delete;
  ~Emulated();

  /// Raises the fault that a kernel has reported, if any.
  static void synchronize();
  /// The names of the kernels that have run.
  static Strings launches();
};

/// How the results of `compute` under emulation differ from those without, or nothing. Reals may be
/// off by `roundings` times their dtype's epsilon. It is a problem too if no kernel is launched.
std::string departure(double roundings, function_ref<Tensors()> compute);

/// Seeded values of both signs that every dtype can hold. Integers are not 0.
Tensor sample(IntArrayRef sizes, ScalarType dtype = kFloat);

/// The results of `forward`, and then the gradients of its inputs for an uneven output gradient.
Tensors with_gradients(const Tensors& inputs, function_ref<Tensor(const Tensors&)> forward);

}  // namespace torch::test

/// The expression, a tensor or a list of them, is the same under emulation.
#define EXPECT_AS_CPU(roundings, ...) \
  EXPECT_NO_PROBLEM(#__VA_ARGS__, departure(roundings, [&] { return Tensors{__VA_ARGS__}; }))
