#include <ATen/native/cuda/Sample.h>
#include <ATen/native/stubs/Pointwise.h>
#include <c10/util/TypeCast.h>
#include <tests/gpu/fake/DirectKernels.h>

namespace fake {

using at::impl::LoopPlan;

void join(c10::Device host, const std::vector<LoopPlan>& plans) {
  for (const LoopPlan& plan : plans) at::native::copy_stub(host, plan);
}

void range(c10::Device /*host*/, const at::native::RangeProblem& p) {
  c10::impl::visit_dtype(p.dtype, [&]<class T>() {
    for (int64_t i = 0; i < p.count; ++i) {
      static_cast<T*>(p.values)[i] =
          p.is_whole ? c10::convert<T>(p.whole_at(i)) : c10::convert<T>(p.real_at(i));
    }
  });
}

void sample(c10::Device /*host*/, at::native::Sampler kind, const at::native::SampleProblem& p) {
  for (int64_t i = 0; i < p.count; ++i) at::native::cuda::sample_element(kind, p, i);
}

}  // namespace fake
