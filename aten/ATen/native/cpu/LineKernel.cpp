// Moments and scans. Reals are accumulated in double.
//
// Where lines lie across memory, a block of neighbouring ones advances together, so that memory is
// read forwards and the compiler can put a line in each lane of a vector.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/Kernels.h>
#include <ATen/native/functors/Unary.h>

#include <functional>
#include <numeric>

namespace at::native::cpu {
namespace {

constexpr int64_t kBlock = 256;

// Calls `body(offset, line, width)` for blocks of `width` lines. The first of them has the number
// `line`, and starts at element `offset`.
template <class Body>
void for_each_block(const Lines& lines, Body body) {
  const int64_t across = divup(lines.inner, kBlock);
  const int64_t grain = 1 + internal::GRAIN_SIZE / (lines.length * std::min(kBlock, lines.inner));
  parallel_for(0, lines.outer * across, grain, [&](int64_t begin, int64_t end) {
    for (int64_t block = begin; block < end; ++block) {
      const int64_t outer = block / across;
      const int64_t column = block % across * kBlock;
      body(outer * lines.length * lines.inner + column, outer * lines.inner + column,
           std::min(kBlock, lines.inner - column));
    }
  });
}

// The sum of `term(x)` over one contiguous line, in independent lanes.
template <class T, class Term>
double sum_along(const T* in, int64_t length, Term term) {
  const auto sum_run = [&](int64_t begin, int64_t end, double total) {
    constexpr int64_t kLanes = 8;
    double lanes[kLanes] = {};
    for (; begin + kLanes <= end; begin += kLanes) {
#pragma omp simd
      for (int64_t j = 0; j < kLanes; ++j) lanes[j] += term(in[begin + j]);
    }
    for (; begin < end; ++begin) total += term(in[begin]);
    return std::accumulate(lanes, lanes + kLanes, total);
  };
  if (length <= internal::GRAIN_SIZE) return sum_run(0, length, 0);
  return parallel_reduce(0, length, internal::GRAIN_SIZE, 0.0, sum_run, std::plus());
}

// Two passes, since the mean of the squares less the square of the mean would cancel. The first
// measures from an element of the line, so that a constant line has exactly no spread.
template <class T>
void moments(const Lines& lines, double* means, double* squares) {
  const auto length = static_cast<double>(lines.length);
  const auto origin_at = [](T first) { return std::isfinite(first) ? double{first} : 0.0; };
  for_each_block(lines, [&](int64_t offset, int64_t line, int64_t width) {
    const T* in = static_cast<const T*>(lines.data) + offset;
    if (lines.inner == 1) {
      const double origin = origin_at(*in);
      const double mean =
          origin + sum_along(in, lines.length, [=](T x) { return x - origin; }) / length;
      means[line] = mean;
      squares[line] = sum_along(in, lines.length, [=](T x) { return (x - mean) * (x - mean); });
      return;
    }
    double centres[kBlock];
    double totals[kBlock] = {};
    std::transform(in, in + width, centres, origin_at);
    for (int64_t i = 0; i < lines.length; ++i) {
      for (int64_t j = 0; j < width; ++j) totals[j] += in[i * lines.inner + j] - centres[j];
    }
    for (int64_t j = 0; j < width; ++j) centres[j] += std::exchange(totals[j], 0) / length;
    for (int64_t i = 0; i < lines.length; ++i) {
      for (int64_t j = 0; j < width; ++j) {
        const double distance = in[i * lines.inner + j] - centres[j];
        totals[j] += distance * distance;
      }
    }
    std::copy_n(centres, width, means + line);
    std::copy_n(totals, width, squares + line);
  });
}

template <class T, class Fold>
void scan_totals(const Lines& lines, T* out, int identity, Fold fold) {
  using Wide = std::conditional_t<std::integral<T>, T, double>;
  const T* in = static_cast<const T*>(lines.data);
  for_each_block(lines, [&](int64_t offset, int64_t /*line*/, int64_t width) {
    if (lines.inner == 1) {
      Wide total = identity;
      for (int64_t i = offset; i < offset + lines.length; ++i) {
        total = fold(total, in[i]);
        out[i] = static_cast<T>(total);
      }
      return;
    }
    Wide totals[kBlock];
    std::fill_n(totals, width, identity);
    for (int64_t i = 0; i < lines.length; ++i, offset += lines.inner) {
#pragma omp simd
      for (int64_t j = 0; j < width; ++j) {
        totals[j] = fold(totals[j], in[offset + j]);
        out[offset + j] = static_cast<T>(totals[j]);
      }
    }
  });
}

template <class T, class Reaches>
void scan_extremes(const Lines& lines, T* out, int64_t* places, Reaches reaches) {
  const T* in = static_cast<const T*>(lines.data);
  for_each_block(lines, [&](int64_t offset, int64_t /*line*/, int64_t width) {
    if (lines.inner == 1) {
      T best = in[offset];
      for (int64_t i = 0, place = 0; i < lines.length; ++i) {
        if (functors::is_nan(in[offset + i]) || reaches(in[offset + i], best)) {
          best = in[offset + i];
          place = i;
        }
        out[offset + i] = best;
        places[offset + i] = place;
      }
      return;
    }
    for (int64_t i = 0; i < lines.length; ++i, offset += lines.inner) {
      for (int64_t j = offset; j < offset + width; ++j) {
        const bool wins = i == 0 || functors::is_nan(in[j]) || reaches(in[j], out[j - lines.inner]);
        out[j] = wins ? in[j] : out[j - lines.inner];
        places[j] = wins ? i : places[j - lines.inner];
      }
    }
  });
}

template <class T>
void scan_in(Scan scan, const Lines& lines, void* values, int64_t* places) {
  T* out = static_cast<T*>(values);
  switch (scan) {
    case Scan::Sum: return scan_totals(lines, out, 0, std::plus());
    case Scan::Prod: return scan_totals(lines, out, 1, std::multiplies());
    case Scan::Max: return scan_extremes(lines, out, places, std::greater_equal());
    case Scan::Min: return scan_extremes(lines, out, places, std::less_equal());
  }
}

}  // namespace

void moments_kernel(const Lines& lines, double* means, double* squares) {
  (lines.dtype == kFloat ? moments<float> : moments<double>)(lines, means, squares);
}

void scan_kernel(Scan scan, const Lines& lines, void* values, int64_t* places) {
  if (lines.dtype == kLong) return scan_in<int64_t>(scan, lines, values, places);
  (lines.dtype == kFloat ? scan_in<float> : scan_in<double>)(scan, lines, values, places);
}

}  // namespace at::native::cpu
