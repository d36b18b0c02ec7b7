// Shares pairs of points among threads, in blocks that stay in a cache. 16-bit points are widened
// a block at a time. simd/DistanceRows.cpp does the arithmetic.
//
// In PyTorch: ATen/native/cpu/DistanceOpsKernel.cpp.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/Scratch.h>
#include <ATen/native/cpu/StatisticsKernels.h>
#include <ATen/native/cpu/simd/VectorNorms.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace at::native::cpu {
namespace {

constexpr int64_t kMostOthers = 256;
constexpr int64_t kMostPoints = 16;
constexpr int64_t kBlockElements = 8192;

template <class S>
using Wide = std::conditional_t<NarrowFloat<S>, float, S>;

// How the pairs are cut into blocks, and where each pair's number lies.
struct Blocks {
  explicit Blocks(const PointPairs& all)
      : pairs(all),
        batches(std::accumulate(all.batch_sizes.begin(), all.batch_sizes.end(), int64_t{1},
                                std::multiplies())),
        points(fitting(std::min(kMostPoints, all.from.count))),
        others(fitting(std::min(kMostOthers, all.to.count))) {}

  int64_t fitting(int64_t most) const {
    return std::clamp<int64_t>(kBlockElements / pairs.length, 1, most);
  }
  // Where the pairs are condensed, `i < j`.
  int64_t place(int64_t batch, int64_t i, int64_t j) const {
    const int64_t full = (batch * pairs.from.count + i) * pairs.to.count + j;
    return pairs.is_condensed ? full - (i + 1) * (i + 2) / 2 : full;
  }

  const PointPairs& pairs;
  int64_t batches;
  int64_t points;  // In a block, of `from`.
  int64_t others;  // And of `to`.
};

// Gives a run of points in the type that the arithmetic takes.
template <class S>
class PointReader {
 public:
  PointReader(const PointPairs& pairs, const Points& points, int64_t most)
      : pairs_(pairs), points_(points), widened_(NarrowFloat<S> ? most * pairs.length : 0) {}

  const Wide<S>* read(int64_t batch, int64_t first, int64_t count) const {
    const S* data = static_cast<const S*>(points_.data) + first * pairs_.length;
    for (size_t d = pairs_.batch_sizes.size(); batch > 0; batch /= pairs_.batch_sizes[d]) {
      --d;
      data += batch % pairs_.batch_sizes[d] * points_.batch_strides[d];
    }
    if constexpr (NarrowFloat<S>) {
      const void* narrow = data;
      simd::converter(kFloat, pairs_.dtype)(widened_.data(), &narrow, count * pairs_.length,
                                            nullptr);
      return widened_.data();
    } else {
      return data;
    }
  }

 private:
  const PointPairs& pairs_;
  const Points& points_;
  Scratch<float> widened_;
};

template <class T>
simd::DistanceRow row_of(const PointPairs& pairs, const T* point, const T* others, int64_t count) {
  return {c10::impl::dtype_of<T>, pairs.order, pairs.length, point, others, count};
}

template <class S>
void forward(const PointPairs& pairs, S* out) {
  using T = Wide<S>;
  const Blocks blocks(pairs);
  const int64_t down = divup(pairs.from.count, blocks.points);
  const int64_t across = divup(pairs.to.count, blocks.others);
  const int64_t grain = 1 + internal::GRAIN_SIZE / (blocks.points * blocks.others * pairs.length);
  parallel_for(0, blocks.batches * down * across, grain, [&](int64_t begin, int64_t end) {
    const PointReader<S> from(pairs, pairs.from, blocks.points);
    const PointReader<S> to(pairs, pairs.to, blocks.others);
    T distances[kMostOthers];
    for (int64_t task = begin; task < end; ++task) {
      // Bands of rows are taken from the top and the bottom in turn, which shares a triangle
      // evenly.
      const int64_t batch = task / across / down;
      const int64_t turn = task / across % down;
      const int64_t top = (turn % 2 == 0 ? turn / 2 : down - 1 - turn / 2) * blocks.points;
      const int64_t left = task % across * blocks.others;
      const int64_t bottom = std::min(top + blocks.points, pairs.from.count);
      const int64_t right = std::min(left + blocks.others, pairs.to.count);
      if (pairs.is_condensed && right <= top + 1) continue;

      const T* point = from.read(batch, top, bottom - top);
      const T* others = to.read(batch, left, right - left);
      for (int64_t i = top; i < bottom; ++i, point += pairs.length) {
        const int64_t first = pairs.is_condensed ? std::max(left, i + 1) : left;
        if (first >= right) break;
        simd::distances(row_of(pairs, point, others + (first - left) * pairs.length, right - first),
                        distances);
        std::transform(distances, distances + (right - first), out + blocks.place(batch, i, first),
                       [](T distance) { return convert<S>(distance); });
      }
    }
  });
}

// Copies the numbers of the pairs that point `i` makes with `count` others from `left`.
template <class S>
void gather(Wide<S>* out, const void* array, const Blocks& blocks, int64_t batch, int64_t i,
            int64_t left, int64_t count) {
  const S* in = static_cast<const S*>(array);
  int64_t j = left;
  // A condensed array has the pair (i, j) under (j, i) if that is in order, and lacks (i, i).
  for (; blocks.pairs.is_condensed && j <= i && j < left + count; ++j)
    *out++ = j == i ? 0 : convert<Wide<S>>(in[blocks.place(batch, j, i)]);
  for (int64_t at = blocks.place(batch, i, j); j < left + count; ++j)
    *out++ = convert<Wide<S>>(in[at++]);
}

// A thread owns a band of points and sums over all their partners, so no two write one gradient.
template <class S>
void backward(const PointPairs& pairs, const DistanceBackward& arrays) {
  using T = Wide<S>;
  const Blocks blocks(pairs);
  const int64_t length = pairs.length;
  const int64_t down = divup(pairs.from.count, blocks.points);
  const int64_t grain = 1 + internal::GRAIN_SIZE / (blocks.points * pairs.to.count * length);
  parallel_for(0, blocks.batches * down, grain, [&](int64_t begin, int64_t end) {
    const PointReader<S> from(pairs, pairs.from, blocks.points);
    const PointReader<S> to(pairs, pairs.to, blocks.others);
    const Scratch<double> totals(blocks.points * length);
    const Scratch<T> part(length);
    T grad[kMostOthers];
    T distances[kMostOthers];
    for (int64_t task = begin; task < end; ++task) {
      const int64_t batch = task / down;
      const int64_t top = task % down * blocks.points;
      const int64_t rows = std::min(blocks.points, pairs.from.count - top);
      const T* points = from.read(batch, top, rows);
      std::fill_n(totals.data(), rows * length, 0);

      for (int64_t left = 0; left < pairs.to.count; left += blocks.others) {
        const int64_t count = std::min(blocks.others, pairs.to.count - left);
        const T* others = to.read(batch, left, count);
        for (int64_t i = 0; i < rows; ++i) {
          const simd::DistanceRow row = row_of(pairs, points + i * length, others, count);
          gather<S>(grad, arrays.grad, blocks, batch, top + i, left, count);
          if (NarrowFloat<S> && std::isinf(pairs.order)) {
            simd::distances(row, distances);  // Once rounded, it would equal no difference.
          } else {
            gather<S>(distances, arrays.distances, blocks, batch, top + i, left, count);
          }
          std::fill_n(part.data(), length, 0);
          simd::add_distance_gradients(row, grad, distances, part.data());
          for (int64_t k = 0; k < length; ++k) totals.data()[i * length + k] += part.data()[k];
        }
      }
      std::transform(totals.data(), totals.data() + rows * length,
                     static_cast<S*>(arrays.grad_from) + (batch * pairs.from.count + top) * length,
                     [](double total) { return convert<S>(total); });
    }
  });
}

template <class Visitor>
void visit_real(ScalarType dtype, const Visitor& visitor) {
  c10::impl::visit_dtype(dtype, [&]<class S>() {
    if constexpr (!std::is_integral_v<S>) visitor.template operator()<S>();
  });
}

}  // namespace

void distance_kernel(const PointPairs& pairs, void* distances) {
  visit_real(pairs.dtype, [&]<class S>() { forward(pairs, static_cast<S*>(distances)); });
}

void distance_backward_kernel(const PointPairs& pairs, const DistanceBackward& arrays) {
  visit_real(pairs.dtype, [&]<class S>() { backward<S>(pairs, arrays); });
}

}  // namespace at::native::cpu
