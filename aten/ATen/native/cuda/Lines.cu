// Moments and scans along lines, and `nonzero`, which is built on a scan.
#include <ATen/native/cuda/Kernels.h>
#include <ATen/native/functors/Unary.h>

#include <ATen/native/cuda/Elements.cuh>
#include <ATen/native/cuda/Fold.cuh>
#include <ATen/native/cuda/Moments.cuh>

namespace at::native::cuda {
namespace {

template <class S>
struct MomentsJob : Moments<double> {
  const S* data;
  Runs starts;
  double* means;
  double* squares;

  __device__ Place locate(int64_t line) const { return place_at(starts(line), data[starts(line)]); }
  __device__ S load(const Place& place, int64_t i) const {
    return data[place.start + i * starts.length.value];
  }
  __device__ void finish(int64_t line, const Place& place, Total total) const {
    means[line] = place.origin + total.mean;
    squares[line] = total.squares;
  }
};

// A scan cuts each line into segments, one for a thread. It finds the total of each, scans those
// totals in the same way, and then scans each segment, starting from the total of all before it.
constexpr int64_t kSegment = 32;

// An array like that of Lines. For extremes, each value comes with the place where it was found.
template <class T>
struct ScanArrays {
  T* values;
  int64_t* places;
};

template <class T>
struct ScanPass {
  Scan scan;
  int64_t length;
  Divisor inner;
  Divisor segments;        // In each line.
  int64_t count;           // Of segments in all.
  ScanArrays<const T> in;  // With no places, each value is at its own.
  ScanArrays<T> totals;    // One for each segment.
  ScanArrays<T> out;  // If null, this pass writes the totals; otherwise it reads them, scanned.
};

template <class T>
__global__ void scan_kernel(ScanPass<T> p) {
  const bool picks = p.scan == Scan::Max || p.scan == Scan::Min;
  for (const int64_t index : grid_indices(p.count)) {
    int64_t outer = index;
    const int64_t column = p.inner.take_from(outer);
    const int64_t first = p.segments.take_from(outer) * kSegment;
    const bool carries = first > 0 && p.out.values != nullptr;
    T total = carries ? p.totals.values[index - p.inner.value] : 0;
    int64_t place = carries && picks ? p.totals.places[index - p.inner.value] : 0;
    for (int64_t i = first; i < first + kSegment && i < p.length; ++i) {
      const int64_t at = (outer * p.length + i) * p.inner.value + column;
      const T x = p.in.values[at];
      const bool starts = i == first && !carries;
      if (!picks) {
        total = starts ? x : (p.scan == Scan::Sum ? total + x : total * x);
      } else if (starts || functors::is_nan(x) || (p.scan == Scan::Max ? x >= total : x <= total)) {
        total = x;
        place = p.in.places != nullptr ? p.in.places[at] : i;
      }
      if (p.out.values == nullptr) continue;
      p.out.values[at] = total;
      if (picks) p.out.places[at] = place;
    }
    if (p.out.values != nullptr) continue;
    p.totals.values[index] = total;
    if (picks) p.totals.places[index] = place;
  }
}

// `out` may be `in`.
template <class T>
void scan_lines(Scan scan, Lines lines, ScanArrays<const T> in, ScanArrays<T> out) {
  const int64_t segments = divide_up(lines.length, kSegment);
  const int64_t count = lines.outer * segments * lines.inner;
  ScanPass<T> pass{scan, lines.length, lines.inner, segments, count, in, {}, {}};
  std::optional<Scratch> memory;
  if (segments > 1) {
    auto* places = memory.emplace(count * (sizeof(int64_t) + sizeof(T))).template get<int64_t>();
    pass.totals = {reinterpret_cast<T*>(places + count), places};
    launch_threads("scan totals", scan_kernel<T>, count, pass);
    lines.length = segments;
    scan_lines<T>(scan, lines, {pass.totals.values, places}, pass.totals);
  }
  pass.out = out;
  launch_threads("scan", scan_kernel<T>, count, pass);
}

// `ranks` holds, for each element, how many are true up to and including it.
__global__ void coordinates_kernel(const __grid_constant__ Indexer<1> shape, int64_t numel,
                                   const int64_t* ranks, int64_t* coordinates, int64_t count) {
  for (int64_t index : grid_indices(numel)) {
    const int64_t before = index > 0 ? ranks[index - 1] : 0;
    if (ranks[index] == before) continue;
    for (int d = shape.rank - 1; d >= 0; --d) {
      coordinates[d * count + before] = shape.sizes[d].take_from(index);
    }
  }
}

}  // namespace

void moments(const Lines& lines, double* means, double* squares) {
  visit_among<float, double>(lines.dtype, [&]<class S>() {
    const Runs starts{lines.inner, lines.length * lines.inner};
    fold("moments", MomentsJob<S>{{}, static_cast<const S*>(lines.data), starts, means, squares},
         (lines.inner == 1 ? along_rows : down_columns)(lines.outer * lines.inner, lines.length));
  });
}

void scan(Scan kind, const Lines& lines, void* values, int64_t* places) {
  visit_among<float, double, int64_t>(lines.dtype, [&]<class T>() {
    scan_lines<T>(kind, lines, {static_cast<const T*>(lines.data), nullptr},
                  {static_cast<T*>(values), places});
  });
}

void nonzero(int64_t* coordinates, int64_t count, const bool* mask, const DimVector& sizes) {
  const Indexer<1> shape(sizes);
  int64_t numel = 1;
  for (const int64_t size : sizes) numel *= size;
  const Scratch memory(numel * sizeof(int64_t));
  auto* ranks = memory.get<int64_t>();

  impl::LoopPlan plan;
  plan.shape.push_back(numel);
  plan.operands.emplace_back(ranks, kLong).strides.push_back(sizeof(int64_t));
  plan.operands.emplace_back(const_cast<bool*>(mask), kBool).strides.push_back(sizeof(bool));
  copy(plan);
  scan(Scan::Sum, {kLong, ranks, 1, numel, 1}, ranks, nullptr);
  launch_threads("nonzero", coordinates_kernel, numel, shape, numel, ranks, coordinates, count);
}

}  // namespace at::native::cuda
