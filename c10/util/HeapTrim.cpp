#include <c10/macros/Macros.h>
#include <c10/util/HeapTrim.h>
#include <malloc.h>

#include <atomic>
#include <cstdlib>

namespace c10::impl {
namespace {

// A training step frees a few megabytes of graph and wants them again at once.
constexpr ptrdiff_t kSmallestTrim = ptrdiff_t{32} << 20;
// Threads report in steps of this size, so that they seldom touch the shared counts.
constexpr ptrdiff_t kStep = ptrdiff_t{256} << 10;

C10_FAST_TLS ptrdiff_t unreported = 0;
constinit std::atomic<ptrdiff_t> in_use = 0;
constinit std::atomic<ptrdiff_t> peak = 0;  // Since the last trim. A lost update only shifts that.

C10_NOINLINE void report(ptrdiff_t change) {
  const ptrdiff_t now = in_use += change;
  const ptrdiff_t fall = peak - now;
  if (fall < 0) peak = now;
  if (fall < kSmallestTrim || fall < now) return;
  peak = now;
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace

void note_heap_change(ptrdiff_t bytes) noexcept {
  unreported += bytes;
  if (C10_LIKELY(std::abs(unreported) < kStep)) return;
  report(unreported);
  unreported = 0;
}

}  // namespace c10::impl
