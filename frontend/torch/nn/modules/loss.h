/// \file
/// The loss functions as modules. Each `forward` takes an input and a target.
#pragma once

#include <torch/nn/functional/loss.h>
#include <torch/nn/impl/Stateless.h>

namespace torch::nn {
namespace impl {
template <class Options, Tensor (*Function)(const Tensor&, const Tensor&, const Options&)>
using Loss = Stateless<Options, Function, Tensor>;
}  // namespace impl

/// The absolute difference.
struct L1LossImpl : Cloneable<L1LossImpl, impl::Loss<L1LossOptions, functional::l1_loss>> {
  using Cloneable::Cloneable;
};
using L1Loss = ModuleHolder<L1LossImpl>;  ///< Its holder.

/// The squared difference.
struct MSELossImpl : Cloneable<MSELossImpl, impl::Loss<MSELossOptions, functional::mse_loss>> {
  using Cloneable::Cloneable;
};
using MSELoss = ModuleHolder<MSELossImpl>;  ///< Its holder.

/// The absolute difference, rounded off near zero.
struct SmoothL1LossImpl
    : Cloneable<SmoothL1LossImpl, impl::Loss<SmoothL1LossOptions, functional::smooth_l1_loss>> {
  using Cloneable::Cloneable;
  void pretty_print(std::ostream& out) const override;
};
using SmoothL1Loss = ModuleHolder<SmoothL1LossImpl>;  ///< Its holder.

/// Half the squared difference near zero, and a straight line further out.
struct HuberLossImpl
    : Cloneable<HuberLossImpl, impl::Loss<HuberLossOptions, functional::huber_loss>> {
  using Cloneable::Cloneable;
  void pretty_print(std::ostream& out) const override;
};
using HuberLoss = ModuleHolder<HuberLossImpl>;  ///< Its holder.

/// The Kullback-Leibler divergence, from logarithms of probabilities.
struct KLDivLossImpl : Cloneable<KLDivLossImpl, impl::Loss<KLDivLossOptions, functional::kl_div>> {
  using Cloneable::Cloneable;
};
using KLDivLoss = ModuleHolder<KLDivLossImpl>;  ///< Its holder.

/// The cross entropy of yes-or-no answers, from probabilities.
struct BCELossImpl
    : Cloneable<BCELossImpl, impl::Loss<BCELossOptions, functional::binary_cross_entropy>> {
  /// With these settings.
  explicit BCELossImpl(BCELossOptions settings = {});
  void reset() override;

  Tensor weight;  ///< That of the options, as a buffer.
};
using BCELoss = ModuleHolder<BCELossImpl>;  ///< Its holder.

/// The cross entropy of yes-or-no answers, from logits.
struct BCEWithLogitsLossImpl
    : Cloneable<BCEWithLogitsLossImpl, impl::Loss<BCEWithLogitsLossOptions,
                                                  functional::binary_cross_entropy_with_logits>> {
  /// With these settings.
  explicit BCEWithLogitsLossImpl(BCEWithLogitsLossOptions settings = {});
  void reset() override;

  Tensor weight;      ///< That of the options, as a buffer.
  Tensor pos_weight;  ///< That of the options, as a buffer.
};
using BCEWithLogitsLoss = ModuleHolder<BCEWithLogitsLossImpl>;  ///< Its holder.

/// Minus the input at the target class, which is the cross entropy from logarithms.
struct NLLLossImpl : Cloneable<NLLLossImpl, impl::Loss<NLLLossOptions, functional::nll_loss>> {
  /// With these settings.
  explicit NLLLossImpl(NLLLossOptions settings = {});
  void reset() override;

  Tensor weight;  ///< That of the options, as a buffer.
};
using NLLLoss = ModuleHolder<NLLLossImpl>;  ///< Its holder.

/// The cross entropy from logits. The target holds classes, or probabilities of them.
struct CrossEntropyLossImpl
    : Cloneable<CrossEntropyLossImpl,
                impl::Loss<CrossEntropyLossOptions, functional::cross_entropy>> {
  /// With these settings.
  explicit CrossEntropyLossImpl(CrossEntropyLossOptions settings = {});
  void reset() override;

  Tensor weight;  ///< That of the options, as a buffer.
};
using CrossEntropyLoss = ModuleHolder<CrossEntropyLossImpl>;  ///< Its holder.

}  // namespace torch::nn
