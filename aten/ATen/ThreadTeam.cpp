#include <ATen/ThreadTeam.h>
#include <omp.h>

#include <algorithm>
#include <thread>
#include <utility>
#include <vector>

#if defined(__SANITIZE_THREAD__)
#define AT_PLAIN_THREADS
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define AT_PLAIN_THREADS
#endif
#endif

namespace at::impl::team {
namespace {

// OpenMP's own number would also count the threads of a region that the program started itself.
constinit thread_local int own_number = -1;

}  // namespace

int member() { return std::max(own_number, 0); }

#ifndef AT_PLAIN_THREADS

void run(int threads, c10::function_ref<void(int, int)> body) {
#pragma omp parallel num_threads(threads)
  {
    const int outer_number = std::exchange(own_number, omp_get_thread_num());
    body(own_number, omp_get_num_threads());
    own_number = outer_number;
  }
}

bool is_inside() { return omp_in_parallel() != 0; }

// OpenBLAS's threads spin until all that it asked for have come, so it may ask only for as many as
// OpenMP is sure to grant.
int blas_threads(int threads) {
  const bool may_get_fewer = omp_get_dynamic() != 0 || omp_get_max_active_levels() == 0;
  return may_get_fewer ? 1 : std::min(threads, omp_get_thread_limit());
}

#else

void run(int threads, c10::function_ref<void(int, int)> body) {
  const auto take_part = [&](int number) {
    omp_set_num_threads(1);
    own_number = number;
    body(number, threads);
    own_number = -1;
  };
  std::vector<std::jthread> others;
  for (int number = 1; number < threads; ++number) others.emplace_back(take_part, number);
  take_part(0);
}

bool is_inside() { return own_number >= 0; }

int blas_threads(int /*threads*/) { return 1; }

#endif

}  // namespace at::impl::team
