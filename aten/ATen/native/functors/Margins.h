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
      for (int64_t c = 0; c < p_.classes; ++c) {
        const T gap = shortfall(right_[k], c);
        total += p_.squares ? gap * gap : gap;
      }
    }
    return total * factor();
  }

  /// Writes this row of `grad_scores`. Each element is summed apart and is rounded once.
  C10_HOST_DEVICE void write_gradient() const {
    const double scale = p_.loss.get<T>(p_.reduction == Reduction::None ? row_ : 0) * factor() /
                         divisor_of(p_.reduction, p_.rows);
    S* out = static_cast<S*>(p_.grad_scores.data) + start_;
    for (int64_t c = 0; c < p_.classes; ++c) {
      T pull = 0;
      for (int64_t k = 0; k < listed_; ++k) pull += slope(right_[k], c);
      out[c] = S(static_cast<T>(pull * scale));
    }
    for (int64_t k = 0; k < listed_; ++k) {
      double pull = 0;
      for (int64_t c = 0; c < p_.classes; ++c) pull += slope(right_[k], c);
      int64_t repeats = 0;  // A class that is listed twice counts twice.
      for (int64_t other = 0; other < listed_; ++other) repeats += right_[other] == right_[k];
      out[right_[k]] = S(static_cast<T>(-pull * static_cast<double>(repeats) * scale));
    }
  }

 private:
  C10_HOST_DEVICE S* marks() const { return static_cast<S*>(p_.is_target.data) + start_; }
  C10_HOST_DEVICE T score(int64_t c) const {
    return static_cast<T>(static_cast<const S*>(p_.scores.data)[start_ + c]);
  }
  C10_HOST_DEVICE double factor() const {
    const double weight = p_.weights ? p_.weights.get<double>(*right_) : 1;
    return weight / static_cast<double>(p_.classes);
  }

  // It is 0 if `other` is a right class too, and it keeps a NaN.
  C10_HOST_DEVICE T shortfall(int64_t right, int64_t other) const {
    const bool is_right = p_.is_multilabel ? static_cast<T>(marks()[other]) != 0 : other == right;
    const T gap = static_cast<T>(p_.margin) - score(right) + score(other);
    return is_right || gap < 0 ? 0 : gap;
  }
  C10_HOST_DEVICE T slope(int64_t right, int64_t other) const {
    const T gap = shortfall(right, other);
    return p_.squares ? 2 * gap : static_cast<T>(gap > 0);
  }

  const MarginProblem& p_;
  int64_t row_;
  int64_t start_;
  const int64_t* right_;
  int64_t listed_ = 0;
};

}  // namespace at::native::functors
