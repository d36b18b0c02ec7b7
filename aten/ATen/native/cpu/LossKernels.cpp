// The losses of single elements and of rows of scores. Their sums are kept in doubles.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/FixedParts.h>
#include <ATen/native/cpu/LossKernels.h>
#include <ATen/native/cpu/WideArray.h>
#include <ATen/native/cpu/simd/LossRows.h>
#include <ATen/native/functors/Margins.h>

#include <functional>

namespace at::native::cpu {
namespace {

using functors::divisor_of;

// Calls `visitor` with the type in which reals of `dtype` are stored, and the one to compute in.
template <class Visitor>
auto visit_real(ScalarType dtype, const Visitor& visitor) {
  if (dtype == kFloat) return visitor.template operator()<float, float>();
  if (dtype == kDouble) return visitor.template operator()<double, double>();
  if (dtype == kHalf) return visitor.template operator()<Half, float>();
  return visitor.template operator()<BFloat16, float>();
}

// Calls `visit(target's index, score, weight)` for those of these targets that are not ignored.
template <class S, class T, class Visit>
void for_each_target(const NllProblem& p, int64_t begin, int64_t end, Visit visit) {
  if (begin == end) return;
  const S* weights = static_cast<const S*>(p.weights.data);
  S* scores = static_cast<S*>(p.scores.data);
  const int64_t classes = p.classes, inner = p.inner;
  int64_t start = begin / inner * classes * inner;
  for (int64_t at = begin, within = begin % inner; at < end; ++at) {
    const int64_t target = p.targets[at];
    if (target != p.ignore_index) {
      if (C10_UNLIKELY(target < 0 || target >= classes)) {
        const int64_t facts[] = {target, at, classes};
        functors::raise_bad_target(facts);
      }
      visit(at, scores[start + target * inner + within],
            weights != nullptr ? static_cast<T>(weights[target]) : T{1});
    }
    if (++within == inner) {
      within = 0;
      start += classes * inner;
    }
  }
}

// Each target reads a line of the cache of its own.
constexpr int64_t kTargetGrain = internal::GRAIN_SIZE / 8;

struct WeightedSum {
  void operator+=(WeightedSum more) {
    losses += more.losses;
    weights += more.weights;
  }
  double losses = 0;
  double weights = 0;
};

template <class S, class T>
void nll_forward(const NllProblem& p) {
  const auto sum_targets = [&](int64_t begin, int64_t end) {
    WeightedSum sum;
    S* losses = p.reduction == Reduction::None ? static_cast<S*>(p.loss.data) : nullptr;
    if (losses != nullptr) std::fill(losses + begin, losses + end, S(0));
    for_each_target<S, T>(p, begin, end, [&](int64_t at, T score, T weight) {
      if (losses != nullptr) {
        losses[at] = -score * weight;
      } else {
        sum += {-score * weight, weight};
      }
    });
    return sum;
  };
  const WeightedSum sum = sum_of_parts(p.batch * p.inner, kTargetGrain, sum_targets);
  if (p.reduction != Reduction::None)
    p.loss.set(0, p.reduction == Reduction::Mean ? sum.losses / sum.weights : sum.losses);
  p.total_weight.set(0, sum.weights);
}

template <class S, class T>
void nll_backward(const NllProblem& p) {
  const S* grad = static_cast<const S*>(p.loss.data);
  const T divisor = p.reduction == Reduction::Mean ? p.total_weight.get<T>(0) : 1;
  parallel_for(0, p.batch * p.inner, kTargetGrain, [&](int64_t begin, int64_t end) {
    for_each_target<S, T>(p, begin, end, [&](int64_t at, S& score_grad, T weight) {
      const auto own = static_cast<T>(grad[p.reduction == Reduction::None ? at : 0]);
      score_grad = -own / divisor * weight;
    });
  });
}

// Works through the elements a tile at a time, so that a term goes no further than the first cache.
template <class T>
class ElementTiles {
 public:
  ElementTiles(ElementLoss kind, const ElementLossProblem& problem) : kind_(kind), p_(problem) {}

  // Writes these losses, or if they are to be reduced, returns their sum.
  double forward(int64_t begin, int64_t end) {
    double total = 0;
    for (int64_t at = begin; at < end; at += kTile) {
      const int64_t n = std::min(kTile, end - at);
      T* losses = p_.reduction == Reduction::None ? out_.target(at, tiles_[0]) : tiles_[0];
      rows_.losses(kind_, p_, losses, input_.read(at, n, tiles_[1]), target_.read(at, n, tiles_[2]),
                   pos_weight_.read(at, n, tiles_[3]), n);
      if (p_.weight) rows_.weigh(losses, weight_.read(at, n, tiles_[1]), n);
      if (p_.reduction == Reduction::None) {
        out_.commit(at, n, losses);
      } else {
        total += rows_.sum(losses, n);
      }
    }
    return total;
  }

  void backward(int64_t begin, int64_t end) {
    const double grad = p_.has_one_grad ? p_.grad.get<double>(0) : 1;
    const auto scale = static_cast<T>(grad / divisor_of(p_.reduction, p_.count));
    for (int64_t at = begin; at < end; at += kTile) {
      const int64_t n = std::min(kTile, end - at);
      T* slopes = out_.target(at, tiles_[0]);
      rows_.slopes(kind_, p_, slopes, input_.read(at, n, tiles_[1]), target_.read(at, n, tiles_[2]),
                   scale, n);
      if (p_.weight) rows_.weigh(slopes, weight_.read(at, n, tiles_[1]), n);
      if (!p_.has_one_grad) rows_.weigh(slopes, grad_.read(at, n, tiles_[1]), n);
      out_.commit(at, n, slopes);
    }
  }

 private:
  static constexpr int64_t kTile = 1024;

  ElementLoss kind_;
  const ElementLossProblem& p_;
  const simd::LossRows<T>& rows_ = simd::loss_rows<T>();
  WideArray<T> input_{p_.input};
  WideArray<T> target_{p_.target};
  WideArray<T> weight_{p_.weight};
  WideArray<T> pos_weight_{p_.pos_weight};
  WideArray<T> grad_{p_.grad};
  WideArray<T> out_{p_.out};
  alignas(64) T tiles_[4][kTile];
};

int64_t grain_of(ElementLoss kind) {
  const bool is_arithmetic = kind == ElementLoss::Squared || kind == ElementLoss::Huber;
  return internal::GRAIN_SIZE / (is_arithmetic ? 1 : 8);
}

void element_loss_kernel(ElementLoss kind, const ElementLossProblem& p) {
  const double total = sum_of_parts(p.count, grain_of(kind), [&](int64_t begin, int64_t end) {
    if (p.opmath == kDouble) return ElementTiles<double>(kind, p).forward(begin, end);
    return ElementTiles<float>(kind, p).forward(begin, end);
  });
  if (p.reduction != Reduction::None) p.out.set(0, total / divisor_of(p.reduction, p.count));
}

void element_loss_backward_kernel(ElementLoss kind, const ElementLossProblem& p) {
  parallel_for(0, p.count, grain_of(kind), [&](int64_t begin, int64_t end) {
    if (p.opmath == kDouble) return ElementTiles<double>(kind, p).backward(begin, end);
    ElementTiles<float>(kind, p).backward(begin, end);
  });
}

// Forward returns the sum of the losses of these rows.
template <class S, class T>
double margin_rows(const MarginProblem& p, int64_t begin, int64_t end) {
  double total = 0;
  for (int64_t index = begin; index < end; ++index) {
    const functors::MarginRow<S, T> row(p, index);
    if (const int64_t* bad = row.bad_target()) {
      const int64_t facts[] = {*bad, index, p.classes};
      functors::raise_bad_margin_target(facts);
    }
    if (p.grad_scores) {
      row.write_gradient();
    } else if (p.reduction == Reduction::None) {
      p.loss.set(index, row.loss());
    } else {
      total += row.loss();
    }
  }
  return total;
}

double run_margin_rows(const MarginProblem& p) {
  const auto rows =
      visit_real(p.scores.dtype, []<class S, class T>() { return &margin_rows<S, T>; });
  return sum_of_parts(p.rows, 1 + internal::GRAIN_SIZE / 4 / p.classes,
                      [&](int64_t begin, int64_t end) { return rows(p, begin, end); });
}

void margin_loss_kernel(const MarginProblem& p) {
  const double total = run_margin_rows(p);
  if (p.reduction != Reduction::None) p.loss.set(0, total / divisor_of(p.reduction, p.rows));
}

void margin_loss_backward_kernel(const MarginProblem& p) { run_margin_rows(p); }

void nll_forward_kernel(const NllProblem& p) {
  visit_real(p.scores.dtype, [&]<class S, class T>() { nll_forward<S, T>(p); });
}

void nll_backward_kernel(const NllProblem& p) {
  visit_real(p.scores.dtype, [&]<class S, class T>() { nll_backward<S, T>(p); });
}

}  // namespace

void register_loss_kernels() {
  nll_forward_stub.set_kernel(kCPU, nll_forward_kernel);
  nll_backward_stub.set_kernel(kCPU, nll_backward_kernel);
  element_loss_stub.set_kernel(kCPU, element_loss_kernel);
  element_loss_backward_stub.set_kernel(kCPU, element_loss_backward_kernel);
  margin_loss_stub.set_kernel(kCPU, margin_loss_kernel);
  margin_loss_backward_stub.set_kernel(kCPU, margin_loss_backward_kernel);
  ctc_stub.set_kernel(kCPU, ctc_kernel);
  ctc_backward_stub.set_kernel(kCPU, ctc_backward_kernel);
}

}  // namespace at::native::cpu
