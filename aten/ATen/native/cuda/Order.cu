// Sorting and binary search.
//
// It is a merge sort with a thread for each element. Once runs of some length are in order, an
// element finds its place in their merger by searching the neighbouring run. That is simple, and
// does more work than a radix sort; selecting a few elements costs as much as sorting them all.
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

template <class T>
struct MergePass {
  const T* values;
  int64_t count;  // Of elements in all lines.
  Divisor length;
  bool descending;
  int64_t run;        // The length of the runs that are in order; a power of two.
  const int64_t* in;  // The places of the elements in their present order. Null at first.
  int64_t* out;       // For each line, the places of those that now have `ranks`.
  Ranks ranks;

  // NaN counts as the largest.
  __device__ bool precedes(T a, T b) const {
    const T low = descending ? b : a;
    const T high = descending ? a : b;
    return low < high || (functors::is_nan(high) && !functors::is_nan(low));
  }
};

template <class T>
__global__ void merge_kernel(MergePass<T> p) {
  for (int64_t line : grid_indices(p.count)) {
    const int64_t position = p.length.take_from(line);
    const int64_t start = line * p.length.value;
    const auto place_at = [&](int64_t i) { return p.in != nullptr ? p.in[start + i] : i; };
    const T value = p.values[start + place_at(position)];

    const int64_t own = position & ~(p.run - 1);
    const int64_t other = own ^ p.run;
    const int64_t left = p.length.value - other;
    // Of two equals, the one in the earlier run goes first.
    const int64_t passed = count_leading(left < p.run ? left : p.run, [&](int64_t i) {
      const T rival = p.values[start + place_at(other + i)];
      return other < own ? !p.precedes(value, rival) : p.precedes(rival, value);
    });
    const int64_t rank = (own & other) + (position - own) + passed - p.ranks.first;
    if (rank >= 0 && rank < p.ranks.count) p.out[line * p.ranks.count + rank] = place_at(position);
  }
}

template <class T>
void sort_lines(const Lines& lines, Ranks ranks, int64_t* places) {
  const int64_t count = lines.outer * lines.length;
  const Scratch memory(2 * count * sizeof(int64_t));
  int64_t* next = memory.get<int64_t>();
  int64_t* spare = next + count;
  MergePass<T> pass{static_cast<const T*>(lines.data),
                    count,
                    lines.length,
                    ranks.descending,
                    1,
                    nullptr,
                    nullptr,
                    {0, lines.length, ranks.descending}};
  for (; 2 * pass.run < lines.length; pass.run *= 2) {
    pass.out = next;
    launch_threads("merge", merge_kernel<T>, count, pass);
    pass.in = next;
    std::swap(next, spare);
  }
  pass.out = places;
  pass.ranks = ranks;
  launch_threads("merge", merge_kernel<T>, count, pass);
}

template <class T>
__global__ void search_kernel(Lines sorted, Lines wanted, bool right, int64_t* places) {
  for (const int64_t i : grid_indices(wanted.outer * wanted.length)) {
    const T* line = static_cast<const T*>(sorted.data) + i / wanted.length * sorted.length;
    const T value = static_cast<const T*>(wanted.data)[i];
    // These are negated so that NaN goes to the end.
    places[i] = count_leading(sorted.length, [&](int64_t at) {
      return right ? !(line[at] > value) : !(line[at] >= value);
    });
  }
}

}  // namespace

void order(const Lines& lines, Ranks ranks, int64_t* places) {
  if (ranks.count == 0 || lines.outer == 0) return;
  visit_among<float, double, int64_t>(lines.dtype,
                                      [&]<class T>() { sort_lines<T>(lines, ranks, places); });
}

void search(const Lines& sorted, const Lines& wanted, bool right, int64_t* places) {
  visit_among<float, double, int64_t>(sorted.dtype, [&]<class T>() {
    launch_threads("search", search_kernel<T>, wanted.outer * wanted.length, sorted, wanted, right,
                   places);
  });
}

}  // namespace at::native::cuda
