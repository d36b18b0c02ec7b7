// The optimizers' steps, and loss scaling. An element of a step needs from two to five loads, which
// are under way together, so a thread takes only one.
#include <ATen/native/cuda/Kernels.h>
#include <ATen/native/functors/Update.h>

#include <ATen/native/cuda/Elements.cuh>

namespace at::native::cuda {
namespace {

// [update]
template <class Rule, class S>
__global__ void update_kernel(Rule rule, UpdateProblem p) {
  using T = Computed<S>;
  S* x = static_cast<S*>(p.parameter);
  const S* grad = static_cast<const S*>(p.grad);
  for (const int64_t i : grid_indices(p.count)) {
    T state[kMostUpdateStates] = {};
    for (int s = 0; s < Rule::kStates; ++s) state[s] = cast<T>(static_cast<S*>(p.states[s])[i]);
    x[i] = cast<S>(rule(cast<T>(x[i]), cast<T>(grad[i]), state));
    for (int s = 0; s < Rule::kStates; ++s) static_cast<S*>(p.states[s])[i] = cast<S>(state[s]);
  }
}
// [update]

template <template <class> class Rule, class S>
void launch_update(const char* name, const UpdateProblem& p) {
  using T = Computed<S>;
  launch_threads(name, update_kernel<Rule<T>, S>, p.count,
                 Rule<T>{functors::UpdateRule<T>(p.settings)}, p);
}

template <class S>
__global__ void unscale_kernel(UnscaleProblem p) {
  constexpr int kCount = kPackBytes / sizeof(S);
  const float factor = *p.inverse_scale;
  for (const int64_t index : grid_indices(divide_up(p.count, kCount))) {
    char* first = static_cast<char*>(p.grads) + index * kPackBytes;
    const int64_t left = p.count - index * kCount;
    auto pack = Pack<S, kCount>::load(first, sizeof(S), left);
    for (S& element : pack.at) {
      const auto grad = cast<Computed<S>>(element);
      if (!std::isfinite(grad)) *p.found_inf = 1;  // Threads that race here write the same.
      element = cast<S>(grad * factor);
    }
    pack.store(first, sizeof(S), left);
  }
}

__global__ void loss_scale_kernel(LossScaleProblem p) {
  if (threadIdx.x == 0) functors::update_loss_scale(p);
}

}  // namespace

void update(Update rule, const UpdateProblem& p) {
  visit_among<float, double, Half, BFloat16>(p.dtype, [&]<class S>() {
    switch (rule) {
#define AT_UPDATE_ROW(Name) \
  case Update::Name: return launch_update<functors::Name, S>(#Name, p);
      AT_FORALL_UPDATES(AT_UPDATE_ROW)
#undef AT_UPDATE_ROW
    }
  });
}

void unscale(const UnscaleProblem& p) {
  visit_among<float, double, Half, BFloat16>(p.dtype, [&]<class S>() {
    launch_threads("unscale", unscale_kernel<S>, divide_up(p.count, kPackBytes / sizeof(S)), p);
  });
}

void loss_scale(const LossScaleProblem& p) { launch_blocks("loss scale", loss_scale_kernel, 1, p); }

}  // namespace at::native::cuda
