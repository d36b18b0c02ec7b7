#include <ATen/CpuQuota.h>
#include <ATen/Parallel.h>
#include <ATen/ThreadTeam.h>
#include <c10/trace/Recorder.h>
#include <c10/util/Exception.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <cstdlib>
#include <exception>

namespace trace = c10::impl::trace;

namespace at {
namespace {

// Beyond this, OpenMP may fail to start its threads, and it then ends the process.
constexpr int kMostThreads = 1024;

constinit std::atomic<int> thread_count = 1;
constinit std::atomic<bool> is_forked_child = false;

// A child inherits libgomp's record of its threads and not the threads, and would wait for them.
void drop_to_one_thread() {
  is_forked_child = true;
  thread_count = 1;
  omp_set_num_threads(1);
}

// The processors that OpenMP may use. If it binds threads, it has already confined this one to the
// first of its places, and the user who asked for that has chosen the number too.
std::vector<int> allowed_processors() {
  std::vector<int> processors;
  cpu_set_t allowed;
  if (omp_get_num_places() > 0 || sched_getaffinity(0, sizeof(allowed), &allowed) != 0) return {};
  for (int processor = 0; processor < CPU_SETSIZE; ++processor) {
    if (CPU_ISSET(processor, &allowed)) processors.push_back(processor);
  }
  return processors;
}

}  // namespace

void impl::initialize_threads() {
  int count = std::min(omp_get_max_threads(), kMostThreads);
  if (const char* chosen = std::getenv("OMP_NUM_THREADS"); chosen == nullptr || *chosen == 0) {
    count = std::min(
        {count, cpu_quota().value_or(count), physical_cores(allowed_processors()).value_or(count)});
  }
  thread_count = count;
  pthread_atfork(nullptr, nullptr, drop_to_one_thread);
}

int get_num_threads() { return thread_count.load(std::memory_order_relaxed); }

void set_num_threads(int count) {
  TORCH_CHECK(count > 0 && count <= kMostThreads, "set_num_threads: the count should be from 1 to ",
              kMostThreads, ", not ", count);
  if (!is_forked_child) thread_count = count;
}

int get_thread_num() { return impl::team::member(); }

bool in_parallel_region() { return impl::team::is_inside(); }

// OpenMP keeps its count for each thread that calls it.
void impl::apply_thread_count() {
  const int wanted = team::blas_threads(get_num_threads());
  if (omp_get_max_threads() != wanted) omp_set_num_threads(wanted);
}

void impl::split_among_threads(int64_t begin, int64_t end, int64_t grain,
                               c10::function_ref<void(int64_t, int64_t)> body) {
  const int threads = get_num_threads();
  if (threads == 1 || in_parallel_region()) return body(begin, end);

  // An exception may not leave an OpenMP region, so the first is carried out by hand.
  std::exception_ptr failure;
  std::atomic_flag failed;
  const int64_t most_runs = (end - begin - 1) / std::max<int64_t>(grain, 1) + 1;
  if (trace::enabled(trace::Layer::Kernel)) {
    trace::Entry entry(trace::Layer::Kernel, "parallel", "parallel_for");
    entry.add("items", end - begin).add("threads", std::min<int64_t>(threads, most_runs));
    trace::record(entry.add("grain", grain));
  }
  team::run(threads, [&](int member, int size) {
    // The team keeps its size even when some have nothing to do: libgomp ends spare threads.
    const int64_t runs = std::min<int64_t>(size, most_runs);
    // The first `longer` runs take one more item, so that no two differ by more than that.
    const auto [length, longer] = std::div(end - begin, runs);
    const int64_t first = begin + member * length + std::min<int64_t>(member, longer);
    try {
      if (member < runs) body(first, first + length + (member < longer ? 1 : 0));
    } catch (...) {
      if (!failed.test_and_set()) failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace at
