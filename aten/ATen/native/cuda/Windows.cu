// Max pooling, and the patches that a window sees. Each thread has one element of the result, or
// in max pooling's backward, of the gradient that it is given.
#include <ATen/native/cuda/Kernels.h>
#include <ATen/native/functors/Unary.h>

#include <ATen/native/cuda/AnyElements.cuh>
#include <ATen/native/cuda/Fault.cuh>
#include <ATen/native/cuda/Indexer.cuh>
#include <ATen/native/cuda/Shares.cuh>

namespace at::native::cuda {
namespace {

// Where a tap looks; -1 if that is padding.
__device__ int64_t seen_by(const WindowAxis& axis, int64_t position, int64_t tap) {
  const int64_t coordinate = position * axis.stride + tap * axis.dilation - axis.padding;
  return coordinate >= 0 && coordinate < axis.size ? coordinate : -1;
}

// The sizes of the maxima, fastest first.
struct PooledSizes {
  explicit PooledSizes(const MaxPoolProblem& p)
      : inner(p.inner),
        columns(p.windows.columns.positions),
        rows(p.windows.rows.positions),
        pixels(p.windows.pixels()),
        count(p.outer * p.windows.positions() * p.inner) {}

  Divisor inner;
  Divisor columns;
  Divisor rows;
  int64_t pixels;  // Of an image.
  int64_t count;
};

// The first of equals stays, and a NaN always wins.
template <class T>
__global__ void max_pool_kernel(MaxPoolProblem p, PooledSizes sizes, AnyElements images,
                                AnyElements maxima, T lowest) {
  const WindowAxis& rows = p.windows.rows;
  const WindowAxis& columns = p.windows.columns;
  for (const int64_t at : grid_indices(sizes.count)) {
    int64_t outer = at;
    const int64_t channel = sizes.inner.take_from(outer);
    const int64_t x = sizes.columns.take_from(outer);
    const int64_t y = sizes.rows.take_from(outer);
    const int64_t image = outer * sizes.pixels * p.inner + channel;
    T best = lowest;
    int64_t place = -1;
    for (int64_t i = 0; i < rows.taps; ++i) {
      const int64_t row = seen_by(rows, y, i);
      for (int64_t j = 0; j < columns.taps && row >= 0; ++j) {
        const int64_t column = seen_by(columns, x, j);
        if (column < 0) continue;
        const int64_t pixel = row * columns.size + column;
        const T candidate = images.read<T>(image + pixel * p.inner);
        if (place < 0 || candidate > best || functors::is_nan(candidate)) {
          best = candidate;
          place = pixel;
        }
      }
    }
    maxima.write(at, best);
    p.indices[at] = place;
  }
}

void raise_bad_pixel(const int64_t* values) {
  TORCH_CHECK_INDEX(false, "the index ", values[0], " is not one of the ", values[1],
                    " pixels of a plane");
}

// Windows that overlap may have picked the same pixel, so the gradients are added atomically.
template <class T>
__global__ void max_pool_backward_kernel(MaxPoolProblem p, PooledSizes sizes, Shares shares,
                                         AnyElements grad, T* sums, FaultReporter fault) {
  for (const int64_t share : grid_indices(shares.count)) {
    for (const int64_t at : shares[share]) {
      const int64_t pixel = p.indices[at];
      if (pixel < 0 || pixel >= sizes.pixels) {
        if (pixel != -1) fault.report(pixel, sizes.pixels);
        continue;
      }
      int64_t position = at;
      const int64_t channel = sizes.inner.take_from(position);
      const int64_t outer = sizes.rows.quotient(sizes.columns.quotient(position));
      atomicAdd(sums + (outer * sizes.pixels + pixel) * p.inner + channel, grad.read<T>(at));
    }
  }
}

// The sizes of the patches, fastest first.
struct PatchSizes {
  Divisor columns;
  Divisor rows;
  Divisor taps_across;
  Divisor taps_down;
  int64_t count;
};

// It only moves elements, so `T` is any type of their size.
template <class T>
__global__ void im2col_kernel(PatchProblem p, PatchSizes sizes) {
  const Windows& windows = p.windows;
  for (const int64_t at : grid_indices(sizes.count)) {
    int64_t plane = at;
    const int64_t x = sizes.columns.take_from(plane);
    const int64_t y = sizes.rows.take_from(plane);
    const int64_t column = seen_by(windows.columns, x, sizes.taps_across.take_from(plane));
    const int64_t row = seen_by(windows.rows, y, sizes.taps_down.take_from(plane));
    const int64_t pixel = (plane * windows.rows.size + row) * windows.columns.size + column;
    static_cast<T*>(p.patches)[at] = row >= 0 && column >= 0 ? static_cast<T*>(p.images)[pixel] : 0;
  }
}

// Each pixel gathers from the taps that saw it, so no two threads add to one sum.
template <class T>
__global__ void col2im_kernel(Windows windows, AnyElements patches, AnyElements images,
                              int64_t count) {
  const WindowAxis& rows = windows.rows;
  const WindowAxis& columns = windows.columns;
  for (const int64_t at : grid_indices(count)) {
    const int64_t plane = at / windows.pixels();
    T sum = 0;
    for (int64_t i = 0; i < rows.taps; ++i) {
      const int64_t y = rows.position_seeing(at / columns.size % rows.size, i);
      for (int64_t j = 0; j < columns.taps && y >= 0; ++j) {
        const int64_t x = columns.position_seeing(at % columns.size, j);
        const int64_t tap = plane * windows.taps() + i * columns.taps + j;
        if (x >= 0) sum += patches.read<T>(tap * windows.positions() + y * columns.positions + x);
      }
    }
    images.write(at, sum);
  }
}

// What a window that sees only padding holds.
template <class T>
T lowest_of(ScalarType dtype) {
  if constexpr (std::is_floating_point_v<T>) {
    return -std::numeric_limits<T>::infinity();
  } else {
    return dtype == kByte ? 0 : INT64_MIN >> (64 - 8 * elementSize(dtype));
  }
}

}  // namespace

void max_pool(const MaxPoolProblem& p) {
  if (p.outer * p.inner == 0) return;
  const PooledSizes sizes(p);
  visit_among<float, double, int64_t>(sum_dtype(p.dtype), [&]<class T>() {
    launch_threads("max_pool", max_pool_kernel<T>, sizes.count, p, sizes,
                   AnyElements(p.images, p.dtype), AnyElements(p.maxima, p.dtype),
                   lowest_of<T>(p.dtype));
  });
}

void max_pool_backward(const MaxPoolProblem& p) {
  if (p.outer * p.inner == 0) return;
  const PooledSizes sizes(p);
  const Shares shares(p.outer, p.windows.positions(), p.inner, /*adds_atomically=*/true);
  with_zeroed_sums(p.images, p.dtype, p.outer * sizes.pixels * p.inner, [&]<class T>(T* sums) {
    launch_threads("max_pool backward", max_pool_backward_kernel<T>, shares.count, p, sizes, shares,
                   AnyElements(p.maxima, p.dtype), sums, FaultReporter(raise_bad_pixel));
  });
}

void im2col(const PatchProblem& p) {
  const Windows& w = p.windows;
  const int64_t count = p.planes * w.taps() * w.positions();
  if (count == 0) return;
  const PatchSizes sizes{w.columns.positions, w.rows.positions, w.columns.taps, w.rows.taps, count};
  visit_width(p.dtype,
              [&]<class T>() { launch_threads("im2col", im2col_kernel<T>, count, p, sizes); });
}

void col2im(const PatchProblem& p) {
  const int64_t count = p.planes * p.windows.pixels();
  launch_threads("col2im", p.dtype == kDouble ? col2im_kernel<double> : col2im_kernel<float>, count,
                 p.windows, AnyElements(p.patches, p.dtype), AnyElements(p.images, p.dtype), count);
}

}  // namespace at::native::cuda
