// Average pooling, interpolation and padding, with a thread for each element of the result. See
// Note [Resampling].
#include <ATen/native/cuda/Kernels.h>

#include <ATen/native/cuda/AnyElements.cuh>
#include <ATen/native/cuda/Indexer.cuh>
#include <ATen/native/cuda/Shares.cuh>

namespace at::native::cuda {
namespace {

// The tables reach the device as the arguments of a kernel, a few blends at a time. A launch copies
// its arguments, up to 4 KiB of them, so this needs neither pinned memory nor a wait.
struct SomeBlends {
  static constexpr int64_t kMost = 64;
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

struct Resampling {
  AnyElements source;
  AnyElements result;
  int64_t height;
  int64_t width;
  Divisor inner;
  Divisor columns;
  Divisor rows;
  Shares shares;
  const Blend* blends;  // Those of the rows, and then those of the columns.
};

// Backward spreads each gradient over the `sums` of the elements that forward gathered.
template <class T, bool kIsBackward>
__global__ void resample_kernel(Resampling p, [[maybe_unused]] T* sums) {
  for (const int64_t share : grid_indices(p.shares.count)) {
    for (const int64_t at : p.shares[share]) {
      int64_t outer = at;
      const int64_t channel = p.inner.take_from(outer);
      const Blend& column = p.blends[p.rows.value + p.columns.take_from(outer)];
      const Blend& row = p.blends[p.rows.take_from(outer)];
      const auto divisor = static_cast<T>(row.divisor * column.divisor);
      T total =
          kIsBackward ? p.result.read<T>(at) / divisor : -T{0};  // From 0, a -0 would be lost.
      for (int64_t i = 0; i < row.count; ++i) {
        const int64_t first = (outer * p.height + row.first + i) * p.width + column.first;
        for (int64_t j = 0; j < column.count; ++j) {
          const int64_t element = (first + j) * p.inner.value + channel;
          const T weight = static_cast<T>(row.weight(i)) * static_cast<T>(column.weight(j));
          if constexpr (kIsBackward) {
            atomicAdd(sums + element, weight * total);
          } else {
            total += weight * p.source.read<T>(element);
          }
        }
      }
      if constexpr (!kIsBackward) {
        total =
            divisor == -1 ? -total : total / divisor;  // The lowest integer / -1 would overflow.
        if (p.result.dtype == kByte) total = std::clamp<T>(total + static_cast<T>(0.5), 0, 255);
        p.result.write(at, total);
      }
    }
  }
}

template <class T, bool kIsBackward>
void run_resampling(const char* name, const ResampleProblem& p, T* sums) {
  const int64_t rows = std::ssize(p.rows);
  const int64_t columns = std::ssize(p.columns);
  if (p.outer * rows * columns * p.inner == 0) return;
  const Shares shares(p.outer, rows * columns, p.inner, /*adds_atomically=*/kIsBackward);
  const Scratch blends((rows + columns) * sizeof(Blend));
  upload_blends(p, blends.get<Blend>());
  launch_threads(name, resample_kernel<T, kIsBackward>, shares.count,
                 Resampling{{p.source, p.source_dtype},
                            {p.result, p.result_dtype},
                            p.height,
                            p.width,
                            p.inner,
                            columns,
                            rows,
                            shares,
                            blends.get<Blend>()},
                 sums);
}

}  // namespace

void resample(const ResampleProblem& p) {
  visit_among<float, double, int64_t>(blending_dtype(p.source_dtype), [&]<class T>() {
    run_resampling<T, false>("resample", p, nullptr);
  });
}

void resample_backward(const ResampleProblem& p) {
  with_zeroed_sums(
      p.source, p.source_dtype, p.outer * p.height * p.width * p.inner,
      [&]<class T>(T* sums) { run_resampling<T, true>("resample backward", p, sums); });
}

}  // namespace at::native::cuda
