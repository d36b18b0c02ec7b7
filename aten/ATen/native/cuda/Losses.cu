// The losses of single elements and of rows of scores. Forward folds them; see Note [Jobs].
//
// They are a small part of a training step, so most read their dtype at run time and are compiled
// only for float and double.
//
// In PyTorch: Loss.cu, MultiMarginLoss.cu and MultiLabelMarginCriterion.cu, in ATen/native/cuda.
#include <ATen/native/cuda/Kernels.h>
#include <ATen/native/functors/Margins.h>

#include <ATen/native/cuda/Elements.cuh>
#include <ATen/native/cuda/Fault.cuh>
#include <ATen/native/cuda/Fold.cuh>

namespace at::native::cuda {
namespace {

// Sums the losses and the weights of all targets.
template <class T>
struct NllJob : TwoSums<T> {
  using typename TwoSums<T>::Total;
  NllProblem p;
  Divisor inner;
  FaultReporter bad_target;

  // Where the score of a target is; -1 if the target does not count.
  __device__ int64_t score_at(int64_t at, int64_t target) const {
    if (target == p.ignore_index) return -1;
    if (target < 0 || target >= p.classes) {
      bad_target.report(target, at, p.classes);
      return -1;
    }
    const int64_t within = inner.take_from(at);
    return (at * p.classes + target) * p.inner + within;
  }
  __device__ T weight(int64_t target) const { return p.weights.get_or(target, T{1}); }

  __device__ int locate(int64_t /*result*/) const { return 0; }
  __device__ int64_t load(int /*place*/, int64_t at) const { return p.targets[at]; }
  __device__ Total lift(int /*place*/, int64_t at, int64_t target) const {
    const int64_t score = score_at(at, target);
    const Total own =
        score >= 0 ? Total{-p.scores.get<T>(score) * weight(target), weight(target)} : Total{};
    if (p.reduction != Reduction::None) return own;
    p.loss.set(at, own.first);
    return {};
  }
  __device__ void finish(int64_t /*result*/, int /*place*/, Total total) const {
    p.total_weight.set(0, total.second);
    if (p.reduction == Reduction::None) return;
    p.loss.set(0, p.reduction == Reduction::Mean ? total.first / total.second : total.first);
  }
};

template <class T>
NllJob<T> nll_job(const NllProblem& p) {
  return {{}, p, std::max<int64_t>(p.inner, 1), FaultReporter(functors::raise_bad_target)};
}

template <class T>
__global__ void nll_backward_kernel(NllJob<T> job) {
  const NllProblem& p = job.p;
  const T divisor = p.reduction == Reduction::Mean ? p.total_weight.get<T>(0) : 1;
  for (const int64_t at : grid_indices(p.batch * p.inner)) {
    const int64_t target = p.targets[at];
    const int64_t score = job.score_at(at, target);
    const T grad = p.loss.get<T>(p.reduction == Reduction::None ? at : 0);
    if (score >= 0) p.scores.set(score, -grad / divisor * job.weight(target));
  }
}

// Writes each of `terms`, or else their mean or their sum.
template <class T, class Terms>
struct ReducedJob {
  using Total = T;
  Terms terms;
  int64_t count;
  int64_t reduction;
  RealArray out;

  __device__ T identity() const { return 0; }
  __device__ T merge(T a, T b) const { return a + b; }
  __device__ int locate(int64_t /*result*/) const { return 0; }
  __device__ T load(int /*place*/, int64_t i) const { return terms.loss(i); }
  __device__ T lift(int /*place*/, int64_t i, T loss) const {
    if (reduction == Reduction::None) out.set(i, loss);
    return loss;
  }
  __device__ void finish(int64_t /*result*/, int /*place*/, T total) const {
    if (reduction == Reduction::None) return;
    out.set(0, total / static_cast<T>(functors::divisor_of(reduction, count)));
  }
};

template <class Terms>
__global__ void loss_gradient_kernel(Terms terms, int64_t count) {
  for (const int64_t i : grid_indices(count)) terms.write_gradient(i);
}

template <class T>
struct ElementTerms {
  ElementLoss kind;
  ElementLossProblem p;
  FaultReporter not_probabilities;

  __device__ functors::HuberLoss<T> huber() const {
    return {static_cast<T>(p.knee), static_cast<T>(p.divisor)};
  }

  __device__ T unweighted(int64_t i, T x, T t) const {
    using Binary = functors::BinaryLoss<T>;
    switch (kind) {
      case ElementLoss::Squared: return functors::SquaredLoss<T>().loss(x, t);
      case ElementLoss::Huber: return huber().loss(x, t);
      case ElementLoss::Binary:
        if (!Binary::is_probability(x) || !Binary::is_probability(t)) {
          not_probabilities.report(Binary::is_probability(x));
        }
        return Binary().loss(x, t);
      case ElementLoss::BinaryWithLogits:
        return functors::BinaryWithLogitsLoss<T>().loss(x, t, p.pos_weight.get_or(i, T{1}));
      default: return functors::SoftMarginLoss<T>().loss(x, t);
    }
  }
  __device__ T slope(T x, T t) const {
    switch (kind) {
      case ElementLoss::Squared: return functors::SquaredLoss<T>().slope(x, t);
      case ElementLoss::Huber: return huber().slope(x, t);
      case ElementLoss::Binary: return functors::BinaryLoss<T>().slope(x, t);
      default: return functors::SoftMarginLoss<T>().slope(x, t);
    }
  }

  __device__ T loss(int64_t i) const {
    return unweighted(i, p.input.get<T>(i), p.target.get<T>(i)) * p.weight.get_or(i, T{1});
  }
  __device__ void write_gradient(int64_t i) const {
    const T grad = p.grad.get<T>(p.has_one_grad ? 0 : i) /
                   static_cast<T>(functors::divisor_of(p.reduction, p.count));
    p.out.set(i, slope(p.input.get<T>(i), p.target.get<T>(i)) * grad * p.weight.get_or(i, T{1}));
  }
};

// A thread takes a whole row.
template <class S, class T = Computed<S>>
struct MarginTerms {
  using Row = functors::MarginRow<S, T>;
  MarginProblem p;
  FaultReporter bad_target;

  __device__ bool is_sound(const Row& row, int64_t index) const {
    const int64_t* bad = row.bad_target();
    if (bad != nullptr) bad_target.report(*bad, index, p.classes);
    return bad == nullptr;
  }
  __device__ T loss(int64_t index) const {
    const Row row(p, index);
    return is_sound(row, index) ? static_cast<T>(row.loss()) : 0;
  }
  __device__ void write_gradient(int64_t index) const {
    const Row row(p, index);
    if (is_sound(row, index)) row.write_gradient();
  }
};

}  // namespace

void nll_forward(const NllProblem& p) {
  visit_among<float, double>(opmath_dtype(p.scores.dtype), [&]<class T>() {
    fold("nll_loss", nll_job<T>(p), along_rows(1, p.batch * p.inner));
  });
}

void nll_backward(const NllProblem& p) {
  visit_among<float, double>(opmath_dtype(p.scores.dtype), [&]<class T>() {
    launch_threads("nll_loss backward", nll_backward_kernel<T>, p.batch * p.inner, nll_job<T>(p));
  });
}

void element_loss(ElementLoss kind, const ElementLossProblem& p) {
  visit_among<float, double>(p.opmath, [&]<class T>() {
    const ElementTerms<T> terms{kind, p, FaultReporter(functors::raise_not_probabilities)};
    fold("loss", ReducedJob<T, ElementTerms<T>>{terms, p.count, p.reduction, p.out},
         along_rows(1, p.count));
  });
}

void element_loss_backward(ElementLoss kind, const ElementLossProblem& p) {
  visit_among<float, double>(p.opmath, [&]<class T>() {
    launch_threads("loss backward", loss_gradient_kernel<ElementTerms<T>>, p.count,
                   ElementTerms<T>{kind, p, {}}, p.count);
  });
}

void margin_loss(const MarginProblem& p) {
  visit_among<float, double, Half, BFloat16>(p.scores.dtype, [&]<class S>() {
    const MarginTerms<S> terms{p, FaultReporter(functors::raise_bad_margin_target)};
    fold("margin loss", ReducedJob<Computed<S>, MarginTerms<S>>{terms, p.rows, p.reduction, p.loss},
         along_rows(1, p.rows));
  });
}

void margin_loss_backward(const MarginProblem& p) {
  visit_among<float, double, Half, BFloat16>(p.scores.dtype, [&]<class S>() {
    launch_threads("margin loss backward", loss_gradient_kernel<MarginTerms<S>>, p.rows,
                   MarginTerms<S>{p, FaultReporter(functors::raise_bad_margin_target)}, p.rows);
  });
}

}  // namespace at::native::cuda
