/// \file
/// The loss of one row of scores in which each right class should lead each wrong one by a margin.
///
/// It is the sum, over those pairs, of the shortfall max(0, margin - right + wrong) or its square,
/// over the count of classes. No pair is ever stored.
#pragma once

#include <ATen/native/functors/Losses.h>

namespace at::native::functors {

/// `S` is the type in which the scores are stored, and `T` the one that is computed in.
template <class S, class T>
class MarginRow {
 public:
  C10_HOST_DEVICE MarginRow(const MarginProblem& problem, int64_t row)
      : p_(problem),
        row_(row),
        start_(row * problem.classes),
        right_(problem.targets + (problem.is_multilabel ? start_ : row)) {
    // A list of classes ends at the first -1.
    while (p_.is_multilabel && listed_ < p_.classes && right_[listed_] >= 0) ++listed_;
    if (!p_.is_multilabel) listed_ = 1;
  }

  /// A target that is no class, or null. Nothing else may be called if there is one.
  C10_HOST_DEVICE const int64_t* bad_target() const {
    const int64_t least = p_.is_multilabel ? -1 : 0;
    for (int64_t k = 0; k < (p_.is_multilabel ? p_.classes : 1); ++k) {
      if (right_[k] < least || right_[k] >= p_.classes) return right_ + k;
    }
    return nullptr;
  }

  /// It also writes this row of `is_target`.
  C10_HOST_DEVICE double loss() const {
    if (p_.is_multilabel) {
      for (int64_t c = 0; c < p_.classes; ++c) marks()[c] = S(0);
      for (int64_t k = 0; k < listed_; ++k) marks()[right_[k]] = S(1);
    }
    double total = 0;
    for (int64_t k = 0; k < listed_; ++k) {
      total += sum_over_wrong(right_[k],
                              [squares = p_.squares](T gap) { return gap * (squares ? gap : 1); });
    }
    return total * factor();
  }

  /// Writes this row of `grad_scores`. Each element is summed apart and is rounded once.
  C10_HOST_DEVICE void write_gradient() const {
    const double scale = p_.loss.get<T>(p_.reduction == Reduction::None ? row_ : 0) * factor() /
                         divisor_of(p_.reduction, p_.rows);
    S* out = static_cast<S*>(p_.grad_scores.data) + start_;
    const auto slope = [squares = p_.squares](T gap) {
      return squares ? 2 * gap : gap > 0 ? T{1} : T{0};
    };

    // A wrong class is pulled down by each right one that it comes near.
    for (int64_t first = 0; first < p_.classes; first += kBlock) {
      const int64_t count = block_from(first);
      T pulls[kBlock] = {};
      for (int64_t k = 0; k < listed_; ++k) add_terms(pulls, right_[k], first, count, slope);
      for (int64_t i = 0; i < count; ++i) out[first + i] = S(pulls[i] * static_cast<T>(scale));
    }
    // A right class is pulled up by all of those.
    for (int64_t k = 0; k < listed_; ++k) {
      const double pull = sum_over_wrong(right_[k], slope);
      int64_t repeats = 0;  // A class that is listed twice counts twice.
      for (int64_t other = 0; other < listed_; ++other) repeats += right_[other] == right_[k];
      out[right_[k]] = S(static_cast<T>(-pull * static_cast<double>(repeats) * scale));
    }
  }

 private:
  // Classes are taken so many at a time, in loops that a compiler can vectorise.
  static constexpr int64_t kBlock = 32;

  C10_HOST_DEVICE int64_t block_from(int64_t first) const {
    return p_.classes - first < kBlock ? p_.classes - first : kBlock;
  }
  C10_HOST_DEVICE S* marks() const { return static_cast<S*>(p_.is_target.data) + start_; }
  C10_HOST_DEVICE T score(int64_t c) const {
    return static_cast<T>(static_cast<const S*>(p_.scores.data)[start_ + c]);
  }
  C10_HOST_DEVICE double factor() const {
    const double weight = p_.weights ? p_.weights.get<double>(*right_) : 1;
    return weight / static_cast<double>(p_.classes);
  }

  // Adds `term(shortfall)` to the sum for each wrong class of a block. A shortfall keeps a NaN.
  template <class Term>
  C10_HOST_DEVICE void add_terms(T* sums, int64_t right, int64_t first, int64_t count,
                                 Term term) const {
    const T lead = static_cast<T>(p_.margin) - score(right);
    const S* marked = p_.is_multilabel ? marks() + first : nullptr;
    const int own = right >= first && right < first + count ? static_cast<int>(right - first) : -1;
    for (int i = 0; i < static_cast<int>(count); ++i) {
      const bool is_right = marked != nullptr ? static_cast<T>(marked[i]) != 0 : i == own;
      const T gap = lead + score(first + i);
      const T value = term(gap < 0 ? 0 : gap);
      sums[i] += is_right ? 0 : value;
    }
  }

  template <class Term>
  C10_HOST_DEVICE double sum_over_wrong(int64_t right, Term term) const {
    double total = 0;
    for (int64_t first = 0; first < p_.classes;) {
      // So few terms join each sum that a T is enough. See Note [Long sums].
      const int64_t width = block_from(first);
      T sums[kBlock] = {};
      for (int round = 0; round < 32 && first < p_.classes; ++round, first += kBlock) {
        add_terms(sums, right, first, block_from(first), term);
      }
      for (int64_t i = 0; i < width; ++i) total += sums[i];
    }
    return total;
  }

  const MarginProblem& p_;
  int64_t row_;
  int64_t start_;
  const int64_t* right_;
  int64_t listed_ = 0;
};

}  // namespace at::native::functors
