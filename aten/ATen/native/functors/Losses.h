/// \file
/// The losses that compare each element with its own target, and their slopes in the input.
///
/// Those with a logarithm have vector twins in cpu/simd/LossRows.cpp.
#pragma once

#include <ATen/native/stubs/Losses.h>

#include <cmath>

namespace at::native::functors {

/// The floor under a logarithm in binary_cross_entropy, and under what its slope divides by.
inline constexpr double kLeastLogarithm = -100;
inline constexpr double kLeastSpread = 1e-12;

template <class T>
struct SquaredLoss {
  C10_HOST_DEVICE T loss(T x, T t) const { return (x - t) * (x - t); }
  C10_HOST_DEVICE T slope(T x, T t) const { return 2 * (x - t); }
};

/// Half the square of a distance up to `knee`, and from there on the line that touches that, all
/// over `divisor`. With a divisor of 0 it is the distance itself, which is smooth_l1_loss's limit.
template <class T>
struct HuberLoss {
  T knee;
  T divisor;

  C10_HOST_DEVICE T loss(T x, T t) const {
    const T distance = std::abs(x - t);
    const T within = distance < knee ? distance : knee;
    return divisor == 0 ? distance : (distance - within / 2) * within / divisor;
  }
  C10_HOST_DEVICE T slope(T x, T t) const {
    const T error = x - t;
    if (divisor == 0) return error > 0 ? 1 : error < 0 ? -1 : error;
    return (error > knee ? knee : error < -knee ? -knee : error) / divisor;
  }
};

/// -t log(p) - (1 - t) log(1 - p)
template <class T>
struct BinaryLoss {
  C10_HOST_DEVICE static bool is_probability(T p) { return p >= 0 && p <= 1; }
  C10_HOST_DEVICE static T at_least(T x, T least) { return x < least ? least : x; }

  C10_HOST_DEVICE T loss(T p, T t) const {
    return (t - 1) * at_least(std::log1p(-p), kLeastLogarithm) -
           t * at_least(std::log(p), kLeastLogarithm);
  }
  C10_HOST_DEVICE T slope(T p, T t) const { return (p - t) / at_least(p * (1 - p), kLeastSpread); }
};

/// log(sigmoid(x)), whose exponential never overflows.
template <class T>
C10_HOST_DEVICE T log_of_sigmoid(T x) {
  return (x < 0 ? x : T{0}) - std::log1p(std::exp(-std::abs(x)));
}

/// BinaryLoss of sigmoid(x). The logarithm of 1 - sigmoid(x) is that of sigmoid(x), less x.
template <class T>
struct BinaryWithLogitsLoss {
  C10_HOST_DEVICE T loss(T x, T t, T pos_weight) const {
    const T log_yes = log_of_sigmoid(x);
    return (t - 1) * (log_yes - x) - t * pos_weight * log_yes;
  }
};

/// log(1 + exp(-x t))
template <class T>
struct SoftMarginLoss {
  C10_HOST_DEVICE T loss(T x, T t) const { return -log_of_sigmoid(x * t); }
  C10_HOST_DEVICE T slope(T x, T t) const { return -t / (1 + std::exp(x * t)); }
};

/// What a sum of losses, or a gradient, is divided by.
C10_HOST_DEVICE inline double divisor_of(int64_t reduction, int64_t count) {
  return reduction == Reduction::Mean ? static_cast<double>(count) : 1;
}

/// \name The errors that kernels find in their data
/// A CUDA kernel reports the numbers, and the host raises them later.
/// @{
/// The target, its row, and the count of classes.
[[noreturn]] inline void raise_bad_target(const int64_t* values) {
  C10_THROW_ERROR(IndexError, "the target ", values[0], " in row ", values[1],
                  " is not one of the ", values[2], " classes");
}
/// The same for the margin losses, where PyTorch's error is not an IndexError.
[[noreturn]] inline void raise_bad_margin_target(const int64_t* values) {
  C10_THROW_ERROR(Error, "the target ", values[0], " in row ", values[1], " is not one of the ",
                  values[2], " classes");
}
/// Whether it is the target that holds the bad element, and not the input.
[[noreturn]] inline void raise_not_probabilities(const int64_t* values) {
  C10_THROW_ERROR(Error, "`", values[0] != 0 ? "target" : "input",
                  "` should hold probabilities, but it has an element that is NaN "
                  "or does not lie from 0 to 1");
}
/// @}

}  // namespace at::native::functors
