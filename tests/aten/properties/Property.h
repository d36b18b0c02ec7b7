/// \file
/// Seeded random cases, run once for each SIMD target that this processor has.
#pragma once

#include <ATen/native/cpu/simd/Simd.h>
#include <tests/support/Support.h>

#include <random>

namespace torch::test {

using Sizes = std::vector<int64_t>;

/// The base of the property tests. Its parameter is the name of a target.
class Property : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;
  void TearDown() override;

  /// Calls `check` this many times, each from a seed of its own, and stops at a failure.
  void for_cases(int count, function_ref<void()> check);

  /// A number from 0 up to `bound`.
  int64_t below(int64_t bound) { return static_cast<int64_t>(engine_() % bound); }
  bool one_in(int64_t odds) { return below(odds) == 0; }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(std::ssize(choices))];
  }
  ScalarType any_dtype() { return kAllDtypes[below(std::size(kAllDtypes))]; }
  ScalarType real_dtype() { return kRealDtypes[below(std::size(kRealDtypes))]; }

  /// Sizes near the edges of vectors and tiles. A few cases are large enough for threads.
  Sizes any_sizes(int64_t least_rank = 0);
  /// Sizes that broadcast to `sizes`.
  Sizes narrowed(const Sizes& sizes);
  /// A tensor that may be permuted, have gaps and start at an offset. Its elements are small
  /// multiples of a quarter, which every real dtype holds exactly, or small integers.
  Tensor any_tensor(const Sizes& sizes, ScalarType dtype);

 private:
  std::mt19937 engine_;
  std::string outer_target_ = get_cpu_capability();
  std::string made_;  // The tensors of this case, for the report of a failure.
  ThreadCount threads_{3};
};

/// The results of the operator `name`, such as "add.Tensor". Later arguments take their defaults.
std::vector<Tensor> call(const std::string& name, Stack arguments);

}  // namespace torch::test

/// Declares `Suite` as a group of property tests.
#define PROPERTY_SUITE(Suite)                                                               \
  class Suite : public Property {};                                                         \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::ValuesIn(native::simd::available_targets()), \
                           [](const auto& target) { return target.param; })
