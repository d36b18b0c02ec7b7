// Average pooling, interpolation and padding, with a thread for each element of the result. See
// Note [Resampling].
#include <ATen/native/cuda/Kernels.h>
#include <ATen/native/cuda/Temporary.h>

#include <ATen/native/cuda/Elements.cuh>
#include <ATen/native/cuda/Indexer.cuh>

namespace at::native::cuda {
namespace {

// The tables reach the device as the arguments of a kernel, a few blends at a time. A launch copies
// its arguments, up to 4 KiB of them, so this needs neither pinned memory nor a wait.
struct SomeBlends {
  static constexpr int64_t kMost = 96;
  int64_t count;
  Blend at[kMost];
};

__global__ void store_blends_kernel(const __grid_constant__ SomeBlends some, Blend* table) {
  for (const int64_t i : grid_indices(some.count)) table[i] = some.at[i];
}

void upload_blends(const ResampleProblem& p, Blend* table) {
  std::vector<Blend> all = p.rows;
  all.insert(all.end(), p.columns.begin(), p.columns.end());
  for (int64_t first = 0; first < std::ssize(all); first += SomeBlends::kMost) {
    SomeBlends some{std::min(std::ssize(all) - first, int64_t{SomeBlends::kMost}), {}};
    std::copy_n(all.begin() + first, some.count, some.at);
    launch_threads("store blends", store_blends_kernel, some.count, some, table + first);
  }
}

template <class T>
struct Resampling {
  T* source;
  T* result;
  int64_t height;
  int64_t width;
  Divisor inner;
  Divisor columns;
  Divisor rows;
  int64_t count;
  const Blend* blends;  // Those of the rows, and then those of the columns.
};

template <class T>
__device__ T weight_of(const Blend& blend, int64_t neighbour) {
  return static_cast<T>(neighbour == 0 ? blend.first_weight : blend.later_weight);
}

// Backward spreads each gradient over the elements that forward gathered.
template <class T, bool kIsBackward>
__global__ void resample_kernel(Resampling<T> p) {
  for (const int64_t at : grid_indices(p.count)) {
    int64_t outer = at;
    const int64_t channel = p.inner.take_from(outer);
    const Blend column = p.blends[p.rows.value + p.columns.take_from(outer)];
    const Blend row = p.blends[p.rows.take_from(outer)];
    const auto divisor = static_cast<T>(row.divisor * column.divisor);
    T total = kIsBackward ? p.result[at] / divisor : -T{0};  // Starting at 0 would lose a -0.
    for (int64_t i = 0; i < row.count; ++i) {
      const int64_t first = (outer * p.height + row.first + i) * p.width + column.first;
      for (int64_t j = 0; j < column.count; ++j) {
        T* element = p.source + (first + j) * p.inner.value + channel;
        const T weight = weight_of<T>(row, i) * weight_of<T>(column, j);
        if constexpr (kIsBackward) {
          atomicAdd(element, weight * total);
        } else {
          total += weight * *element;
        }
      }
    }
    // Dividing the lowest integer by -1 would overflow.
    if constexpr (!kIsBackward) p.result[at] = divisor == -1 ? -total : total / divisor;
  }
}

template <class T, bool kIsBackward>
void run_resampling(const char* name, const ResampleProblem& p) {
  const int64_t rows = std::ssize(p.rows);
  const int64_t columns = std::ssize(p.columns);
  const int64_t count = p.outer * rows * columns * p.inner;
  if (count == 0) return;
  const Scratch blends((rows + columns) * sizeof(Blend));
  upload_blends(p, blends.get<Blend>());
  launch_threads(name, resample_kernel<T, kIsBackward>, count,
                 Resampling<T>{static_cast<T*>(p.source), static_cast<T*>(p.result), p.height,
                               p.width, p.inner, columns, rows, count, blends.get<Blend>()});
}

}  // namespace

void resample(const ResampleProblem& p) {
  visit_among<float, double, int64_t>(p.dtype,
                                      [&]<class T>() { run_resampling<T, false>("resample", p); });
}

void resample_backward(const ResampleProblem& p) {
  visit_among<float, double>(p.dtype, [&]<class T>() {
    fill_zeros(p.source, p.dtype, p.outer * p.height * p.width * p.inner);
    run_resampling<T, true>("resample backward", p);
  });
}

}  // namespace at::native::cuda
