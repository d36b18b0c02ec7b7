/// \file
/// Splits a loop among the CPU's threads.
///
///     at::parallel_for(0, n, at::internal::GRAIN_SIZE, [&](int64_t begin, int64_t end) { ... });
///
/// The pool is OpenMP's, shared with the BLAS, and users need no OpenMP flag to call this. A loop
/// inside a loop runs on one thread. Thread-local settings, such as NoGradGuard, do not reach the
/// workers, so the body should work on pointers and not on tensors.
///
/// In PyTorch: ATen/Parallel.h.
#pragma once

#include <c10/macros/Macros.h>
#include <c10/util/FunctionRef.h>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace at {

/// Constants that PyTorch's users know by this name.
namespace internal {

/// About how many cheap steps repay waking another thread.
inline constexpr int64_t GRAIN_SIZE = 32768;

}  // namespace internal

/// How many runs of `length` it takes to cover `count`.
constexpr int64_t divup(int64_t count, int64_t length) { return (count + length - 1) / length; }

/// How many threads a loop may use: `OMP_NUM_THREADS`, or else the number of physical cores, or
/// fewer if a container's CPU quota pays for fewer.
int get_num_threads();
/// Changes that, for every thread of the program and for matrix products too.
void set_num_threads(int count);
/// Which of a loop's threads this is, below get_num_threads(). It is 0 outside a loop that was
/// split, and so in an OpenMP region of the program's own.
int get_thread_num();
/// Whether this thread is running a part of a loop that was split, or of any OpenMP region.
bool in_parallel_region();

namespace impl {

void initialize_threads();
/// Makes the BLAS, when this thread next calls it, use get_num_threads() threads.
void apply_thread_count();
void split_among_threads(int64_t begin, int64_t end, int64_t grain,
                         c10::function_ref<void(int64_t, int64_t)> body);

}  // namespace impl

/// Calls `body(first, last)` on runs that together cover `[begin, end)`, with about `grain` steps
/// or more in each. If any call throws, one of the exceptions is rethrown when all have ended.
template <class Body>
void parallel_for(int64_t begin, int64_t end, int64_t grain, const Body& body) {
  if (begin >= end) return;
  if (end - begin <= grain) {
    body(begin, end);
  } else {
    impl::split_among_threads(begin, end, grain, body);
  }
}

/// Like parallel_for(), but `body(first, last, identity)` returns a value for each run, and
/// `combine` joins those in order.
template <class T, class Body, class Combine>
T parallel_reduce(int64_t begin, int64_t end, int64_t grain, const T& identity, const Body& body,
                  const Combine& combine) {
  if (begin >= end) return identity;
  struct Slot {  // Not a bare T, since threads cannot share a vector<bool>.
    T value;
  };
  const int64_t threads = get_num_threads();
  const int64_t length = std::max(grain, divup(end - begin, threads));
  std::vector<Slot> slots(divup(end - begin, length), Slot{identity});
  parallel_for(0, static_cast<int64_t>(slots.size()), 1, [&](int64_t first, int64_t last) {
    for (int64_t i = first; i < last; ++i) {
      slots[i].value = body(begin + i * length, std::min(end, begin + (i + 1) * length), identity);
    }
  });
  T total = identity;
  for (const Slot& slot : slots) total = combine(total, slot.value);
  return total;
}

}  // namespace at
