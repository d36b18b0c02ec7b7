// Cuts a contraction into parts for the threads, and each part into blocks for the caches.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/Caches.h>
#include <ATen/native/cpu/Contraction.h>
#include <ATen/native/cpu/ConvertMatrix.h>
#include <ATen/native/cpu/NetworkKernels.h>
#include <ATen/native/cpu/Pairs.h>
#include <ATen/native/cpu/RowChunks.h>
#include <ATen/native/cpu/Scratch.h>
#include <ATen/native/cpu/simd/Blocks.h>

#include <bit>
#include <numeric>

namespace at::native::cpu {

namespace {

constexpr int64_t kLeastCutSteps = 1024;  // Adding up the cuts then costs about a hundredth.
constexpr int64_t kMostPartialSums = int64_t{1} << 19;

// A block of b shares the second-level cache with one of c, and with the rows of a that pass by.
int64_t block_bytes() {
  return std::clamp<int64_t>(cache_bytes(2) * 3 / 8, int64_t{96} << 10, int64_t{768} << 10);
}

// The length, a multiple of `unit`, that cuts `count` into equal pieces of at most about `most`.
int64_t even_length(int64_t count, int64_t most, int64_t unit = 1) {
  const int64_t length = count <= most ? count : divup(count, divup(count, most));
  return unit == 1 ? length : divup(length, unit) * unit;
}

// Null unless the processor multiplies `S` by pairs.
template <class S>
const simd::PairKernels* pair_kernels_for() {
  const bool has_them = std::is_same_v<S, BFloat16> && simd::pair_kernels().multiply != nullptr;
  return has_them ? &simd::pair_kernels() : nullptr;
}

// One thread's share. The operands are stored as `S`, and its buffers hold `T`.
template <class S, class Out>
class Part {
 public:
  using T = opmath_type<S>;

  explicit Part(const Contraction<S, Out>& problem)
      : p_(problem),
        writes_directly_(!NarrowFloat<Out> && !problem.bias_by_rows &&
                         (problem.c_column_stride == 1 || problem.columns == 1)) {}

  void run(Interval rows, Interval columns, Interval steps) {
    // The depth settles the order of the additions, so it may not depend on this thread's share.
    const int64_t block = block_bytes() / sizeof(T);
    const int64_t most_steps = std::min(kMostSteps, block / 192);
    const int64_t depth = pairs_ != nullptr ? even_length(steps.length(), 2 * most_steps, 32)
                                            : even_length(steps.length(), most_steps);
    const int64_t widest = std::min<int64_t>(block / packed(depth), writes_directly_ ? 512 : 256);
    const int64_t width = columns.length() <= widest
                              ? kernels_.padded(columns.length())
                              : even_length(columns.length(), widest, kernels_.panel_columns);
    const int64_t height =
        writes_directly_ ? rows.length() : even_length(rows.length(), block / width, kChunkRows);
    panel_width_ = even_length(width, kernels_.panel_columns, kernels_.lanes);
    lay_out(width, packed(depth), height);

    in_pieces(columns, width, [&](Interval across) {
      in_pieces(rows, height, [&](Interval down) {
        if (!writes_directly_ && p_.beta != 0) move_sums(down, across, /*stores=*/false);
        in_pieces(steps, depth, [&](Interval terms) {
          if (down.begin == rows.begin || depth < steps.length()) take_terms(terms, across);
          in_pieces(down, kChunkRows, [&](Interval chunk) {
            multiply_chunk(chunk, chunk.begin - down.begin, across, terms,
                           terms.begin == steps.begin);
          });
        });
        if (!writes_directly_) move_sums(down, across, /*stores=*/true);
      });
    });
  }

 private:
  // The rows of a panel that has this many terms.
  int64_t packed(int64_t steps) const { return pairs_ != nullptr ? words_for(steps) : steps; }

  void lay_out(int64_t width, int64_t depth, int64_t height) {
    const int64_t panels = divup(width, panel_width_) * panel_width_ * depth;
    const int64_t sums = writes_directly_ ? 0 : width * height;
    const int64_t gathered = RowChunks<S>::room_for(depth);
    const int64_t bias = NarrowFloat<S> ? width : 0;
    panels_ = reinterpret_cast<T*>(thread_scratch((panels + sums + gathered + bias) * sizeof(T)));
    sums_ = panels_ + panels;
    gathered_ = sums_ + sums;
    bias_ = gathered_ + gathered;
    sums_stride_ = width;
  }

  // Readies a block of b as panels, in the order in which they will be read.
  void take_terms(Interval terms, Interval across) {
    chunks_.take_terms(terms);
    const int64_t stride = p_.b_steps.stride();
    // A compact b is as good as its copy, the more so if no vector would straddle two lines.
    const bool is_aligned =
        (reinterpret_cast<uintptr_t>(b_at(terms.begin, across.begin)) | stride * sizeof(T)) % 64 ==
            0 &&
        stride * sizeof(T) <= 1024;
    b_in_place_ =
        !NarrowFloat<S> && p_.b_column_stride == 1 &&
        across.length() == kernels_.padded(across.length()) &&
        p_.b_steps.run_from(terms.begin) >= terms.length() &&
        stride * terms.length() * int64_t{sizeof(T)} <= block_bytes() / (is_aligned ? 1 : 8);
    if (b_in_place_) return;
    T* panel = panels_;
    in_pieces(across, panel_width_, [&](Interval columns) {
      pack_panel(panel, terms, columns);
      panel += panel_width_ * packed(terms.length());
    });
    if (NarrowFloat<S> && p_.bias != nullptr && !p_.bias_by_rows)
      std::copy_n(p_.bias + across.begin, across.length(), bias_);
  }

  void pack_panel(T* panel, Interval terms, Interval columns) const {
    const int64_t padded = kernels_.padded(columns.length());
    if constexpr (std::is_same_v<S, BFloat16>) {
      if (pairs_ != nullptr) {
        return pair_columns(panel, padded, b_at(0, columns.begin), p_.b_steps, terms,
                            columns.length(), p_.b_column_stride);
      }
    }
    if (padded > columns.length()) std::fill_n(panel, padded * terms.length(), T{0});
    in_runs(terms, p_.b_steps, [&](Interval run) {
      convert_matrix<T, S>(
          {panel + (run.begin - terms.begin) * padded, padded, 1},
          {b_at(run.begin, columns.begin), p_.b_steps.stride(), p_.b_column_stride}, run.length(),
          columns.length());
    });
  }

  const S* b_at(int64_t step, int64_t column) const {
    return p_.b + p_.b_steps.offset(step) + column * p_.b_column_stride;
  }

  void multiply_chunk(Interval chunk, int64_t row_in_block, Interval across, Interval terms,
                      bool is_first) {
    int64_t c_rows[kChunkRows];
    simd::PanelProduct<T> product{};
    chunks_.present(product, chunk, across.length() > kernels_.lanes, gathered_);
    product.c_rows = c_rows;
    product.alpha = p_.alpha;
    product.beta = is_first ? p_.beta : T{1};
    if (writes_directly_) {
      p_.c_rows.list(c_rows, chunk.begin, chunk.length());
    } else {
      Walk(sums_stride_).list(c_rows, row_in_block, chunk.length());
    }
    in_pieces(across, panel_width_, [&](Interval columns) {
      const int64_t skipped = columns.begin - across.begin;
      product.columns = columns.length();
      product.b = panels_ + skipped * packed(terms.length());
      product.b_stride = b_in_place_ ? p_.b_steps.stride() : kernels_.padded(columns.length());
      product.c = sums_ + skipped;
      const bool has_bias = is_first && p_.bias != nullptr && !p_.bias_by_rows;
      if constexpr (NarrowFloat<S>) {
        if (has_bias) product.bias = bias_ + skipped;
      } else {
        if (has_bias) product.bias = p_.bias + columns.begin;
        if (b_in_place_) product.b = b_at(terms.begin, columns.begin);
      }
      if constexpr (!NarrowFloat<Out>) {
        if (writes_directly_) product.c = p_.c + columns.begin;
      }
      if constexpr (std::is_same_v<S, BFloat16>) {
        if (pairs_ != nullptr) return pairs_->multiply(product);
      }
      kernels_.multiply(product);
    });
  }

  // Where c has 16 bits, or its columns are not contiguous, the sums are kept in a buffer until
  // they are finished, and then rounded or transposed.
  void move_sums(Interval down, Interval across, bool stores) const {
    in_runs(down, p_.c_rows, [&](Interval run) {
      const Strided<T> buffer{sums_ + (run.begin - down.begin) * sums_stride_, sums_stride_, 1};
      const Strided<Out> c{p_.c + p_.c_rows.offset(run.begin) + across.begin * p_.c_column_stride,
                           p_.c_rows.stride(), p_.c_column_stride};
      for (int64_t row = 0; stores && p_.bias_by_rows && row < run.length(); ++row) {
        const auto shift = static_cast<T>(p_.bias[run.begin + row]);
        for (int64_t j = 0; j < across.length(); ++j) buffer.data[row * sums_stride_ + j] += shift;
      }
      if (stores) return convert_matrix<Out, T>(c, buffer, run.length(), across.length());
      convert_matrix<T, Out>(buffer, c, run.length(), across.length());
    });
  }

  const Contraction<S, Out>& p_;
  const simd::BlockKernels<T>& kernels_ = simd::block_kernels<T>();
  const simd::PairKernels* pairs_ = pair_kernels_for<S>();
  RowChunks<S> chunks_{p_.a, p_.a_rows, p_.a_steps, pairs_};
  bool writes_directly_;
  bool b_in_place_ = false;
  int64_t panel_width_ = 0;
  int64_t sums_stride_ = 0;
  T* panels_ = nullptr;
  T* sums_ = nullptr;
  T* gathered_ = nullptr;
  T* bias_ = nullptr;
};

// The `index`th of `parts` nearly equal pieces of `count`, cut at multiples of `unit`.
Interval share(int64_t count, int64_t parts, int64_t index, int64_t unit) {
  const int64_t units = divup(count, unit);
  return {std::min(count, units * index / parts * unit),
          std::min(count, units * (index + 1) / parts * unit)};
}

// One of `parts` rectangles of c, for a thread.
template <class S, class Out>
void run_part(const Contraction<S, Out>& p, int64_t parts, int64_t index, Interval steps) {
  // A part reads its rows of a and its columns of b, which is least when it is square. But the
  // kernels that come next will part c by rows, and should find those in the same thread's cache.
  const int64_t lanes = simd::block_kernels<opmath_type<S>>().lanes;
  const auto traffic = [&](int64_t across) {
    const int64_t moved = across > 1 && p.c_column_stride == 1 ? p.rows * p.columns / parts : 0;
    return steps.length() * (p.rows * across / parts + p.columns / across) + moved;
  };
  int64_t across = 1;
  for (int64_t candidate = 2; candidate <= parts; ++candidate) {
    const bool fits = parts % candidate == 0 && p.columns >= candidate * lanes;
    if (fits && traffic(candidate) < traffic(across)) across = candidate;
  }
  const Interval rows = share(p.rows, parts / across, index / across, 2);
  const Interval columns = share(p.columns, across, index % across, lanes);
  if (rows.length() > 0) Part(p).run(rows, columns, steps);
}

// With few sums of many terms, there are too few rectangles to go round. Each sum is cut into
// `cuts` runs of terms, whose totals are added at the end. This is known as split-K.
template <class S, class Out>
void cut_sums(const Contraction<S, Out>& p, int64_t cuts, int64_t threads) {
  using T = opmath_type<S>;
  const int64_t elements = p.rows * p.columns;
  const int64_t parts = threads / std::gcd(threads, cuts);
  const Scratch<T> partial(cuts * elements);
  parallel_for(0, cuts * parts, cuts * parts / threads, [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      const int64_t cut = task / parts;
      const Contraction<S, T> own{p.rows,
                                  p.columns,
                                  p.steps,
                                  p.a,
                                  p.a_rows,
                                  p.a_steps,
                                  p.b,
                                  p.b_steps,
                                  p.b_column_stride,
                                  partial.data() + cut * elements,
                                  p.columns,
                                  1,
                                  p.alpha,
                                  0,
                                  cut == 0 ? p.bias : nullptr,
                                  cut == 0 && p.bias_by_rows};
      run_part(own, parts, task % parts, share(p.steps, cuts, cut, 2));
    }
  });
  parallel_for(0, p.rows, grain_for(cuts * p.columns), [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      T* total = partial.data() + row * p.columns;
      for (int64_t cut = 1; cut < cuts; ++cut) {
        for (int64_t j = 0; j < p.columns; ++j) total[j] += total[cut * elements + j];
      }
      Out* out = p.c + p.c_rows.offset(row);
      for (int64_t j = 0; j < p.columns; ++j, out += p.c_column_stride)
        *out = p.beta == 0 ? total[j] : total[j] + p.beta * static_cast<T>(*out);
    }
  });
}

}  // namespace

template <class T, class Out>
void contract_alone(const Contraction<T, Out>& problem) {
  Part(problem).run({0, problem.rows}, {0, problem.columns}, {0, problem.steps});
}

template <class T, class Out>
void contract(const Contraction<T, Out>& p) {
  const int64_t lanes = simd::block_kernels<opmath_type<T>>().lanes;
  const int64_t work = p.rows * std::max(p.columns, lanes) * p.steps;
  const int64_t threads =
      in_parallel_region() ? 1 : std::clamp<int64_t>(work / kProductGrain, 1, get_num_threads());
  const int64_t cuts =
      std::min({p.steps / kLeastCutSteps, kMostPartialSums / (p.rows * p.columns), kMostCuts});
  if (p.may_cut_sums && cuts > 1)
    return cut_sums(p, static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(cuts))), threads);
  if (threads == 1) return contract_alone(p);
  parallel_for(0, threads, 1, [&](int64_t begin, int64_t end) {
    for (int64_t index = begin; index < end; ++index) run_part(p, threads, index, {0, p.steps});
  });
}

template void contract(const Contraction<float>&);
template void contract(const Contraction<double>&);
template void contract(const Contraction<Half>&);
template void contract(const Contraction<Half, float>&);
template void contract(const Contraction<BFloat16>&);
template void contract(const Contraction<BFloat16, float>&);
template void contract_alone(const Contraction<float>&);
template void contract_alone(const Contraction<double>&);
template void contract_alone(const Contraction<Half>&);
template void contract_alone(const Contraction<Half, float>&);
template void contract_alone(const Contraction<BFloat16>&);
template void contract_alone(const Contraction<BFloat16, float>&);

}  // namespace at::native::cpu
