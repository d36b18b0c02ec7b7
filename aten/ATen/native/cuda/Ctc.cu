// Connectionist temporal classification. See Note [Forward-backward].
//
// A block takes an example. Its threads share the states, and wait for each other at each frame.
//
// In PyTorch: ATen/native/cuda/LossCTC.cu.
#include <ATen/native/cuda/Kernels.h>
#include <ATen/native/functors/Ctc.h>
#include <ATen/native/functors/Losses.h>

#include <ATen/native/cuda/Elements.cuh>
#include <ATen/native/cuda/Fault.cuh>

namespace at::native::cuda {
namespace {

using functors::CtcPaths;
using functors::impossible;

__device__ Indices within_block(int64_t count) { return {threadIdx.x, kBlockSize, count}; }

// Every thread of the block gets the same answer.
template <class T>
__device__ bool has_bad_label(const CtcPaths<T>& paths, const FaultReporter& reporter) {
  const int64_t* bad = paths.bad_label();
  if (bad != nullptr) reporter.report(*bad, paths.example, paths.p.classes);
  return bad != nullptr;
}

// The sum over the states from which a path can come to state `s` at frame `t`.
template <class T>
__device__ T arriving_at(const CtcPaths<T>& paths, int64_t t, int64_t s) {
  if (t == 0) return s < 2 ? 0 : impossible<T>();
  const T* before = paths.alpha(t - 1);
  return functors::log_of_sum(before[s], s > 0 ? before[s - 1] : impossible<T>(),
                              paths.may_skip_to(s) ? before[s - 2] : impossible<T>());
}

template <class T>
__global__ void ctc_alpha_kernel(CtcProblem p, FaultReporter bad_label) {
  for (const int64_t example : block_indices(p.batch)) {
    const CtcPaths<T> paths(p, example);
    if (has_bad_label(paths, bad_label)) continue;
    for (int64_t t = 0; t < p.frames; ++t) {
      for (const int64_t s : within_block(p.states)) {
        const bool counts = t < paths.frames && s < paths.states;
        paths.alpha(t)[s] =
            counts ? arriving_at(paths, t, s) + paths.emission(t, s) : impossible<T>();
      }
      __syncthreads();
    }
    if (threadIdx.x == 0) p.loss.set(example, -paths.log_likelihood());
  }
}

// beta(t, s), given the next frame's beta and emission together in `after`.
template <class T>
__device__ T leaving_from(const CtcPaths<T>& paths, const T* after, int64_t t, int64_t s) {
  if (t == paths.frames - 1) return s >= paths.states - 2 ? 0 : impossible<T>();
  return functors::log_of_sum(after[s], s + 1 < paths.states ? after[s + 1] : impossible<T>(),
                              paths.may_skip_to(s + 2) ? after[s + 2] : impossible<T>());
}

// `spare` has three rows of states for each example: two frames of beta in turn, and the shares.
template <class T>
__global__ void ctc_gradient_kernel(CtcProblem p, T* spare, FaultReporter bad_label) {
  for (const int64_t example : block_indices(p.batch)) {
    const CtcPaths<T> paths(p, example);
    if (has_bad_label(paths, bad_label)) continue;
    const T grad = p.grad.get<T>(example);
    const T log_likelihood = paths.log_likelihood();
    const int64_t counted = paths.frames_with_gradient();
    T* betas = spare + 3 * example * p.states;
    T* shares = betas + 2 * p.states;

    for (int64_t t = p.frames - 1; t >= 0; --t) {
      for (const int64_t s : within_block(t < counted ? paths.states : 0)) {
        const T beta = leaving_from(paths, betas + (t + 1) % 2 * p.states, t, s);
        shares[s] = std::exp(paths.alpha(t)[s] + beta - log_likelihood);
        betas[t % 2 * p.states + s] = beta + paths.emission(t, s);
      }
      __syncthreads();

      // Each class looks for its own states, so no two threads write one element.
      for (const int64_t c : within_block(p.classes)) {
        T slope = t < counted ? std::exp(p.log_probs.get<T>(paths.frame_at(t) + c)) : 0;
        for (int64_t s = 0; t < counted && s < paths.states; ++s) {
          if (paths.class_of(s) == c) slope -= shares[s];
        }
        p.grad_log_probs.set(paths.frame_at(t) + c, t < counted ? slope * grad : 0);
      }
      __syncthreads();
    }
  }
}

}  // namespace

void ctc(const CtcProblem& p) {
  visit_among<float, double>(opmath_dtype(p.log_probs.dtype), [&]<class T>() {
    launch_blocks("ctc_loss", ctc_alpha_kernel<T>, p.batch, p,
                  FaultReporter(functors::raise_bad_target));
  });
}

void ctc_backward(const CtcProblem& p) {
  visit_among<float, double>(opmath_dtype(p.log_probs.dtype), [&]<class T>() {
    const Scratch spare(3 * p.batch * p.states * sizeof(T));
    launch_blocks("ctc_loss backward", ctc_gradient_kernel<T>, p.batch, p, spare.get<T>(),
                  FaultReporter(functors::raise_bad_target));
  });
}

}  // namespace at::native::cuda
