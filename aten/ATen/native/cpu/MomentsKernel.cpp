// The means and variances of lines, accumulated in double.
//
// In PyTorch: ATen/native/cpu/ReduceOpsKernel.cpp.
#include <ATen/native/cpu/FixedParts.h>
#include <ATen/native/cpu/LineBlocks.h>
#include <ATen/native/cpu/StatisticsKernels.h>

#include <cmath>
#include <numeric>

namespace at::native::cpu {
namespace {

// Calls `body(rows, stride, count)` until it has seen those elements, where they lie if it can.
template <class T, class Body>
void read_rows(const Lines& lines, const LineBlock& block, int64_t begin, int64_t end, Body body) {
  if (lines.dtype == c10::impl::dtype_of<T>) {
    return body(static_cast<const T*>(lines.data) + block.offset + begin * lines.inner, lines.inner,
                end - begin);
  }
  TileBuffer buffer;
  for_each_tile<T>(lines, block, begin, end, buffer,
                   [&](T* rows, int64_t, int64_t count) { body(rows, block.width, count); });
}

// Adds `term(x)` for a contiguous run to `total`, in independent lanes.
template <class T, class Term>
C10_ALWAYS_INLINE double add_run(double total, const T* in, int64_t count, Term term) {
  constexpr int64_t kLanes = 8;
  int64_t i = 0;
  if (count >= kLanes) {
    double lanes[kLanes] = {};
    for (; i + kLanes <= count; i += kLanes) {
#pragma omp simd
      for (int64_t j = 0; j < kLanes; ++j) lanes[j] += term(in[i + j]);
    }
    total = std::accumulate(lanes, lanes + kLanes, total);
  }
  for (; i < count; ++i) total += term(in[i]);
  return total;
}

// The sum of `term(x)` over one contiguous line, which threads share if it is long.
template <class T, class Term>
double sum_along(const Lines& lines, const LineBlock& line, Term term) {
  return sum_of_parts(lines.length, internal::GRAIN_SIZE / 2, [&](int64_t begin, int64_t end) {
    double total = 0;
    read_rows<T>(lines, line, begin, end, [&](const T* in, int64_t /*stride*/, int64_t count) {
      total = add_run(total, in, count, term);
    });
    return total;
  });
}

// For each line of a block, the sum of `term(x - centre)`.
template <class T, class Term>
void sum_down(const Lines& lines, const LineBlock& block, const double* centres, double* totals,
              Term term) {
  const int64_t width = block.width;
  std::fill_n(totals, width, 0);
  read_rows<T>(lines, block, 0, lines.length, [&](const T* in, int64_t stride, int64_t count) {
    for (int64_t i = 0; i < count; ++i, in += stride) {
      for (int64_t j = 0; j < width; ++j) totals[j] += term(in[j] - centres[j]);
    }
  });
}

// Two passes, since the mean of the squares less the square of the mean would cancel. The first
// measures from an element of the line, so that a constant line has exactly no spread.
template <class S>
void moments(const MomentsProblem& problem) {
  using T = std::conditional_t<NarrowFloat<S>, float, S>;
  const Lines& lines = problem.lines;
  const S* const in = static_cast<const S*>(lines.data);
  const auto length = static_cast<double>(lines.length);
  const auto origin_at = [=](int64_t offset) {
    const auto first = convert<T>(in[offset]);
    return std::isfinite(first) ? double{first} : 0.0;
  };
  // Only the results are rounded.
  const auto write = [problem](int64_t line, double mean, double squares) {
    const double variance = squares / problem.freedom;
    static_cast<S*>(problem.spreads)[line] =
        convert<S>(problem.takes_root ? std::sqrt(variance) : variance);
    if (problem.means != nullptr) static_cast<S*>(problem.means)[line] = convert<S>(mean);
  };

  if (lines.inner == 1) {
    return for_each_line(lines, [&](const LineBlock& line) {
      const auto sum = [&](auto term) {
        if constexpr (!NarrowFloat<S>) {
          if (lines.length <= internal::GRAIN_SIZE)
            return add_run(0, in + line.offset, lines.length, term);
        }
        return sum_along<T>(lines, line, term);
      };
      const double origin = origin_at(line.offset);
      const double mean = origin + sum([=](T x) { return x - origin; }) / length;
      write(line.line, mean, sum([=](T x) { return (x - mean) * (x - mean); }));
    });
  }
  for_each_block(lines, [&](const LineBlock& block) {
    double centres[kBlockLines];
    double totals[kBlockLines];
    for (int64_t j = 0; j < block.width; ++j) centres[j] = origin_at(block.offset + j);
    sum_down<T>(lines, block, centres, totals, [](double gap) { return gap; });
    for (int64_t j = 0; j < block.width; ++j) centres[j] += totals[j] / length;
    sum_down<T>(lines, block, centres, totals, [](double gap) { return gap * gap; });
    for (int64_t j = 0; j < block.width; ++j) write(block.line + j, centres[j], totals[j]);
  });
}

}  // namespace

void moments_kernel(const MomentsProblem& problem) {
  c10::impl::visit_dtype(problem.lines.dtype, [&]<class S>() {
    if constexpr (!std::is_integral_v<S>) moments<S>(problem);
  });
}

}  // namespace at::native::cpu
