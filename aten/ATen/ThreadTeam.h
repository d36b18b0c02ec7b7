/// \file
/// The threads behind at::parallel_for.
///
/// They are OpenMP's, except under ThreadSanitizer. That cannot see how libgomp's threads wait for
/// one another and would report every loop, so there a team is made of plain threads, and the BLAS
/// keeps to one.
#pragma once

#include <c10/util/FunctionRef.h>

namespace at::impl::team {

/// Calls `body(member, size)` on each of at most `threads` threads, and waits. It must not throw.
void run(int threads, c10::function_ref<void(int member, int size)> body);
/// Whether this thread is in such a call.
bool is_inside();
/// Its `member` there, or 0.
int member();
/// How many threads the BLAS may use, when our own loops may use `threads`.
int blas_threads(int threads);

}  // namespace at::impl::team
