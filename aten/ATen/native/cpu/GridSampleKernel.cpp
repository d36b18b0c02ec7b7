// Shares grid sampling among threads. The work at one point is in functors/GridSample.h.
//
// A point's corners serve all its channels, but each channel lies in a plane of its own. So the
// channels are taken a bundle at a time, whose planes stay in the cache from one point to the next.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/AnyMatrix.h>
#include <ATen/native/cpu/NetworkKernels.h>
#include <ATen/native/functors/GridSample.h>

namespace at::native::cpu {
namespace {

using functors::GridPoint;

constexpr int64_t kBundle = 8;
constexpr int64_t kCostOfPoint = 64;

// The channels of a bundle, where bundles are counted through all the examples.
struct Bundle {
  Bundle(const GridProblem& p, int64_t index)
      : example(index / divup(p.channels, kBundle)),
        begin(index % divup(p.channels, kBundle) * kBundle),
        end(std::min(p.channels, begin + kBundle)) {}

  int64_t example;
  int64_t begin;
  int64_t end;
};

int64_t bundles_of(const GridProblem& p) { return p.batch * divup(p.channels, kBundle); }

template <class Stored>
void find_samples(const GridProblem& p) {
  parallel_for(0, bundles_of(p) * p.count, grain_for(kCostOfPoint),
               [&](int64_t begin, int64_t end) {
                 for (int64_t index = begin / p.count; index * p.count < end; ++index) {
                   const Bundle bundle(p, index);
                   const int64_t last = std::min(p.count, end - index * p.count);
                   for (int64_t i = std::max<int64_t>(begin - index * p.count, 0); i < last; ++i) {
                     const GridPoint<Stored> point(p, bundle.example, i, std::false_type());
                     for (int64_t c = bundle.begin; c < bundle.end; ++c) point.write_sample(c);
                   }
                 }
               });
}

// Points add into the same pixels, so a bundle belongs to one thread. In 16 bits it is summed in
// Float, and rounded once.
template <class Stored>
void find_images(const GridProblem& p) {
  using T = typename GridPoint<Stored>::T;
  parallel_for(
      0, bundles_of(p), grain_for(kCostOfPoint * p.count), [&](int64_t begin, int64_t end) {
        std::vector<T> wide(NarrowFloat<Stored> ? std::min(kBundle, p.channels) * p.pixels : 0);
        for (int64_t index = begin; index < end; ++index) {
          const Bundle bundle(p, index);
          const int64_t elements = (bundle.end - bundle.begin) * p.pixels;
          const AnyArray planes = AnyArray{p.unknown, p.dtype} +
                                  (bundle.example * p.channels + bundle.begin) * p.pixels;
          T* sums = NarrowFloat<Stored> ? wide.data() : static_cast<T*>(planes.data);
          std::fill_n(sums, elements, T{0});
          for (int64_t i = 0; i < p.count; ++i) {
            const GridPoint<Stored> point(p, bundle.example, i, std::false_type());
            for (int64_t c = bundle.begin; c < bundle.end; ++c) {
              T* plane = sums + (c - bundle.begin) * p.pixels;
              point.spread_gradient(c,
                                    [plane](int64_t pixel, T amount) { plane[pixel] += amount; });
            }
          }
          if (NarrowFloat<Stored>) copy_converting(planes, {sums, kFloat}, elements);
        }
      });
}

template <class Stored>
void find_points(const GridProblem& p) {
  parallel_for(
      0, p.batch * p.count, grain_for(kCostOfPoint + 4 * p.channels),
      [&](int64_t begin, int64_t end) {
        for (int64_t at = begin; at < end; ++at) {
          GridPoint<Stored>(p, at / p.count, at % p.count, std::true_type()).write_own_gradient();
        }
      });
}

}  // namespace

void grid_sample_kernel(GridUnknown unknown, const GridProblem& problem) {
  c10::impl::visit_dtype(problem.dtype, [&]<class Stored>() {
    if constexpr (!std::is_integral_v<Stored>) {
      if (unknown == GridUnknown::Samples) return find_samples<Stored>(problem);
      (unknown == GridUnknown::Images ? find_images<Stored> : find_points<Stored>)(problem);
    }
  });
}

}  // namespace at::native::cpu
