/// \file
/// The stubs for losses. Each fuses a loss with its reduction, so that no term is ever stored.
#pragma once

#include <ATen/core/Reduction.h>
#include <ATen/native/stubs/DispatchStub.h>
#include <ATen/native/stubs/RealArray.h>

namespace at::native {

/// Scores with sizes [batch, classes, inner], and a target for each of the [batch, inner].
struct NllProblem {
  int64_t batch;
  int64_t classes;
  int64_t inner;
  int64_t reduction;
  int64_t ignore_index;
  const int64_t* targets;
  RealArray weights;       ///< One for each class; may be absent.
  RealArray scores;        ///< Forward reads these; backward writes their gradients over zeros.
  RealArray loss;          ///< Forward writes it; backward reads its gradient.
  RealArray total_weight;  ///< Forward writes it; backward reads it.
};

inline constinit DispatchStub<const NllProblem&> nll_forward_stub("nll_loss");
inline constinit DispatchStub<const NllProblem&> nll_backward_stub("nll_loss backward");

/// The losses of functors/Losses.h.
enum class ElementLoss : uint8_t { Squared, Huber, Binary, BinaryWithLogits, SoftMargin };

inline const char* name_of(ElementLoss kind) {
  static constexpr const char* kNames[] = {"Squared", "Huber", "Binary", "BinaryWithLogits",
                                           "SoftMargin"};
  return kNames[static_cast<size_t>(kind)];
}

/// Arrays of `count` elements that correspond one to one. Each has a dtype of its own.
struct ElementLossProblem {
  ScalarType opmath;  ///< Float or Double.
  int64_t count;
  int64_t reduction;
  double knee;     ///< For Huber, where the parabola ends.
  double divisor;  ///< For Huber.
  RealArray input;
  RealArray target;
  RealArray weight;      ///< May be absent.
  RealArray pos_weight;  ///< For BinaryWithLogits; may be absent.
  RealArray grad;        ///< Only in backward.
  bool has_one_grad;     ///< Whether `grad` is one number for all the elements.
  RealArray out;         ///< The losses, their mean or their sum, or else the input's gradient.
};

inline constinit DispatchStub<ElementLoss, const ElementLossProblem&> element_loss_stub("loss");
/// BinaryWithLogits has no such kernel, as in PyTorch.
inline constinit DispatchStub<ElementLoss, const ElementLossProblem&> element_loss_backward_stub(
    "loss backward");

/// Rows of scores, with one right class each or a list of them. See functors/Margins.h.
struct MarginProblem {
  bool is_multilabel;
  int64_t rows;
  int64_t classes;  ///< Not 0.
  int64_t reduction;
  bool squares;  ///< Whether each shortfall is squared.
  double margin;
  const int64_t* targets;  ///< One for each row, or if it is multilabel, one for each score.
  RealArray scores;
  RealArray weights;      ///< One for each class; may be absent.
  RealArray is_target;    ///< If it is multilabel. Forward writes it, and backward reads it.
  RealArray loss;         ///< Forward writes it; backward reads its gradient.
  RealArray grad_scores;  ///< Only in backward.
};

inline constinit DispatchStub<const MarginProblem&> margin_loss_stub("margin loss");
inline constinit DispatchStub<const MarginProblem&> margin_loss_backward_stub(
    "margin loss backward");

/// One example of a CtcProblem.
struct CtcExample {
  int64_t frames;
  int64_t labels;
  int64_t first_label;  ///< Where its labels start among the targets.
};

/// Log-probabilities with sizes [frames, batch, classes]. See functors/Ctc.h.
struct CtcProblem {
  int64_t frames;
  int64_t batch;
  int64_t classes;
  int64_t states;  ///< Those of the longest target.
  int64_t blank;
  bool zero_infinity;
  const CtcExample* examples;
  const int64_t* targets;
  RealArray log_probs;
  RealArray loss;            ///< One for each example. Forward writes it, and backward reads it.
  void* log_alpha;           ///< Likewise. [batch, frames, states], in the opmath dtype.
  RealArray grad;            ///< Only in backward: that of each loss.
  RealArray grad_log_probs;  ///< Only in backward.
};

inline constinit DispatchStub<const CtcProblem&> ctc_stub("ctc_loss");
inline constinit DispatchStub<const CtcProblem&> ctc_backward_stub("ctc_loss backward");

}  // namespace at::native
