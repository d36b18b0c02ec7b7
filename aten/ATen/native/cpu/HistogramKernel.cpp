// Counts elements into bins, a tile at a time: first the bin of each, and then the totals. The two
// steps know nothing of each other's dtypes, so that each is compiled only once for each of its
// own.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/Kernels.h>

#include <mutex>

namespace at::native::cpu {
namespace {

constexpr int64_t kTile = 512;

template <class T>
void find_bins(const HistogramProblem& p, const char* elements, int64_t step, int64_t count,
               int64_t* bins) {
  const auto element = [=](int64_t i) { return *reinterpret_cast<const T*>(elements + i * step); };
  if constexpr (std::is_integral_v<T>) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): a Char is a number.
    for (int64_t i = 0; i < count; ++i) bins[i] = element(i);
  } else {
    using Wide = functors::Combined<T>;
    const EqualBins<Wide> bin_of(p);
    for (int64_t i = 0; i < count; ++i) bins[i] = bin_of(static_cast<Wide>(element(i)));
  }
}

template <class Total, class Amount>
void add_amounts(const HistogramProblem& p, const int64_t* bins, int64_t count, Amount amount) {
  auto* totals = static_cast<Total*>(p.totals);
  for (int64_t i = 0, limit = p.bins; i < count; ++i) {
    if (bins[i] >= 0 && bins[i] < limit) totals[bins[i]] += amount(i);
  }
}

template <class T>
void add_weights(const HistogramProblem& p, const char* weights, int64_t step, int64_t count,
                 const int64_t* bins) {
  using Total = std::conditional_t<std::is_same_v<T, float>, float, double>;
  add_amounts<Total>(p, bins, count, [=](int64_t i) {
    return convert<Total>(*reinterpret_cast<const T*>(weights + i * step));
  });
}

void add_range(const HistogramProblem& problem, int64_t begin, int64_t end) {
  const impl::LoopPlan& plan = problem.elements;
  const auto find =
      c10::impl::visit_dtype(plan.operands[0].dtype, []<class T>() { return &find_bins<T>; });
  const auto weigh =
      c10::impl::visit_dtype(plan.operands.back().dtype, []<class T>() { return &add_weights<T>; });
  plan.for_each_row(begin, end, [&](char** data, const int64_t* strides, int64_t length) {
    int64_t bins[kTile];
    for (int64_t first = 0; first < length; first += kTile) {
      const int64_t count = std::min(kTile, length - first);
      find(problem, data[0] + first * strides[0], strides[0], count, bins);
      if (plan.operands.size() == 1) {
        add_amounts<int64_t>(problem, bins, count, [](int64_t) { return 1; });
      } else {
        weigh(problem, data[1] + first * strides[1], strides[1], count, bins);
      }
    }
  });
}

}  // namespace

// Counts are the same in any order, so threads keep their own and add them up. Sums of weights are
// not, and stay on one thread.
void histogram_kernel(const HistogramProblem& problem) {
  const int64_t count = problem.elements.numel();
  if (problem.elements.operands.size() > 1 || count <= internal::GRAIN_SIZE ||
      count / 16 < problem.bins)
    return add_range(problem, 0, count);
  std::mutex mutex;
  const int64_t grain = std::max(internal::GRAIN_SIZE, 8 * problem.bins);
  parallel_for(0, count, grain, [&](int64_t begin, int64_t end) {
    // The spare ones keep two threads' counts from sharing a cache line.
    std::vector<int64_t> counts(problem.bins + 8);
    HistogramProblem own = problem;
    own.totals = counts.data();
    add_range(own, begin, end);
    const std::lock_guard lock(mutex);
    auto* totals = static_cast<int64_t*>(problem.totals);
    for (int64_t i = 0; i < problem.bins; ++i) totals[i] += counts[i];
  });
}

}  // namespace at::native::cpu
