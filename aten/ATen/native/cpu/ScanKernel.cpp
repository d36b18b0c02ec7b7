// Scans along lines. Reals are accumulated in double. Threads share the lines, or a long sum.
//
// In PyTorch: ATen/native/cpu/ReduceOpsKernel.cpp.
#include <ATen/native/cpu/LineBlocks.h>
#include <ATen/native/cpu/StatisticsKernels.h>
#include <ATen/native/cpu/simd/Simd.h>
#include <ATen/native/functors/Unary.h>

#include <array>
#include <cmath>
#include <functional>

namespace at::native::cpu {
namespace {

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
  // Every first element reaches this.
  static RunningExtreme start() {
    using Limits = std::numeric_limits<T>;
    constexpr T kTop = Limits::has_infinity ? Limits::infinity() : Limits::max();
    constexpr T kBottom = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
    return {Reaches()(kTop, kBottom) ? kBottom : kTop, 0};
  }
  T take(T x, int64_t i) {
    if (C10_UNLIKELY(functors::is_nan(x) || Reaches()(x, best))) *this = {x, i};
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
C10_ALWAYS_INLINE void advance(State* states, const ScanProblem& problem, const LineBlock& block,
                               int64_t first, int64_t count, const T* in, T* out, int64_t stride) {
  constexpr bool kHasPlaces = requires { states->place; };
  const int64_t inner = problem.lines.inner;
  const int64_t width = block.width;
  [[maybe_unused]] int64_t* places =
      kHasPlaces ? problem.places + block.offset + first * inner : nullptr;
  if (width == 1 && inner == 1) {
    State state = *states;
    for (int64_t i = 0; i < count; ++i) {
      out[i] = state.take(in[i], first + i);
      if constexpr (kHasPlaces) places[i] = state.place;
    }
    *states = state;
    return;
  }
  // Two lines side by side, as the parts of complex numbers are, keep their states in registers
  // too.
  if (!kHasPlaces && width == 2) {
    State left = states[0];
    State right = states[1];
    for (int64_t i = 0; i < count; ++i) {
      out[i * stride] = left.take(in[i * stride], first + i);
      out[i * stride + 1] = right.take(in[i * stride + 1], first + i);
    }
    states[0] = left;
    states[1] = right;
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

// Each step of a scan waits for the one before it, so this many contiguous lines advance together.
constexpr int64_t kTogether = 4;

// Advances `count` lines that lie end to end, and calls `put(place in the array, result)` for each
// element. Line j starts from `start(j)`, and its last state goes to `finish(j, state)`.
template <class T, class Start, class Put, class Finish>
void advance_lines(const T* in, int64_t count, int64_t length, Start start, Put put,
                   Finish finish) {
  const auto advance_some = [&]<size_t... J>(int64_t first, std::index_sequence<J...>) {
    std::array states{start(first + J)...};
    for (int64_t i = 0, at = first * length; i < length; ++i, ++at) {
      const T elements[] = {in[at + J * length]...};
      (put(at + J * length, states[J].take(elements[J], i)), ...);
    }
    (finish(first + J, states[J]), ...);
  };
  const int64_t grain = 1 + internal::GRAIN_SIZE / length;
  parallel_for(0, count, grain, [&](int64_t line, int64_t end) {
    for (; line + kTogether <= end; line += kTogether)
      advance_some(line, std::make_index_sequence<kTogether>());
    for (; line < end; ++line) advance_some(line, std::make_index_sequence<1>());
  });
}

// A running sum within a block, on top of the sum of the blocks before it.
template <class T>
struct CarriedSum {
  using Wide = std::conditional_t<std::integral<T>, T, double>;
  T take(T x, int64_t /*i*/) { return static_cast<T>(carry + (total += x)); }
  Wide carry = 0;
  Wide total = 0;
};

// A long line is cut into blocks: see Note [Parts follow the problem]. One pass sums each block,
// and a second scans each from the sum of those before it. Both add in the same order, so the sums
// of terms that are not negative never fall.
constexpr int64_t kLongLine = 1 << 18;

template <class T>
void sum_long_line(const T* in, T* out, int64_t length) {
  constexpr int64_t kBlock = 4000;  // Not a power of two, or the blocks would fight for the cache.
  const int64_t blocks = length / kBlock;
  std::vector<CarriedSum<T>> sums(blocks + 1);
  const auto ignore = [](int64_t, auto) {};
  advance_lines(
      in, blocks, kBlock, [](int64_t) { return CarriedSum<T>(); }, ignore,
      [&](int64_t block, CarriedSum<T> sum) { sums[block + 1].carry = sum.total; });
  for (int64_t block = 0; block < blocks; ++block) sums[block + 1].carry += sums[block].carry;
  advance_lines(
      in, blocks, kBlock, [&](int64_t block) { return sums[block]; },
      [out](int64_t at, T sum) { out[at] = sum; }, ignore);
  for (int64_t at = blocks * kBlock; at < length; ++at) out[at] = sums.back().take(in[at], at);
}

template <class T, class State>
void scan_with(const ScanProblem& problem) {
  constexpr ScalarType kComputed = c10::impl::dtype_of<T>;
  const Lines& lines = problem.lines;
  const bool is_direct = lines.dtype == kComputed && problem.dtype == kComputed;
  if (is_direct && lines.inner == 1) {
    const T* in = static_cast<const T*>(lines.data);
    T* out = static_cast<T*>(problem.values);
    if (std::is_same_v<State, RunningTotal<T, std::plus<>, 0>> && lines.length >= kLongLine) {
      for (int64_t at = 0; at < lines.outer * lines.length; at += lines.length)
        sum_long_line(in + at, out + at, lines.length);
      return;
    }
    if constexpr (requires(State state) { state.total; }) {
      return advance_lines(
          in, lines.outer, lines.length, [](int64_t) { return State::start(); },
          [out](int64_t at, T total) { out[at] = total; }, [](int64_t, State) {});
    }
    return for_each_line(lines, [&](const LineBlock& line) {
      State state = State::start();
      advance(&state, problem, line, 0, lines.length, in + line.offset, out + line.offset, 1);
    });
  }
  if (is_direct) {
    return for_each_block(lines, [&](const LineBlock& block) {
      State states[kBlockLines];
      std::fill_n(states, block.width, State::start());
      advance(states, problem, block, 0, lines.length,
              static_cast<const T*>(lines.data) + block.offset,
              static_cast<T*>(problem.values) + block.offset, lines.inner);
    });
  }
  // Other dtypes are scanned within a tile, and the states carry over from one tile to the next.
  for_each_block(lines, [&](const LineBlock& block) {
    State states[kBlockLines];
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

// A short line gathers little rounding error, so its running logsumexp can be the `logaddexp` of
// the last result and the next element. With lines as the columns of a tile, that fills vectors.
constexpr int64_t kShortLine = 64;

void logsumexp_short_lines(const ScanProblem& problem) {
  const Lines& lines = problem.lines;
  const ScalarType computed = problem.computed();
  const simd::RowFunction logaddexp = simd::pointwise_row(Pointwise::Logaddexp, computed).function;
  const bool are_rows = lines.inner == 1;
  const int64_t columns = are_rows ? lines.outer : lines.inner;
  const int64_t step = are_rows ? lines.length : 1;
  const int64_t most = kTileElements / lines.length;
  const int64_t across = divup(columns, most);
  parallel_for(0, (are_rows ? 1 : lines.outer) * across, 2, [&](int64_t begin, int64_t end) {
    TileBuffer buffer;
    for (int64_t task = begin; task < end; ++task) {
      const int64_t column = task % across * most;
      const int64_t width = std::min(most, columns - column);
      const int64_t offset = task / across * lines.length * lines.inner + column * step;
      const auto tile_in = [&](const void* array, ScalarType dtype) {
        const auto bytes = static_cast<int64_t>(elementSize(dtype));
        return Tile{static_cast<char*>(const_cast<void*>(array)) + offset * bytes, step * bytes,
                    lines.inner * bytes, width, lines.length};
      };
      load_tile(buffer, tile_in(lines.data, lines.dtype), {lines.dtype, lines.dtype, computed});
      const auto row_bytes = width * static_cast<int64_t>(elementSize(computed));
      for (int64_t i = 1; i < lines.length; ++i) {
        char* row = buffer.bytes + i * row_bytes;
        const void* inputs[] = {row - row_bytes, row};
        logaddexp(row, inputs, width, nullptr);
      }
      store_tile(tile_in(problem.values, problem.dtype), buffer,
                 {problem.dtype, problem.dtype, computed});
    }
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

void scan_kernel(Scan scan, const ScanProblem& problem) {
  if (scan == Scan::LogSumExp && problem.lines.length <= kShortLine)
    return logsumexp_short_lines(problem);
  if (problem.computed() == kLong) return scan_in<int64_t>(scan, problem);
  (problem.computed() == kFloat ? scan_in<float> : scan_in<double>)(scan, problem);
}

}  // namespace at::native::cpu
