// Moments and scans. Reals are accumulated in double.
//
// Where lines lie across memory, a block of neighbouring ones advances together, so that memory is
// read forwards and the compiler can put a line in each lane of a vector. The loops are compiled
// for float, double and int64. Other dtypes pass through a tile.
//
// In PyTorch: ATen/native/cpu/ReduceOpsKernel.cpp.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/StatisticsKernels.h>
#include <ATen/native/cpu/Tile.h>
#include <ATen/native/functors/Unary.h>

#include <cmath>
#include <functional>
#include <numeric>

namespace at::native::cpu {
namespace {

constexpr int64_t kBlock = 256;

// `width` neighbouring lines. The first has the number `line`, and starts at element `offset`.
struct Block {
  int64_t offset;
  int64_t line;
  int64_t width;
};

template <class Body>
void for_each_block(const Lines& lines, Body body) {
  const int64_t across = divup(lines.inner, kBlock);
  const int64_t grain = 1 + internal::GRAIN_SIZE / (lines.length * std::min(kBlock, lines.inner));
  parallel_for(0, lines.outer * across, grain, [&](int64_t begin, int64_t end) {
    for (int64_t block = begin; block < end; ++block) {
      const int64_t outer = block / across;
      const int64_t column = block % across * kBlock;
      body(Block{outer * lines.length * lines.inner + column, outer * lines.inner + column,
                 std::min(kBlock, lines.inner - column)});
    }
  });
}

// `rows` elements of each line of a block, from its element `first`, in an array like `lines`.
Tile tile_of(const void* array, ScalarType dtype, const Lines& lines, const Block& block,
             int64_t first, int64_t rows) {
  const auto bytes = static_cast<int64_t>(elementSize(dtype));
  char* data = static_cast<char*>(const_cast<void*>(array));
  data += (block.offset + first * lines.inner) * bytes;
  if (block.width == lines.inner) return {data, bytes, 0, rows * block.width, 1};
  return {data, bytes, lines.inner * bytes, block.width, rows};
}

template <class T>
using RowsBody = function_ref<void(T* rows, int64_t first, int64_t count)>;

// Shows `body` the elements `[begin, end)` of a block's lines as `T`s, a tile at a time.
template <class T>
void for_each_tile(const Lines& lines, const Block& block, int64_t begin, int64_t end,
                   TileBuffer& buffer, RowsBody<T> body) {
  for (int64_t rows = 0; begin < end; begin += rows) {
    rows = std::min(end - begin, kTileElements / block.width);
    load_tile(buffer, tile_of(lines.data, lines.dtype, lines, block, begin, rows),
              {lines.dtype, lines.dtype, c10::impl::dtype_of<T>});
    body(reinterpret_cast<T*>(buffer.bytes), begin, rows);
  }
}

// Calls `body(rows, stride, count)` until it has seen those elements, where they lie if it can.
template <class T, class Body>
void read_rows(const Lines& lines, const Block& block, int64_t begin, int64_t end, Body body) {
  if (lines.dtype == c10::impl::dtype_of<T>) {
    return body(static_cast<const T*>(lines.data) + block.offset + begin * lines.inner, lines.inner,
                end - begin);
  }
  TileBuffer buffer;
  for_each_tile<T>(lines, block, begin, end, buffer,
                   [&](T* rows, int64_t, int64_t count) { body(rows, block.width, count); });
}

// The sum of `term(x)` over one contiguous line, in independent lanes.
template <class T, class Term>
double sum_along(const Lines& lines, const Block& block, Term term) {
  const auto sum_run = [&](int64_t begin, int64_t end, double total) {
    read_rows<T>(lines, block, begin, end, [&](const T* in, int64_t /*stride*/, int64_t count) {
      constexpr int64_t kLanes = 8;
      double lanes[kLanes] = {};
      double rest = total;
      int64_t i = 0;
      for (; i + kLanes <= count; i += kLanes) {
#pragma omp simd
        for (int64_t j = 0; j < kLanes; ++j) lanes[j] += term(in[i + j]);
      }
      for (; i < count; ++i) rest += term(in[i]);
      total = std::accumulate(lanes, lanes + kLanes, rest);
    });
    return total;
  };
  if (lines.length <= internal::GRAIN_SIZE) return sum_run(0, lines.length, 0);
  return parallel_reduce(0, lines.length, internal::GRAIN_SIZE, 0.0, sum_run, std::plus());
}

// For each line of a block, the sum of `term(x - centre)`.
template <class T, class Term>
void sum_around(const Lines& lines, const Block& block, const double* centres, double* totals,
                Term term) {
  if (lines.inner == 1) {
    *totals = sum_along<T>(lines, block, [=, centre = *centres](T x) { return term(x - centre); });
    return;
  }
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
  const auto length = static_cast<double>(lines.length);
  for_each_block(lines, [&](const Block& block) {
    double centres[kBlock];
    double totals[kBlock];
    for (int64_t j = 0; j < block.width; ++j) {
      const auto first = convert<T>(static_cast<const S*>(lines.data)[block.offset + j]);
      centres[j] = std::isfinite(first) ? first : 0;
    }
    sum_around<T>(lines, block, centres, totals, [](double gap) { return gap; });
    for (int64_t j = 0; j < block.width; ++j) centres[j] += totals[j] / length;
    sum_around<T>(lines, block, centres, totals, [](double gap) { return gap * gap; });

    // Only the results are rounded.
    for (int64_t j = 0; j < block.width; ++j) totals[j] /= problem.freedom;
    for (int64_t j = 0; problem.takes_root && j < block.width; ++j)
      totals[j] = std::sqrt(totals[j]);
    for (int64_t j = 0; j < block.width; ++j)
      static_cast<S*>(problem.spreads)[block.line + j] = convert<S>(totals[j]);
    for (int64_t j = 0; problem.means != nullptr && j < block.width; ++j)
      static_cast<S*>(problem.means)[block.line + j] = convert<S>(centres[j]);
  });
}

// The state of a scan along one line. `take(x, i)` takes in element `i`, and gives the result
// there.
template <class T, class Fold, int kIdentity>
struct RunningTotal {
  using Wide = std::conditional_t<std::integral<T>, T, double>;
  static RunningTotal start() { return {kIdentity}; }
  T take(T x, int64_t /*i*/) { return static_cast<T>(total = Fold()(total, x)); }
  Wide total;
};

template <class T, class Reaches>
struct RunningExtreme {
  static RunningExtreme start() { return {0, 0}; }
  T take(T x, int64_t i) {
    if (i == 0 || functors::is_nan(x) || Reaches()(x, best)) *this = {x, i};
    return best;
  }
  T best;
  int64_t place;
};

// The sum of exponentials is kept as exp(largest) · (1 + rest), so that none of them overflows.
template <class T>
struct RunningLogSumExp {
  static RunningLogSumExp start() { return {-std::numeric_limits<T>::infinity(), 0}; }
  T take(T x, int64_t /*i*/) {
    // Two equal infinities have no difference.
    const T share = x == largest ? 1 : std::exp(-std::abs(x - largest));
    rest = x > largest ? (1 + rest) * share : rest + share;
    largest = x > largest ? x : largest;
    const auto small = static_cast<T>(rest);
    return largest + (small < 1 ? std::log1p(small) : std::log(1 + small));
  }
  T largest;
  double rest;
};

// Advances the lines of a block over `count` rows, from the row `first`. `out` may be `in`.
template <class State, class T>
void advance(State* states, const ScanProblem& problem, const Block& block, int64_t first,
             int64_t count, const T* in, T* out, int64_t stride) {
  constexpr bool kHasPlaces = requires { states->place; };
  const int64_t inner = problem.lines.inner;
  const int64_t width = block.width;
  [[maybe_unused]] int64_t* places =
      kHasPlaces ? problem.places + block.offset + first * inner : nullptr;
  if (inner == 1) {
    State state = *states;
    for (int64_t i = 0; i < count; ++i) {
      out[i] = state.take(in[i], first + i);
      if constexpr (kHasPlaces) places[i] = state.place;
    }
    *states = state;
    return;
  }
  for (int64_t i = 0; i < count; ++i, in += stride, out += stride) {
#pragma omp simd
    for (int64_t j = 0; j < width; ++j) {
      out[j] = states[j].take(in[j], first + i);
      if constexpr (kHasPlaces) places[i * inner + j] = states[j].place;
    }
  }
}

template <class T, class State>
void scan_with(const ScanProblem& problem) {
  constexpr ScalarType kComputed = c10::impl::dtype_of<T>;
  const Lines& lines = problem.lines;
  if (lines.dtype == kComputed && problem.dtype == kComputed) {
    return for_each_block(lines, [&](const Block& block) {
      State states[kBlock];
      std::fill_n(states, block.width, State::start());
      advance(states, problem, block, 0, lines.length,
              static_cast<const T*>(lines.data) + block.offset,
              static_cast<T*>(problem.values) + block.offset, lines.inner);
    });
  }
  // Other dtypes are scanned within a tile, and the states carry over from one tile to the next.
  for_each_block(lines, [&](const Block& block) {
    State states[kBlock];
    std::fill_n(states, block.width, State::start());
    TileBuffer buffer;
    for_each_tile<T>(
        lines, block, 0, lines.length, buffer, [&](T* rows, int64_t first, int64_t count) {
          advance(states, problem, block, first, count, rows, rows, block.width);
          store_tile(tile_of(problem.values, problem.dtype, lines, block, first, count), buffer,
                     {problem.dtype, problem.dtype, kComputed});
        });
  });
}

template <class T>
void scan_in(Scan scan, const ScanProblem& problem) {
  switch (scan) {
    case Scan::Sum: return scan_with<T, RunningTotal<T, std::plus<>, 0>>(problem);
    case Scan::Prod: return scan_with<T, RunningTotal<T, std::multiplies<>, 1>>(problem);
    case Scan::Max: return scan_with<T, RunningExtreme<T, std::greater_equal<>>>(problem);
    case Scan::Min: return scan_with<T, RunningExtreme<T, std::less_equal<>>>(problem);
    case Scan::LogSumExp:
      if constexpr (std::floating_point<T>) scan_with<T, RunningLogSumExp<T>>(problem);
  }
}

}  // namespace

void moments_kernel(const MomentsProblem& problem) {
  c10::impl::visit_dtype(problem.lines.dtype, [&]<class S>() {
    if constexpr (!std::is_integral_v<S>) moments<S>(problem);
  });
}

void scan_kernel(Scan scan, const ScanProblem& problem) {
  if (problem.computed() == kLong) return scan_in<int64_t>(scan, problem);
  (problem.computed() == kFloat ? scan_in<float> : scan_in<double>)(scan, problem);
}

}  // namespace at::native::cpu
