// Grid sampling, with a thread for each point. The work at one is in functors/GridSample.h.
#include <ATen/Context.h>
#include <ATen/native/cuda/Kernels.h>
#include <ATen/native/functors/GridSample.h>

#include <ATen/native/cuda/AnyElements.cuh>

namespace at::native::cuda {
namespace {

using functors::GridPoint;

// Points add into the same pixels, so the gradient of the images is added to `sums` atomically.
template <class Stored>
__global__ void grid_sample_kernel(GridUnknown unknown, GridProblem p, void* sums) {
  using T = typename GridPoint<Stored>::T;
  for (const int64_t at : grid_indices(p.batch * p.count)) {
    const int64_t example = at / p.count;
    const GridPoint<Stored> point(p, example, at % p.count, std::true_type());
    if (unknown == GridUnknown::Points) {
      point.write_own_gradient();
    } else if (unknown == GridUnknown::Samples) {
      for (int64_t c = 0; c < p.channels; ++c) point.write_sample(c);
    } else {
      for (int64_t c = 0; c < p.channels; ++c) {
        T* plane = static_cast<T*>(sums) + (example * p.channels + c) * p.pixels;
        point.spread_gradient(
            c, [plane](int64_t pixel, T amount) { atomicAdd(plane + pixel, amount); });
      }
    }
  }
}

}  // namespace

void grid_sample(GridUnknown unknown, const GridProblem& p) {
  const auto launch = [&](void* sums) {
    visit_among<Half, BFloat16, float, double>(p.dtype, [&]<class Stored>() {
      launch_threads("grid_sample", grid_sample_kernel<Stored>, p.batch * p.count, unknown, p,
                     sums);
    });
  };
  if (unknown != GridUnknown::Images) return launch(nullptr);
  Context::alertNotDeterministic("the gradient of grid_sample on a GPU");
  with_zeroed_sums(p.unknown, p.dtype, p.batch * p.channels * p.pixels, launch);
}

}  // namespace at::native::cuda
