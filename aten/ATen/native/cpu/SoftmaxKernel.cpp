// Softmax, and the negative log-likelihood.
#include <ATen/Parallel.h>
#include <ATen/core/Reduction.h>
#include <ATen/native/cpu/Kernels.h>
#include <ATen/native/cpu/simd/Simd.h>

namespace at::native::cpu {
namespace {

// Calls `visit(row, score, weight)` for each row that is not ignored.
template <class T, class Visit>
void for_each_target(const NllProblem& problem, Visit visit) {
  const T* weights = static_cast<const T*>(problem.weights);
  for (int64_t row = 0; row < problem.rows; ++row) {
    const int64_t target = problem.targets[row];
    if (target == problem.ignore_index) continue;
    TORCH_CHECK_INDEX(target >= 0 && target < problem.classes, "the target ", target, " in row ",
                      row, " is not one of the ", problem.classes, " classes");
    visit(row, static_cast<T*>(problem.scores)[row * problem.classes + target],
          weights != nullptr ? weights[target] : T{1});
  }
}

template <class T>
void nll_forward(const NllProblem& problem) {
  T* loss = static_cast<T*>(problem.loss);
  double total = 0;
  double total_weight = 0;
  if (problem.reduction == Reduction::None) {
    std::fill_n(loss, problem.rows, T{0});
    for_each_target<T>(problem,
                       [&](int64_t row, T score, T weight) { loss[row] = -score * weight; });
  } else {
    for_each_target<T>(problem, [&](int64_t /*row*/, T score, T weight) {
      total -= score * weight;
      total_weight += weight;
    });
    *loss = static_cast<T>(problem.reduction == Reduction::Mean ? total / total_weight : total);
  }
  *static_cast<T*>(problem.total_weight) = static_cast<T>(total_weight);
}

template <class T>
void nll_backward(const NllProblem& problem) {
  const T* grad = static_cast<const T*>(problem.loss);
  const T divisor =
      problem.reduction == Reduction::Mean ? *static_cast<const T*>(problem.total_weight) : 1;
  for_each_target<T>(problem, [&](int64_t row, T& score_grad, T weight) {
    score_grad = -grad[problem.reduction == Reduction::None ? row : 0] / divisor * weight;
  });
}

}  // namespace

void softmax_kernel(const SoftmaxProblem& problem) {
  parallel_for(0, problem.rows, 1 + internal::GRAIN_SIZE / 8 / problem.length,
               [&](int64_t begin, int64_t end) { simd::softmax_rows(problem, begin, end); });
}

void nll_forward_kernel(const NllProblem& problem) {
  (problem.dtype == kFloat ? nll_forward<float> : nll_forward<double>)(problem);
}

void nll_backward_kernel(const NllProblem& problem) {
  (problem.dtype == kFloat ? nll_backward<float> : nll_backward<double>)(problem);
}

}  // namespace at::native::cpu
