// In place of our CUDA kernels, the CPU's are queued on the stand-in's streams. The real ones have
// tests of their own, in tests/emulation.
#include <ATen/native/cuda/Kernels.h>
#include <c10/cuda/Launch.h>
#include <tests/gpu/fake/DirectKernels.h>
#include <tests/gpu/fake/Fake.h>

#include <ATen/native/cuda/Draws.cuh>
#include <atomic>
#include <bit>

namespace at::native::cuda {
namespace {

using c10::cuda::impl::Fault;

template <class Argument>
bool writes_current_device(const Argument& argument) {
  if constexpr (std::is_same_v<Argument, at::impl::LoopPlan>)
    return argument.numel() == 0 || fake::is_on_current_device(argument.operands[0].data);
  return true;
}

// The address of the CPU kernel's error travels as a fault's first value.
void rethrow(const int64_t* values) {
  const std::unique_ptr<std::exception_ptr> error(std::bit_cast<std::exception_ptr*>(values[0]));
  std::rethrow_exception(*error);
}

template <auto* kStub, class... Args>
void queue_cpu_kernel(Args... args) {
  Fault* fault = c10::cuda::impl::fault_slot();
  const auto run = [fault, ... copies = c10::impl::sim::owned(args)] {
    try {
      (*kStub)(kCPU, copies...);
    } catch (const Error&) {
      if (std::atomic_ref(fault->state) != Fault::kClear) return;  // The first fault stays.
      fault->raise = rethrow;
      fault->values[0] = std::bit_cast<int64_t>(new std::exception_ptr(std::current_exception()));
      std::atomic_ref(fault->state).store(Fault::kReported);
    }
  };
  c10::cuda::impl::launch("stand-in", [&](cudaStream_t stream) {
    (writes_current_device(args) && ...) ? fake::queue(stream, run)
                                         : fake::note(cudaErrorIllegalAddress);
  });
}

// The CPU has no kernel for this stub, so the GPU's threads run one after another.
void draw_in_turn(Distribution kind, const DrawProblem& problem) {
  draws::choose(kind, problem, [&](auto each) {
    c10::cuda::impl::launch(name_of(kind), [&](cudaStream_t stream) {
      fake::queue(stream, [=] {
        for (int64_t thread = 0; thread < problem.threads; ++thread) each(problem, thread);
      });
    });
  });
}

template <auto* kStub, class... Args>
void serve_one(DispatchStub<Args...>& stub) {
  stub.set_kernel(kCUDA, queue_cpu_kernel<kStub, Args...>);
}

template <auto*... kStubs>
void serve() {
  (serve_one<kStubs>(*kStubs), ...);
}

int64_t elements_in(const at::impl::LoopPlan& plan) { return plan.numel(); }

int64_t elements_in(const LoopPlans& plans) {
  int64_t count = 0;
  for (const at::impl::LoopPlan& plan : plans) count += plan.numel();
  return count;
}

template <class Other>
int64_t elements_in(const Other& /*argument*/) {
  return 0;
}

// Pointwise work takes the backend's own way, down to Nvrtc.cpp, unless that would take too long.
template <auto* kStub, auto kKernel, class... Args>
void serve_as_the_backend_does(DispatchStub<Args...>& stub) {
  stub.set_kernel(kCUDA, [](Args... args) {
    (elements_in(args) + ...) <= 8192 ? kKernel(args...)
                                      : queue_cpu_kernel<kStub, Args...>(args...);
  });
}

void norms_in_two_launches(const NormsProblem& problem) {
  c10::cuda::impl::launch("stand-in", [](cudaStream_t stream) { fake::queue(stream, [] {}); });
  queue_cpu_kernel<&norms_stub, const NormsProblem&>(problem);
}

}  // namespace

void register_kernels(DeviceType /*type*/) {
  serve<&element_loss_stub, &element_loss_backward_stub, &margin_loss_stub,
        &margin_loss_backward_stub, &ctc_stub, &ctc_backward_stub>();
  draw_stub.set_kernel(kCUDA, draw_in_turn);
  serve<&vector_norm_stub, &logsumexp_stub>();
  serve_as_the_backend_does<&pointwise_stub, pointwise>(pointwise_stub);
  serve_as_the_backend_does<&pointwise_list_stub, pointwise_list>(pointwise_list_stub);
  serve_as_the_backend_does<&copy_stub, copy>(copy_stub);
  serve_as_the_backend_does<&copy_list_stub, copy_list>(copy_list_stub);
  norms_stub.set_kernel(kCUDA, norms_in_two_launches);
  serve<&integer_gemm_stub, &convolution_stub>();
  serve<&indexed_stub>();
  join_stub.set_kernel(kCUDA, queue_cpu_kernel<&fake::join>);
  sample_stub.set_kernel(kCUDA, queue_cpu_kernel<&fake::sample>);
  range_stub.set_kernel(kCUDA, queue_cpu_kernel<&fake::range>);
  serve<&histogram_stub, &bags_stub, &bag_products_stub>();
  serve<&reduce_stub, &triangle_stub, &check_stub, &nonzero_stub, &moments_stub, &scan_stub,
        &order_stub, &search_stub, &norm_stub, &norm_backward_stub, &resample_stub,
        &resample_backward_stub, &softmax_stub, &nll_forward_stub, &nll_backward_stub, &update_stub,
        &unscale_stub, &loss_scale_stub, &im2col_stub, &col2im_stub, &max_pool_stub,
        &max_pool_backward_stub, &grid_sample_stub>();
}

}  // namespace at::native::cuda
