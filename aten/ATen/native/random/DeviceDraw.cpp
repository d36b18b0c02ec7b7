#include <ATen/MemoryOverlap.h>
#include <ATen/core/RandomSource.h>
#include <ATen/native/random/DeviceDraw.h>
#include <ATen/ops/factories_native.h>
#include <ATen/ops/random_native.h>
#include <c10/device/RandomState.h>

namespace at::native {

Tensor& draw_on_device(Tensor& self, Distribution kind, const DrawSettings& settings,
                       const std::optional<Generator>& generator) {
  assert_no_internal_overlap(self);
  if (self.numel() == 0) return self;
  const ScalarType real = self.is_floating_point() ? self.scalar_type() : kFloat;
  const ScalarType dtype = kind == Distribution::Integers ? kLong : real;
  const bool is_direct = self.scalar_type() == dtype && self.is_non_overlapping_and_dense();
  const Tensor staged = is_direct ? self : native::empty_like(self, dtype, {});

  DrawProblem problem{dtype, staged.numel(), staged.data_ptr(), settings, 0, 0};
  if (generator && generator->defined()) {
    problem.seed = impl::RandomSource(generator).bits64();
  } else {
    const auto state = c10::impl::reserve_random(self.device(), problem.positions());
    problem.seed = state.seed;
    problem.offset = state.offset;
  }
  draw_stub(self.device(), kind, problem);
  return is_direct ? self : self.copy_(staged);
}

}  // namespace at::native
