// Moments and scans along lines, and `nonzero`, which is built on a scan.
#include <ATen/native/cuda/Kernels.h>
#include <ATen/native/functors/Binary.h>

#include <ATen/native/cuda/Elements.cuh>
#include <ATen/native/cuda/Fold.cuh>
#include <ATen/native/cuda/Moments.cuh>

namespace at::native::cuda {
namespace {

template <class S>
struct MomentsJob : Moments<double> {
  MomentsProblem p;
  Runs starts;

  __device__ double element(int64_t at) const {
    return cast<Computed<S>>(static_cast<const S*>(p.lines.data)[at]);
  }
  __device__ Place locate(int64_t line) const {
    return place_at(starts(line), element(starts(line)));
  }
  __device__ double load(const Place& place, int64_t i) const {
    return element(place.start + i * starts.length.value);
  }
  __device__ void finish(int64_t line, const Place& place, Total total) const {
    const double variance = total.squares / p.freedom;
    static_cast<S*>(p.spreads)[line] = cast<S>(p.takes_root ? std::sqrt(variance) : variance);
    if (p.means != nullptr) static_cast<S*>(p.means)[line] = cast<S>(place.origin + total.mean);
  }
};

// A scan cuts each line into segments, one for a thread. It finds the total of each, scans those
// totals in the same way, and then scans each segment, starting from the total of all before it.
constexpr int64_t kSegment = 32;

// An array like that of Lines, whose dtype is known only at run time. For extremes, each value
// comes with the place where it was found.
struct ScanArrays {
  ScanArrays() = default;
  ScanArrays(const void* data, ScalarType type, int64_t* found)
      : values(static_cast<char*>(const_cast<void*>(data))),
        dtype(type),
        bytes(static_cast<int64_t>(elementSize(type))),
        places(found) {}

  template <class T>
  __device__ T read(int64_t at) const {
    return read_as<T>(values + at * bytes, dtype);
  }
  template <class T>
  __device__ void write(int64_t at, T value) const {
    write_as(values + at * bytes, dtype, value);
  }

  char* values = nullptr;
  ScalarType dtype = ScalarType::Undefined;
  int64_t bytes = 0;
  int64_t* places = nullptr;
};

struct ScanPass {
  Scan scan;
  int64_t length;
  Divisor inner;
  Divisor segments;   // In each line.
  int64_t count;      // Of segments in all.
  ScanArrays in;      // With no places, each value is at its own.
  ScanArrays totals;  // One for each segment.
  ScanArrays out;     // If null, this pass writes the totals; otherwise it reads them, scanned.
};

template <class T>
__device__ T accumulate(Scan scan, T total, T x) {
  if constexpr (std::is_floating_point_v<T>) {
    if (scan == Scan::LogSumExp) return functors::Logaddexp<T>()(total, x);
  }
  return scan == Scan::Sum ? total + x : total * x;
}

template <class T>
__global__ void scan_kernel(ScanPass p) {
  const bool picks = p.scan == Scan::Max || p.scan == Scan::Min;
  for (const int64_t index : grid_indices(p.count)) {
    int64_t outer = index;
    const int64_t column = p.inner.take_from(outer);
    const int64_t first = p.segments.take_from(outer) * kSegment;
    const bool carries = first > 0 && p.out.values != nullptr;
    T total = carries ? p.totals.read<T>(index - p.inner.value) : 0;
    int64_t place = carries && picks ? p.totals.places[index - p.inner.value] : 0;
    for (int64_t i = first; i < first + kSegment && i < p.length; ++i) {
      const int64_t at = (outer * p.length + i) * p.inner.value + column;
      const T x = p.in.read<T>(at);
      const bool starts = i == first && !carries;
      if (!picks) {
        total = starts ? x : accumulate(p.scan, total, x);
      } else if (starts || functors::is_nan(x) || (p.scan == Scan::Max ? x >= total : x <= total)) {
        total = x;
        place = p.in.places != nullptr ? p.in.places[at] : i;
      }
      if (p.out.values == nullptr) continue;
      p.out.write(at, total);
      if (picks) p.out.places[at] = place;
    }
    if (p.out.values != nullptr) continue;
    p.totals.write(index, total);
    if (picks) p.totals.places[index] = place;
  }
}

// Only the sizes of `lines` count. `out` may be `in`.
template <class T>
void scan_lines(Scan scan, Lines lines, const ScanArrays& in, const ScanArrays& out) {
  const int64_t segments = divide_up(lines.length, kSegment);
  const int64_t count = lines.outer * segments * lines.inner;
  ScanPass pass{scan, lines.length, lines.inner, segments, count, in, {}, {}};
  std::optional<Scratch> memory;
  if (segments > 1) {
    auto* places = memory.emplace(count * (sizeof(int64_t) + sizeof(T))).template get<int64_t>();
    pass.totals = {places + count, c10::impl::dtype_of<T>, places};
    launch_threads("scan totals", scan_kernel<T>, count, pass);
    lines.length = segments;
    scan_lines<T>(scan, lines, pass.totals, pass.totals);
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

void moments(const MomentsProblem& p) {
  const Lines& lines = p.lines;
  visit_among<float, double, Half, BFloat16>(lines.dtype, [&]<class S>() {
    fold("moments", MomentsJob<S>{{}, p, {lines.inner, lines.length * lines.inner}},
         (lines.inner == 1 ? along_rows : down_columns)(lines.outer * lines.inner, lines.length));
  });
}

void scan(Scan kind, const ScanProblem& p) {
  visit_among<float, double, int64_t>(p.computed(), [&]<class T>() {
    scan_lines<T>(kind, p.lines, {p.lines.data, p.lines.dtype, nullptr},
                  {p.values, p.dtype, p.places});
  });
}

void nonzero(int64_t* coordinates, int64_t count, const bool* mask, const DimVector& sizes) {
  const Indexer<1> shape(sizes);
  int64_t numel = 1;
  for (const int64_t size : sizes) numel *= size;
  const Scratch memory(numel * sizeof(int64_t));
  auto* ranks = memory.get<int64_t>();

  scan(Scan::Sum, {{kBool, mask, 1, numel, 1}, kLong, ranks, nullptr});
  launch_threads("nonzero", coordinates_kernel, numel, shape, numel, ranks, coordinates, count);
}

}  // namespace at::native::cuda
