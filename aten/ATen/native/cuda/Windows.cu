// Max pooling, and the patches that a window sees. Each thread has one position of the window.
#include <ATen/native/cuda/Kernels.h>
#include <ATen/native/cuda/Temporary.h>
#include <ATen/native/functors/Unary.h>

#include <ATen/native/cuda/Elements.cuh>
#include <ATen/native/cuda/Fault.cuh>
#include <ATen/native/cuda/Indexer.cuh>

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
__global__ void max_pool_kernel(MaxPoolProblem p, PooledSizes sizes) {
  using Limits = std::numeric_limits<T>;
  const WindowAxis& rows = p.windows.rows;
  const WindowAxis& columns = p.windows.columns;
  for (const int64_t at : grid_indices(sizes.count)) {
    int64_t outer = at;
    const int64_t channel = sizes.inner.take_from(outer);
    const int64_t x = sizes.columns.take_from(outer);
    const int64_t y = sizes.rows.take_from(outer);
    const T* image = static_cast<const T*>(p.images) + outer * sizes.pixels * p.inner + channel;
    T best = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
    int64_t place = -1;
    for (int64_t i = 0; i < rows.taps; ++i) {
      const int64_t row = seen_by(rows, y, i);
      for (int64_t j = 0; j < columns.taps && row >= 0; ++j) {
        const int64_t column = seen_by(columns, x, j);
        if (column < 0) continue;
        const int64_t pixel = row * columns.size + column;
        const T candidate = image[pixel * p.inner];
        if (place < 0 || candidate > best || functors::is_nan(candidate)) {
          best = candidate;
          place = pixel;
        }
      }
    }
    static_cast<T*>(p.maxima)[at] = best;
    p.indices[at] = place;
  }
}

void raise_bad_pixel(const int64_t* values) {
  TORCH_CHECK_INDEX(false, "the index ", values[0], " is not one of the ", values[1],
                    " pixels of a plane");
}

// Windows that overlap may have picked the same pixel, so the gradients are added atomically.
template <class T>
__global__ void max_pool_backward_kernel(MaxPoolProblem p, PooledSizes sizes, FaultReporter fault) {
  for (const int64_t at : grid_indices(sizes.count)) {
    const int64_t pixel = p.indices[at];
    if (pixel < 0 || pixel >= sizes.pixels) {
      if (pixel != -1) fault.report(pixel, sizes.pixels);
      continue;
    }
    int64_t position = at;
    const int64_t channel = sizes.inner.take_from(position);
    const int64_t outer = sizes.rows.quotient(sizes.columns.quotient(position));
    atomicAdd(static_cast<T*>(p.images) + (outer * sizes.pixels + pixel) * p.inner + channel,
              static_cast<const T*>(p.maxima)[at]);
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

// Copies from the images to the patches, or adds from the patches to the images.
template <class T>
__global__ void patches_kernel(PatchProblem p, PatchSizes sizes, bool adds_to_images) {
  const Windows& windows = p.windows;
  for (const int64_t at : grid_indices(sizes.count)) {
    int64_t plane = at;
    const int64_t x = sizes.columns.take_from(plane);
    const int64_t y = sizes.rows.take_from(plane);
    const int64_t column = seen_by(windows.columns, x, sizes.taps_across.take_from(plane));
    const int64_t row = seen_by(windows.rows, y, sizes.taps_down.take_from(plane));
    const bool is_inside = row >= 0 && column >= 0;
    const int64_t pixel = (plane * windows.rows.size + row) * windows.columns.size + column;
    T* images = static_cast<T*>(p.images);
    T& patch = static_cast<T*>(p.patches)[at];
    if (!adds_to_images) {
      patch = is_inside ? images[pixel] : 0;
    } else if (is_inside) {
      atomicAdd(images + pixel, patch);
    }
  }
}

void move_patches(const char* name, const PatchProblem& p, bool adds_to_images) {
  const Windows& w = p.windows;
  const int64_t count = p.planes * w.taps() * w.positions();
  if (count == 0) return;
  const PatchSizes sizes{w.columns.positions, w.rows.positions, w.columns.taps, w.rows.taps, count};
  visit_among<float, double, int64_t>(p.dtype, [&]<class T>() {
    // atomicAdd takes no signed 64-bit integer, but an unsigned sum has the same bits.
    using Added = std::conditional_t<std::is_integral_v<T>, unsigned long long, T>;
    launch_threads(name, patches_kernel<Added>, count, p, sizes, adds_to_images);
  });
}

}  // namespace

void max_pool(const MaxPoolProblem& p) {
  if (p.outer * p.inner == 0) return;
  const PooledSizes sizes(p);
  visit_among<float, double, int64_t>(p.dtype, [&]<class T>() {
    launch_threads("max_pool", max_pool_kernel<T>, sizes.count, p, sizes);
  });
}

void max_pool_backward(const MaxPoolProblem& p) {
  if (p.outer * p.inner == 0) return;
  const PooledSizes sizes(p);
  visit_among<float, double>(p.dtype, [&]<class T>() {
    fill_zeros(p.images, p.dtype, p.outer * sizes.pixels * p.inner);
    launch_threads("max_pool backward", max_pool_backward_kernel<T>, sizes.count, p, sizes,
                   FaultReporter(raise_bad_pixel));
  });
}

void im2col(const PatchProblem& p) { move_patches("im2col", p, /*adds_to_images=*/false); }

void col2im(const PatchProblem& p) {
  fill_zeros(p.images, p.dtype, p.planes * p.windows.pixels());
  move_patches("col2im", p, /*adds_to_images=*/true);
}

}  // namespace at::native::cuda
