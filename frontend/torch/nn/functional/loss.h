/// \file
/// The loss functions, and the settings that they share with their modules.
#pragma once

#include <torch/arg.h>
#include <torch/enum.h>
#include <torch/types.h>

namespace torch::nn {
namespace impl {
using reduction_t = std::variant<enumtype::kNone, enumtype::kMean, enumtype::kSum>;
}  // namespace impl

/// The settings of L1Loss.
struct L1LossOptions {
  using reduction_t = impl::reduction_t;  ///< The reductions.

  /// With the mean as its reduction.
  L1LossOptions() = default;
  /// With this reduction.
  template <enumtype::Choice Choice>
  L1LossOptions(Choice choice) : reduction_(choice) {}

  /// What becomes of the single losses.
  TORCH_ARG(reduction_t, reduction) = kMean;
};

/// The settings of MSELoss.
struct MSELossOptions {
  using reduction_t = impl::reduction_t;  ///< The reductions.

  /// With the mean as its reduction.
  MSELossOptions() = default;
  /// With this reduction.
  template <enumtype::Choice Choice>
  MSELossOptions(Choice choice) : reduction_(choice) {}

  /// What becomes of the single losses.
  TORCH_ARG(reduction_t, reduction) = kMean;
};

/// The settings of SmoothL1Loss.
struct SmoothL1LossOptions {
  using reduction_t = impl::reduction_t;  ///< The reductions.

  /// With the mean as its reduction.
  SmoothL1LossOptions() = default;
  /// With this reduction.
  template <enumtype::Choice Choice>
  SmoothL1LossOptions(Choice choice) : reduction_(choice) {}

  /// What becomes of the single losses.
  TORCH_ARG(reduction_t, reduction) = kMean;
  /// The error at which it turns from square to straight; 1 if unset.
  TORCH_ARG(std::optional<double>, beta);
};

/// The settings of HuberLoss.
struct HuberLossOptions {
  using reduction_t = impl::reduction_t;  ///< The reductions.

  /// With the mean as its reduction.
  HuberLossOptions() = default;
  /// With this reduction.
  template <enumtype::Choice Choice>
  HuberLossOptions(Choice choice) : reduction_(choice) {}

  /// What becomes of the single losses.
  TORCH_ARG(reduction_t, reduction) = kMean;
  /// The error at which it turns from square to straight.
  TORCH_ARG(double, delta) = 1.0;
};

/// The settings of KLDivLoss.
struct KLDivLossOptions {
  using reduction_t = std::variant<enumtype::kNone, enumtype::kBatchMean, enumtype::kSum,
                                   enumtype::kMean>;  ///< The reductions.

  /// With the mean as its reduction.
  KLDivLossOptions() = default;
  /// With this reduction.
  template <enumtype::Choice Choice>
  KLDivLossOptions(Choice choice) : reduction_(choice) {}

  /// What becomes of the single losses.
  TORCH_ARG(reduction_t, reduction) = kMean;
  /// Whether the target holds logarithms too.
  TORCH_ARG(bool, log_target) = false;
};

/// The settings of BCELoss.
struct BCELossOptions {
  using reduction_t = impl::reduction_t;  ///< The reductions.

  /// What becomes of the single losses.
  TORCH_ARG(reduction_t, reduction) = kMean;
  /// A factor for each element's loss.
  TORCH_ARG(Tensor, weight);
};

/// The settings of BCEWithLogitsLoss.
struct BCEWithLogitsLossOptions {
  using reduction_t = impl::reduction_t;  ///< The reductions.

  /// What becomes of the single losses.
  TORCH_ARG(reduction_t, reduction) = kMean;
  /// A factor for each element's loss.
  TORCH_ARG(Tensor, weight);
  /// A factor for the positive examples of each class.
  TORCH_ARG(Tensor, pos_weight);
};

/// The settings of NLLLoss.
struct NLLLossOptions {
  using reduction_t = impl::reduction_t;  ///< The reductions.

  /// What becomes of the single losses.
  TORCH_ARG(reduction_t, reduction) = kMean;
  /// A factor for each class.
  TORCH_ARG(Tensor, weight);
  /// A target that counts for nothing.
  TORCH_ARG(int64_t, ignore_index) = -100;
};

/// The settings of CrossEntropyLoss.
struct CrossEntropyLossOptions {
  using reduction_t = impl::reduction_t;  ///< The reductions.

  /// What becomes of the single losses.
  TORCH_ARG(reduction_t, reduction) = kMean;
  /// A factor for each class.
  TORCH_ARG(Tensor, weight);
  /// A target that counts for nothing.
  TORCH_ARG(int64_t, ignore_index) = -100;
  /// The share of each target that is spread over all classes.
  TORCH_ARG(double, label_smoothing) = 0.0;
};

namespace functional {

/// \name The settings of the functions
/// @{
using L1LossFuncOptions = L1LossOptions;
using MSELossFuncOptions = MSELossOptions;
using SmoothL1LossFuncOptions = SmoothL1LossOptions;
using HuberLossFuncOptions = HuberLossOptions;
using KLDivFuncOptions = KLDivLossOptions;
using BinaryCrossEntropyFuncOptions = BCELossOptions;
using BinaryCrossEntropyWithLogitsFuncOptions = BCEWithLogitsLossOptions;
using NLLLossFuncOptions = NLLLossOptions;
using CrossEntropyFuncOptions = CrossEntropyLossOptions;
/// @}

/// The absolute difference.
Tensor l1_loss(const Tensor& input, const Tensor& target, const L1LossFuncOptions& options = {});
/// The squared difference.
Tensor mse_loss(const Tensor& input, const Tensor& target, const MSELossFuncOptions& options = {});
/// The absolute difference, rounded off near zero.
Tensor smooth_l1_loss(const Tensor& input, const Tensor& target,
                      const SmoothL1LossFuncOptions& options = {});
/// Half the squared difference near zero, and a straight line further out.
Tensor huber_loss(const Tensor& input, const Tensor& target,
                  const HuberLossFuncOptions& options = {});
/// The Kullback-Leibler divergence, from logarithms of probabilities.
Tensor kl_div(const Tensor& input, const Tensor& target, const KLDivFuncOptions& options = {});
/// The cross entropy of yes-or-no answers, from probabilities.
Tensor binary_cross_entropy(const Tensor& input, const Tensor& target,
                            const BinaryCrossEntropyFuncOptions& options = {});
/// The cross entropy of yes-or-no answers, from logits.
Tensor binary_cross_entropy_with_logits(
    const Tensor& input, const Tensor& target,
    const BinaryCrossEntropyWithLogitsFuncOptions& options = {});
/// Minus the input at the target class, which is the cross entropy from logarithms.
Tensor nll_loss(const Tensor& input, const Tensor& target, const NLLLossFuncOptions& options = {});
/// The cross entropy from logits. The target holds classes, or probabilities of them.
Tensor cross_entropy(const Tensor& input, const Tensor& target,
                     const CrossEntropyFuncOptions& options = {});
/// smooth_l1_loss(), with a `beta` that `options` must leave unset.
Tensor smooth_l1_loss(const Tensor& input, const Tensor& target,
                      const SmoothL1LossFuncOptions& options, double beta);

}  // namespace functional
}  // namespace torch::nn
