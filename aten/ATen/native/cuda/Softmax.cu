// Softmax, and the negative log-likelihood. See Note [Jobs].
#include <ATen/core/Reduction.h>
#include <ATen/native/cuda/Kernels.h>

#include <ATen/native/cuda/Elements.cuh>
#include <ATen/native/cuda/Fault.cuh>
#include <ATen/native/cuda/Fold.cuh>
#include <cmath>

namespace at::native::cuda {
namespace {

// One pass finds both the largest element, and the sum of exponentials measured from it.
template <class T>
struct SoftmaxJob {
  struct Total {
    T largest;
    T sum;
  };
  SoftmaxProblem p;

  __device__ Total identity() const { return {-std::numeric_limits<T>::infinity(), 0}; }
  // [softmax]
  __device__ Total lift(int64_t /*start*/, int64_t /*i*/, T x) const { return {x, 1}; }
  __device__ Total merge(Total a, Total b) const {
    const Total high = a.largest > b.largest ? a : b;
    const Total low = a.largest > b.largest ? b : a;
    // Two masked elements are both -inf, and have no difference.
    const T shrink = low.largest == high.largest ? 1 : std::exp(low.largest - high.largest);
    return {high.largest, high.sum + low.sum * shrink};
  }
  // [softmax]
  __device__ int64_t locate(int64_t row) const { return row * p.length; }
  __device__ T load(int64_t start, int64_t i) const {
    return static_cast<const T*>(p.in)[start + i];
  }
  // The sum becomes what each element needs of it.
  __device__ Total settle(Total total) const {
    const T sum = std::isfinite(total.largest) ? total.sum : std::numeric_limits<T>::quiet_NaN();
    return {total.largest, p.logarithm ? std::log(sum) : 1 / sum};
  }
  __device__ void finish(int64_t /*row*/, int64_t /*start*/, Total /*settled*/) const {}
  __device__ void write(int64_t start, int64_t i, T x, Total settled) const {
    const T shifted = x - settled.largest;
    static_cast<T*>(p.out)[start + i] =
        p.logarithm ? shifted - settled.sum : std::exp(shifted) * settled.sum;
  }
};

template <class T>
struct SoftmaxBackwardJob {
  using Total = T;
  struct Loaded {
    T grad;
    T y;
  };
  SoftmaxProblem p;

  __device__ T identity() const { return 0; }
  __device__ T merge(T a, T b) const { return a + b; }
  __device__ int64_t locate(int64_t row) const { return row * p.length; }
  __device__ Loaded load(int64_t start, int64_t i) const {
    return {static_cast<const T*>(p.grad)[start + i], static_cast<const T*>(p.in)[start + i]};
  }
  __device__ T lift(int64_t /*start*/, int64_t /*i*/, Loaded at) const {
    return p.logarithm ? at.grad : at.grad * at.y;
  }
  __device__ T settle(T total) const { return total; }
  __device__ void finish(int64_t /*row*/, int64_t /*start*/, T /*total*/) const {}
  __device__ void write(int64_t start, int64_t i, Loaded at, T total) const {
    static_cast<T*>(p.out)[start + i] =
        p.logarithm ? at.grad - std::exp(at.y) * total : at.y * (at.grad - total);
  }
};

void raise_bad_target(const int64_t* values) {
  TORCH_CHECK_INDEX(false, "the target ", values[0], " in row ", values[1], " is not one of the ",
                    values[2], " classes");
}

// Sums the losses and the weights of all rows.
template <class T>
struct NllJob : TwoSums<T> {
  using typename TwoSums<T>::Total;
  NllProblem p;
  FaultReporter bad_target;

  // The score of a row's target; null if the row does not count.
  __device__ T* score(int64_t row, int64_t target) const {
    if (target == p.ignore_index) return nullptr;
    if (target >= 0 && target < p.classes)
      return static_cast<T*>(p.scores) + row * p.classes + target;
    bad_target.report(target, row, p.classes);
    return nullptr;
  }
  __device__ T weight(int64_t target) const {
    return p.weights != nullptr ? static_cast<const T*>(p.weights)[target] : 1;
  }

  __device__ int locate(int64_t /*result*/) const { return 0; }
  __device__ int64_t load(int /*place*/, int64_t row) const { return p.targets[row]; }
  __device__ Total lift(int /*place*/, int64_t row, int64_t target) const {
    const T* found = score(row, target);
    const Total own = found != nullptr ? Total{-*found * weight(target), weight(target)} : Total{};
    if (p.reduction != Reduction::None) return own;
    static_cast<T*>(p.loss)[row] = own.first;
    return {};
  }
  __device__ void finish(int64_t /*result*/, int /*place*/, Total total) const {
    *static_cast<T*>(p.total_weight) = total.second;
    if (p.reduction == Reduction::None) return;
    *static_cast<T*>(p.loss) =
        p.reduction == Reduction::Mean ? total.first / total.second : total.first;
  }
};

template <class T>
__global__ void nll_backward_kernel(NllJob<T> job) {
  const NllProblem& p = job.p;
  const T divisor = p.reduction == Reduction::Mean ? *static_cast<const T*>(p.total_weight) : 1;
  for (const int64_t row : grid_indices(p.rows)) {
    const int64_t target = p.targets[row];
    const T grad = static_cast<const T*>(p.loss)[p.reduction == Reduction::None ? row : 0];
    if (T* score_grad = job.score(row, target)) *score_grad = -grad / divisor * job.weight(target);
  }
}

}  // namespace

void softmax(const SoftmaxProblem& p) {
  visit_among<float, double>(p.dtype, [&]<class T>() {
    if (p.grad == nullptr) return fold_and_map("softmax", SoftmaxJob<T>{p}, p.rows, p.length);
    fold_and_map("softmax backward", SoftmaxBackwardJob<T>{p}, p.rows, p.length);
  });
}

void nll_forward(const NllProblem& p) {
  visit_among<float, double>(p.dtype, [&]<class T>() {
    fold("nll_loss", NllJob<T>{{}, p, FaultReporter(raise_bad_target)}, along_rows(1, p.rows));
  });
}

void nll_backward(const NllProblem& p) {
  visit_among<float, double>(p.dtype, [&]<class T>() {
    launch_threads("nll_loss backward", nll_backward_kernel<T>, p.rows,
                   NllJob<T>{{}, p, FaultReporter(raise_bad_target)});
  });
}

}  // namespace at::native::cuda
