/// \file
/// A parallel sum whose rounding does not depend on the number of threads.
///
/// Note [Parts follow the problem]
/// Floating-point addition is not associative, so a sum changes with where it is cut.
/// at::parallel_reduce() cuts once for each thread. Kernels instead cut by the size of the problem
/// alone, into enough parts for many threads, and add the parts in order. The number of threads
/// then decides only who computes a part, and one thread computes the same parts in turn.
#pragma once

#include <ATen/Parallel.h>

namespace at::native::cpu {

/// Adds up `part(begin, end)` over parts of `[0, count)`, each of which has `grain` steps or more.
template <class Part>
auto sum_of_parts(int64_t count, int64_t grain, const Part& part) {
  constexpr int64_t kMostParts = 64;
  const int64_t parts = std::min(count / grain, kMostParts);
  if (parts <= 1) return part(0, count);

  std::vector<decltype(part(0, count))> sums(parts);
  parallel_for(0, parts, 1, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i)
      sums[i] = part(count * i / parts, count * (i + 1) / parts);
  });
  auto total = std::move(sums[0]);
  for (int64_t i = 1; i < parts; ++i) total += sums[i];
  return total;
}

}  // namespace at::native::cpu
