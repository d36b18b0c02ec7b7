// Sorting and binary search.
//
// It is a merge sort with a thread for each element. Once runs of some length are in order, an
// element finds its place in their merger by searching the neighbouring run. That is simple, and
// does more work than a radix sort; selecting a few elements costs as much as sorting them all.
//
// The kernels read any dtype, and compare in Float, Double or Long, whichever holds it exactly.
#include <ATen/native/cuda/Kernels.h>
#include <ATen/native/functors/Unary.h>

#include <ATen/native/cuda/Elements.cuh>
#include <ATen/native/cuda/Indexer.cuh>

namespace at::native::cuda {
namespace {

// How many elements at the start of `[0, count)` satisfy `holds`. No later one does.
template <class Predicate>
__device__ int64_t count_leading(int64_t count, const Predicate& holds) {
  int64_t low = 0;
  while (low < count) {
    const int64_t middle = low + (count - low) / 2;
    if (holds(middle)) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

// The lines of the input, and the order of each so far.
template <class Wide>
struct SortedRuns {
  Indexer<3> lines;
  const char* input;
  int64_t step;
  ScalarType dtype;
  Divisor length;
  bool descending;
  const int64_t* places;  // Of the elements of each line, in their present order. Null at first.

  __device__ int64_t place_at(int64_t line, int64_t rank) const {
    return places != nullptr ? places[line * length.value + rank] : rank;
  }
  // `start` is where the line lies in the input.
  __device__ Wide value_at(int64_t line, int64_t start, int64_t rank) const {
    return read_as<Wide>(input + start + place_at(line, rank) * step, dtype);
  }
  // NaN counts as the largest.
  __device__ bool precedes(Wide a, Wide b) const {
    const Wide low = descending ? b : a;
    const Wide high = descending ? a : b;
    return low < high || (functors::is_nan(high) && !functors::is_nan(low));
  }
};

// Merges neighbouring runs, whose length is a power of two, for `count` elements in all.
template <class Wide>
__global__ void merge_kernel(const __grid_constant__ SortedRuns<Wide> p, int64_t run, int64_t count,
                             int64_t* merged) {
  for (int64_t line : grid_indices(count)) {
    const int64_t position = p.length.take_from(line);
    const int64_t start = p.lines(line).of[OrderProblem::kInput];
    const Wide value = p.value_at(line, start, position);

    const int64_t own = position & ~(run - 1);
    const int64_t other = own ^ run;
    const int64_t left = p.length.value - other;
    // Of two equals, the one in the earlier run goes first.
    const int64_t passed = count_leading(left < run ? left : run, [&](int64_t i) {
      const Wide rival = p.value_at(line, start, other + i);
      return other < own ? !p.precedes(value, rival) : p.precedes(rival, value);
    });
    const int64_t rank = (own & other) + (position - own) + passed;
    merged[line * p.length.value + rank] = p.place_at(line, position);
  }
}

struct WantedRanks {
  char* values;
  int64_t value_step;
  char* places;
  int64_t place_step;
  int64_t first;
  Divisor count;
  bool nan_wins;
};

// Copies the wanted ranks out of lines that are in order, `count` elements in all.
template <class Wide>
__global__ void pick_kernel(const __grid_constant__ SortedRuns<Wide> p, WantedRanks wanted,
                            int64_t count) {
  for (int64_t line : grid_indices(count)) {
    const int64_t i = wanted.count.take_from(line);
    const Offsets<3> starts = p.lines(line);
    const int64_t start = starts.of[OrderProblem::kInput];
    int64_t rank = wanted.first + i;
    if (wanted.nan_wins) {
      const int64_t numbers = count_leading(p.length.value, [&](int64_t at) {
        return !functors::is_nan(p.value_at(line, start, at));
      });
      if (numbers < p.length.value) rank = numbers;
    }
    write_as(wanted.values + starts.of[OrderProblem::kValues] + i * wanted.value_step, p.dtype,
             p.value_at(line, start, rank));
    char* place = wanted.places + starts.of[OrderProblem::kPlaces] + i * wanted.place_step;
    *reinterpret_cast<int64_t*>(place) = p.place_at(line, rank);
  }
}

template <class Wide>
void sort_lines(const OrderProblem& p) {
  const auto& operands = p.lines.operands;
  SortedRuns<Wide> runs{Indexer<3>(p.lines.shape),
                        operands[OrderProblem::kInput].data,
                        p.steps[OrderProblem::kInput],
                        operands[OrderProblem::kInput].dtype,
                        p.length,
                        p.descending,
                        nullptr};
  for (int k = 0; k < 3; ++k) runs.lines.set_strides(k, operands[k].strides);

  const int64_t count = p.lines.numel() * p.length;
  const Scratch memory(2 * count * sizeof(int64_t));
  int64_t* next = memory.get<int64_t>();
  int64_t* spare = next + count;
  for (int64_t run = 1; run < p.length; run *= 2) {
    launch_threads("merge", merge_kernel<Wide>, count, runs, run, count, next);
    runs.places = next;
    std::swap(next, spare);
  }

  const WantedRanks wanted{operands[OrderProblem::kValues].data,
                           p.steps[OrderProblem::kValues],
                           operands[OrderProblem::kPlaces].data,
                           p.steps[OrderProblem::kPlaces],
                           p.first,
                           p.count,
                           p.nan_wins};
  const int64_t picked = p.lines.numel() * p.count;
  launch_threads("pick", pick_kernel<Wide>, picked, runs, wanted, picked);
}

template <class Wide>
__global__ void search_kernel(SearchProblem p, int64_t width) {
  for (const int64_t i : grid_indices(p.lines * p.count)) {
    const char* line = static_cast<const char*>(p.sorted) + i / p.count * p.length * width;
    const Wide value = read_as<Wide>(static_cast<const char*>(p.wanted) + i * width, p.dtype);
    // These are negated so that NaN goes to the end.
    const int64_t place = count_leading(p.length, [&](int64_t at) {
      const Wide x = read_as<Wide>(line + at * width, p.dtype);
      return p.right ? !(x > value) : !(x >= value);
    });
    if (p.place_dtype == kLong) {
      static_cast<int64_t*>(p.places)[i] = place;
    } else {
      static_cast<int32_t*>(p.places)[i] = static_cast<int32_t>(place);
    }
  }
}

}  // namespace

void order(const OrderProblem& p) {
  if (p.count == 0 || p.lines.numel() == 0) return;
  c10::impl::visit_dtype(p.lines.operands[OrderProblem::kInput].dtype,
                         [&]<class T>() { sort_lines<functors::Combined<T>>(p); });
}

void search(const SearchProblem& p) {
  c10::impl::visit_dtype(p.dtype, [&]<class T>() {
    launch_threads("search", search_kernel<functors::Combined<T>>, p.lines * p.count, p,
                   int64_t{sizeof(T)});
  });
}

}  // namespace at::native::cuda
