// Max pooling, with a plane in each lane of a vector, and its gradient.
//
// In PyTorch: MaxPoolKernel.cpp and AdaptiveMaxPoolKernel.cpp, in ATen/native/cpu.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/AnyMatrix.h>
#include <ATen/native/cpu/NetworkKernels.h>
#include <ATen/native/cpu/Scratch.h>
#include <ATen/native/cpu/WideArray.h>
#include <ATen/native/cpu/simd/Blocks.h>
#include <ATen/native/cpu/simd/NetworkRows.h>

#include <limits>

namespace at::native::cpu {
namespace {

using simd::Reach;

// What the window sees at each position along the two axes.
struct Reaches {
  std::vector<Reach> rows;
  std::vector<Reach> columns;
};

std::vector<Reach> sliding_reaches(const WindowAxis& axis) {
  std::vector<Reach> reaches(axis.positions);
  for (int64_t i = 0; i < axis.positions; ++i) {
    const Interval taps = axis.taps_inside(i);
    reaches[i] = {axis.coordinate(i, taps.begin), std::max<int64_t>(taps.length(), 0)};
  }
  return reaches;
}

std::vector<Reach> adaptive_reaches(const WindowAxis& axis) {
  std::vector<Reach> reaches(axis.positions);
  for (int64_t i = 0; i < axis.positions; ++i) {
    const int64_t first = i * axis.size / axis.positions;
    reaches[i] = {first, divup((i + 1) * axis.size, axis.positions) - first};
  }
  return reaches;
}

// The plain loop. The first of equals stays, and a NaN always wins.
template <class T>
void max_pool_plainly(const MaxPoolProblem& p, const Reaches& reaches) {
  using Value = std::conditional_t<NarrowFloat<T>, float, T>;
  using Limits = std::numeric_limits<Value>;
  const WindowAxis& rows = p.windows.rows;
  const WindowAxis& columns = p.windows.columns;
  const int64_t count = p.outer * p.windows.positions() * p.inner;
  parallel_for(0, count, grain_for(32 + p.windows.taps()), [&](int64_t begin, int64_t end) {
    for (int64_t at = begin; at < end; ++at) {
      const Reach across = reaches.columns[at / p.inner % columns.positions];
      const Reach down = reaches.rows[at / p.inner / columns.positions % rows.positions];
      const T* image = static_cast<const T*>(p.images) + at % p.inner +
                       at / p.inner / p.windows.positions() * p.windows.pixels() * p.inner;
      Value best = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
      int64_t place = -1;
      for (int64_t i = 0; i < down.count; ++i) {
        for (int64_t j = 0; j < across.count; ++j) {
          const int64_t pixel =
              (down.first + i * rows.dilation) * columns.size + across.first + j * columns.dilation;
          const auto candidate = static_cast<Value>(image[pixel * p.inner]);
          if (place >= 0 && candidate <= best) continue;
          if (place >= 0 && best != best && candidate == candidate) continue;  // NOLINT(misc-*)
          best = candidate;
          place = pixel;
        }
      }
      static_cast<T*>(p.maxima)[at] = static_cast<T>(best);
      p.indices[at] = place;
    }
  });
}

// Channels that come last, and fill a vector, lie side by side already.
template <class T>
void max_pool_in_place(const MaxPoolProblem& p, const Reaches& reaches) {
  const int64_t height = p.windows.rows.positions;
  const int64_t line = p.windows.columns.positions * p.inner;
  const WideArray<T> maxima({p.maxima, p.dtype});
  parallel_for(0, p.outer * height, grain_for(line * p.windows.taps() / 2), [&](auto at, auto end) {
    const Scratch<T> spare(maxima.converts() ? line : 0);
    for (; at < end; ++at) {
      const AnyArray image =
          AnyArray{p.images, p.dtype} + at / height * p.windows.pixels() * p.inner;
      T* found = maxima.target(at * line, spare.data());
      simd::max_pool_lanes(p.dtype, {p.windows, reaches.rows[at % height], reaches.columns, p.inner,
                                     0, image.data, found, p.indices + at * line});
      maxima.commit(at * line, line, found);
    }
  });
}

// Copies a band of a few planes side by side, as `T`, and pools them all at once. Returns whether
// that applies, which it does unless the rows of one window are too large to copy.
template <class T>
bool max_pool_in_bands(const MaxPoolProblem& p, const Reaches& reaches) {
  constexpr ScalarType kComputed = c10::impl::dtype_of<T>;
  constexpr int64_t kBandPixels = 512;
  constexpr int64_t kMostPixels = int64_t{1} << 17;
  const WindowAxis& rows = p.windows.rows;
  const WindowAxis& columns = p.windows.columns;
  const int64_t band =
      std::clamp<int64_t>(kBandPixels / (rows.stride * columns.size), 1, rows.positions);

  // The lines of the image that each band sees.
  std::vector<Interval> seen(divup(rows.positions, band), {rows.size, 0});
  int64_t lines = 0;
  for (int64_t y = 0; y < rows.positions; ++y) {
    const Reach down = reaches.rows[y];
    if (down.count == 0) continue;
    Interval& own = seen[y / band];
    own = {std::min(own.begin, down.first),
           std::max(own.end, down.first + (down.count - 1) * rows.dilation + 1)};
    lines = std::max(lines, own.length());
  }
  if (lines * columns.size > kMostPixels) return false;

  const int64_t lanes = simd::block_kernels<T>().lanes;
  const bool planes_last = p.inner > 1;
  const int64_t planes = planes_last ? p.inner : p.outer;
  const int64_t bundles = divup(planes, lanes);
  const int64_t bands = std::ssize(seen);
  const int64_t tasks = (planes_last ? p.outer : 1) * bands * bundles;
  const int64_t line = columns.positions * lanes;
  parallel_for(0, tasks, grain_for(lines * columns.size * lanes), [&](int64_t begin, int64_t end) {
    const Scratch<T> pixels(lines * columns.size * lanes);
    const Scratch<T> maxima(band * line);
    const Scratch<int64_t> indices(band * line);
    std::fill_n(pixels.data(), lines * columns.size * lanes, T{0});
    for (int64_t task = begin; task < end; ++task) {
      // Tasks follow the order of memory.
      const int64_t plane = (planes_last ? task % bundles : task / bands) * lanes;
      const int64_t top = (planes_last ? task / bundles : task) % bands * band;
      const int64_t example = task / bands / bundles;
      const int64_t count = std::min(lanes, planes - plane);
      const auto part = [&](AnyArray array, int64_t size, int64_t first) {
        return planes_last
                   ? AnyMatrix{array + ((example * size + first) * planes + plane), planes, 1}
                   : AnyMatrix{array + (plane * size + first), 1, size};
      };
      const Interval own = seen[top / band];
      if (own.length() > 0) {
        copy_converting({{pixels.data(), kComputed}, lanes, 1},
                        part({p.images, p.dtype}, p.windows.pixels(), own.begin * columns.size),
                        own.length() * columns.size, count);
      }
      const int64_t height = std::min(band, rows.positions - top);
      for (int64_t y = 0; y < height; ++y) {
        simd::max_pool_lanes(kComputed,
                             {p.windows, reaches.rows[top + y], reaches.columns, lanes, own.begin,
                              pixels.data(), maxima.data() + y * line, indices.data() + y * line});
      }
      const Interval found{top * columns.positions, (top + height) * columns.positions};
      copy_converting(part({p.maxima, p.dtype}, p.windows.positions(), found.begin),
                      {{maxima.data(), kComputed}, lanes, 1}, found.length(), count);
      copy_converting(part({p.indices, kLong}, p.windows.positions(), found.begin),
                      {{indices.data(), kLong}, lanes, 1}, found.length(), count);
    }
  });
  return true;
}

template <class T>
bool max_pool_in_lanes(const MaxPoolProblem& p, const Reaches& reaches) {
  if (p.inner == 1 || p.inner < simd::block_kernels<T>().lanes)
    return max_pool_in_bands<T>(p, reaches);
  max_pool_in_place<T>(p, reaches);
  return true;
}

void max_pool(const MaxPoolProblem& p, const Reaches& reaches) {
  const auto in_lanes = p.dtype == kDouble ? max_pool_in_lanes<double> : max_pool_in_lanes<float>;
  if (isFloatingType(p.dtype) && p.windows.pixels() <= INT32_MAX && in_lanes(p, reaches)) return;
  c10::impl::visit_dtype(p.dtype, [&]<class T>() {
    if constexpr (!std::is_same_v<T, bool>) max_pool_plainly<T>(p, reaches);
  });
}

// The gradient of some neighbouring channels of one image. Pixels are `stride` elements apart.
template <class T>
struct ImageGradient {
  // Pixels are cleared a little ahead of the winners, so that they are still in the cache when
  // those are added.
  C10_NOINLINE int64_t clear_to(int64_t pixel) {
    const int64_t end = std::min(pixels, pixel + ahead);
    if (stride == width) std::fill(sums + cleared * width, sums + end * width, T{0});
    for (int64_t i = cleared; i < end && stride != width; ++i)
      std::fill_n(sums + i * stride, width, T{0});
    return cleared = end;
  }

  // Adds `count` gradients to their winners. They are of successive channels, or with a `step` of
  // 0, of successive positions.
  void add(const T* grads, const int64_t* winners, int64_t count, int64_t step) {
    T* channel = sums;
#pragma GCC unroll 4
    for (int64_t i = 0, apart = stride, ready = cleared; i < count; ++i, channel += step) {
      const int64_t pixel = winners[i];
      if (C10_UNLIKELY(static_cast<uint64_t>(pixel) >= static_cast<uint64_t>(ready))) {
        TORCH_CHECK_INDEX(pixel >= -1 && pixel < pixels, "the index ", pixel, " is not one of the ",
                          pixels, " pixels of a plane");
        if (pixel == -1) continue;
        ready = clear_to(pixel);
      }
      channel[pixel * apart] += grads[i];
    }
  }

  T* sums;
  int64_t pixels;
  int64_t width;
  int64_t stride;
  int64_t ahead;
  int64_t cleared = 0;
};

// Windows that overlap may pick the same pixel, so threads divide the planes, and a 16-bit image is
// summed in Float.
template <class T>
void route_gradients(const MaxPoolProblem& p) {
  constexpr int64_t kLine = 16;  // Threads should not share the lines of the cache.
  const int64_t pixels = p.windows.pixels();
  const int64_t positions = p.windows.positions();
  const int64_t share = divup(p.inner, divup(get_num_threads(), p.outer));
  const int64_t width = std::min(p.inner, divup(share, kLine) * kLine);
  const int64_t across = divup(p.inner, width);
  const WideArray<T> images({p.images, p.dtype});
  const WideArray<T> grads({p.maxima, p.dtype});
  const int64_t ahead = divup(4096, width);
  const int64_t batch = width == p.inner ? divup(1024, width) : 1;  // Positions converted together.

  parallel_for(0, p.outer * across, grain_for(pixels * width), [&](int64_t begin, int64_t end) {
    const Scratch<T> spare(images.converts() ? (pixels + batch) * width : 0);
    T* tile = images.converts() ? spare.data() + pixels * width : nullptr;
    for (int64_t task = begin; task < end; ++task) {
      const int64_t example = across == 1 ? task : task / across;  // Planes may be tiny.
      const int64_t channel = (task - example * across) * width;
      const int64_t own = std::min(width, p.inner - channel);
      const int64_t start = example * pixels * p.inner + channel;
      ImageGradient<T> image{images.target(start, spare.data()), pixels, own,
                             images.converts() ? own : p.inner, ahead};
      image.clear_to(0);
      for (int64_t position = 0; position < positions; position += batch) {
        const int64_t at = (example * positions + position) * p.inner + channel;
        const int64_t count = std::min(batch, positions - position) * own;
        const T* grad = grads.read(at, count, tile);
        if (p.inner == 1) image.add(grad, p.indices + at, count, 0);
        for (int64_t i = 0; p.inner > 1 && i < count; i += own)
          image.add(grad + i, p.indices + at + i, own, 1);
      }
      if (image.cleared < pixels) image.clear_to(pixels);
      if (images.converts()) {
        const int64_t joined = own == p.inner ? pixels : 1;
        for (int64_t pixel = 0; pixel < pixels; pixel += joined)
          images.commit(start + pixel * p.inner, joined * own, image.sums + pixel * own);
      }
    }
  });
}

}  // namespace

void max_pool_kernel(const MaxPoolProblem& p) {
  if (p.outer * p.inner == 0) return;
  max_pool(p, {sliding_reaches(p.windows.rows), sliding_reaches(p.windows.columns)});
}

void adaptive_max_pool_kernel(const MaxPoolProblem& p) {
  max_pool(p, {adaptive_reaches(p.windows.rows), adaptive_reaches(p.windows.columns)});
}

void max_pool_backward_kernel(const MaxPoolProblem& p) {
  if (p.outer * p.inner == 0) return;
  (p.dtype == kDouble ? route_gradients<double> : route_gradients<float>)(p);
}

}  // namespace at::native::cpu
