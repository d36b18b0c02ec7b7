/// \file
/// The loops behind everything that folds many terms into each of its results.
///
/// Note [Jobs]
/// Reductions, softmax, losses and normalisation differ only in a struct that has:
///
/// - `Total`, `identity()` and `merge(a, b)`, which may be applied in any order;
/// - `locate(result)`, which works out once whatever the terms of a result share;
/// - `load(place, i)`, which only reads term `i`, and `lift(place, i, loaded)`, which makes a Total
///   of it. They are apart so that a thread can have several loads under way;
/// - `finish(result, place, total)`, which one thread calls;
/// - for fold_and_map(), `settle(total)`, and then `write(place, i, loaded, settled)` for each
///   term.
///
/// A term may be a pack of elements, and a result a pack of results: see Packed.cuh.
///
/// No atomics are used, so the same call on the same device gives the same bits.
///
/// In PyTorch: ATen/native/cuda/Reduce.cuh.
#pragma once

#include <ATen/native/cuda/Indexer.cuh>
#include <ATen/native/cuda/Team.cuh>
#include <bit>

namespace at::native::cuda {

/// How many terms a thread loads before it uses the first.
inline constexpr int kLoadsAhead = 4;

/// How many bytes of terms that may come to. A job that needs the registers gives a smaller number.
template <class Job>
inline constexpr size_t kBytesAhead = 64;
template <class Job>
  requires requires { Job::kBytesAhead; }
inline constexpr size_t kBytesAhead<Job> = Job::kBytesAhead;

template <class Job>
using LoadedBy = decltype(std::declval<const Job&>().load(std::declval<const Job&>().locate(0), 0));

template <class Job>
inline constexpr int kAheadOf =
    std::clamp<int>(kBytesAhead<Job> / sizeof(LoadedBy<Job>), 1, int{kLoadsAhead});

/// A multiprocessor has 65,536 registers, so asking for this many blocks leaves a thread 64.
inline constexpr int kBlocksAtOnce = 4;

/// Two sums that advance together: the start of a job that needs no more.
template <class T>
struct TwoSums {
  struct Total {
    T first;
    T second;
  };
  __device__ Total identity() const { return {0, 0}; }
  __device__ Total merge(Total a, Total b) const {
    return {a.first + b.first, a.second + b.second};
  }
};

/// One thread's terms: `count` of them, `step` apart. Only the index needs 64 bits.
struct Share {
  int64_t at;
  int step;
  int count;
};

/// Deals some terms out to `step` threads, one to each in turn. It is made on the host.
struct Deal {
  Deal(int64_t terms, int64_t threads)
      : step(static_cast<int>(threads)),
        rounds(static_cast<int>(terms / threads)),
        extra(static_cast<int>(terms % threads)) {
    TORCH_INTERNAL_ASSERT(terms / threads < INT32_MAX);
  }

  __device__ Share from(int64_t first, int thread) const {
    return {first + thread, step, rounds + (thread < extra ? 1 : 0)};
  }
  /// Backwards. The terms that a fold read last are the likeliest to be in a cache still.
  __device__ Share back_from(int64_t last, int thread) const {
    return {last - thread, -step, rounds + (thread < extra ? 1 : 0)};
  }

  int step;
  int rounds;
  int extra;
};

/// Calls `use(i, loaded)` for each of a thread's terms, with several loads under way at a time.
template <class Job, class Place, class Use>
__device__ void for_each_term(const Job& job, const Place& place, Share terms, const Use& use) {
  constexpr int kAhead = kAheadOf<Job>;
#pragma unroll 1
  for (; terms.count >= kAhead; terms.count -= kAhead, terms.at += kAhead * terms.step) {
    LoadedBy<Job> loaded[kAhead];
#pragma unroll
    for (int k = 0; k < kAhead; ++k) loaded[k] = job.load(place, terms.at + k * terms.step);
#pragma unroll
    for (int k = 0; k < kAhead; ++k) use(terms.at + k * terms.step, loaded[k]);
  }
#pragma unroll 1
  for (; terms.count > 0; --terms.count, terms.at += terms.step)
    use(terms.at, job.load(place, terms.at));
}

/// One thread's part of a fold.
template <class Job, class Place>
__device__ typename Job::Total fold_terms(const Job& job, const Place& place, Share terms) {
  typename Job::Total total = job.identity();
  for_each_term(job, place, terms, [&](int64_t i, const auto& loaded) {
    total = job.merge(total, job.lift(place, i, loaded));
  });
  return total;
}

struct FoldShape {
  int64_t results;
  int64_t terms;  ///< Of each result.
  Teams teams;
  int parts = 1;  ///< How many blocks share the terms of a result.

  /// How many blocks it takes to give each result a team.
  __host__ __device__ int64_t groups() const { return divide_up(results, teams.count()); }

  /// Has up to `blocks` blocks in all share the terms, if each thread keeps `least` of them.
  void split(int64_t blocks, int64_t least) {
    parts = static_cast<int>(
        std::max<int64_t>(1, std::min(blocks / groups(), terms / teams.size / least)));
  }
  Deal deal() const { return {terms, int64_t{parts} * teams.size}; }
};

/// Where a thread stands in a grid that has `groups() * parts` blocks.
struct Seat {
  __device__ explicit Seat(const FoldShape& shape) {
    const unsigned groups = gridDim.x / shape.parts;
    part = static_cast<int>(blockIdx.x / groups);
    result = int64_t{blockIdx.x % groups} * shape.teams.count() + shape.teams.team();
    thread = part * shape.teams.size + shape.teams.member();
  }

  int part;
  int thread;  ///< Among all those of its result.
  int64_t result;
};

inline int power_of_two_for(int64_t count, int most) {
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::min<int64_t>(count, most))));
}

/// For terms that are neighbours in memory. Each member gets enough of them to repay the merging.
inline FoldShape along_rows(int64_t results, int64_t terms) {
  const int enough = power_of_two_for(terms / (4 * kLoadsAhead), kBlockSize);
  return {results, terms, {std::max(enough, power_of_two_for(terms / 2, kWarpSize)), 1}};
}

/// For results whose terms are neighbours of the next result's.
inline FoldShape down_columns(int64_t results, int64_t terms) {
  const int most = kBlockSize / power_of_two_for(results, kWarpSize);
  const int size = power_of_two_for(terms / (4 * kLoadsAhead), most);
  return {results, terms, {size, kBlockSize / size}};
}

/// Folds the job's terms, or if `earlier` is given, the partial totals that it holds. With several
/// parts, it writes partial totals to `later`.
template <class Job, class Total = typename Job::Total>
__global__ void __launch_bounds__(kBlockSize, kBlocksAtOnce)
    fold_kernel(const __grid_constant__ Job job, FoldShape shape, Deal deal, const Total* earlier,
                Total* later) {
  const Seat seat(shape);
  // A team with no result goes through the motions, since the others wait for it.
  const bool is_idle = seat.result >= shape.results;
  const auto place = job.locate(is_idle ? 0 : seat.result);
  Share terms = is_idle ? Share{} : deal.from(0, seat.thread);
  Total total = job.identity();
  if (earlier == nullptr) {
    total = fold_terms(job, place, terms);
  } else {
#pragma unroll 1
    for (; terms.count > 0; --terms.count, terms.at += terms.step)
      total = job.merge(total, earlier[seat.result * shape.terms + terms.at]);
  }
  total = shape.teams.merge(job, total);
  if (is_idle || shape.teams.member() != 0) return;
  if (shape.parts == 1) {
    job.finish(seat.result, place, total);
  } else {
    later[seat.result * shape.parts + seat.part] = total;
  }
}

/// Runs a job. There is at least one result.
template <class Job>
void fold(const char* name, const Job& job, FoldShape shape) {
  using Total = typename Job::Total;
  // With too few results to fill the device, several blocks take a part of each.
  shape.split(resident_blocks(), 4 * kLoadsAhead);
  if (shape.parts == 1) {
    return launch_grid(name, fold_kernel<Job>, shape.groups(), job, shape, shape.deal(), nullptr,
                       nullptr);
  }
  // Blocks cannot wait for each other, so it takes a second launch to merge what they found.
  const Scratch memory(shape.results * shape.parts * sizeof(Total));
  Total* partials = memory.get<Total>();
  launch_grid(name, fold_kernel<Job>, shape.groups() * shape.parts, job, shape, shape.deal(),
              nullptr, partials);
  const FoldShape rest{shape.results, shape.parts, {power_of_two_for(shape.parts, kBlockSize), 1}};
  launch_grid(name, fold_kernel<Job>, rest.groups(), job, rest, rest.deal(), partials, nullptr);
}

/// A team holds the start of its row in registers. Only the `rest` is read twice.
template <class Job>
__global__ void __launch_bounds__(kBlockSize, kBlocksAtOnce)
    fold_and_map_kernel(const __grid_constant__ Job job, FoldShape shape, Deal start, Deal rest) {
  constexpr int kHeld = kAheadOf<Job>;
  const Teams teams = shape.teams;
  const int member = teams.member();
  const int64_t row = int64_t{blockIdx.x} * teams.count() + teams.team();
  const bool is_idle = row >= shape.results;
  const auto place = job.locate(is_idle ? 0 : row);

  auto total = fold_terms(job, place, is_idle ? Share{} : rest.from(kHeld * teams.size, member));
  const int count = is_idle ? 0 : start.from(0, member).count;
  LoadedBy<Job> held[kHeld] = {};
#pragma unroll
  for (int k = 0; k < kHeld; ++k) {
    if (k < count) held[k] = job.load(place, member + k * teams.size);
  }
#pragma unroll
  for (int k = 0; k < kHeld; ++k) {
    if (k < count) total = job.merge(total, job.lift(place, member + k * teams.size, held[k]));
  }

  const auto settled = job.settle(teams.merge(job, total));
  if (is_idle) return;
  if (member == 0) job.finish(row, place, settled);
#pragma unroll
  for (int k = 0; k < kHeld; ++k) {
    if (k < count) job.write(place, member + k * teams.size, held[k], settled);
  }
  for_each_term(job, place, rest.back_from(shape.terms - 1, member),
                [&](int64_t i, const auto& loaded) { job.write(place, i, loaded, settled); });
}

/// Folds the terms of each result, and then maps them with the total, all in one launch.
template <class Job>
void fold_and_map(const char* name, const Job& job, FoldShape shape) {
  const int size = shape.teams.size;
  const int64_t held = std::min(shape.terms, int64_t{kAheadOf<Job>} * size);
  launch_grid(name, fold_and_map_kernel<Job>, shape.groups(), job, shape, Deal(held, size),
              Deal(shape.terms - held, size));
}

/// The same for contiguous rows. A team is large enough to hold its row, if a block is.
template <class Job>
void fold_and_map(const char* name, const Job& job, int64_t rows, int64_t length) {
  const int size = std::max(power_of_two_for(divide_up(length, kAheadOf<Job>), kBlockSize),
                            power_of_two_for(length / 2, kWarpSize));
  fold_and_map(name, job, FoldShape{rows, length, {size, 1}});
}

template <class Job>
__global__ void __launch_bounds__(kBlockSize, kBlocksAtOnce)
    map_sets_kernel(const __grid_constant__ Job job, FoldShape shape, Deal deal) {
  const Seat seat(shape);
  if (seat.result >= shape.results) return;
  const auto place = job.locate(seat.result);
  for_each_term(job, place, deal.back_from(shape.terms - 1, seat.thread),
                [&](int64_t i, const auto& loaded) { job.write(place, i, loaded); });
}

/// Maps the terms that a fold() of this shape would read. The job has only `locate`, `load` and
/// `write(place, i, loaded)`. A thread keeps to one result, so it works out that place only once.
template <class Job>
void map_sets(const char* name, const Job& job, FoldShape shape) {
  shape.split(4 * resident_blocks(), 2 * kLoadsAhead);
  launch_grid(name, map_sets_kernel<Job>, shape.groups() * shape.parts, job, shape, shape.deal());
}

}  // namespace at::native::cuda
