/// \file
/// Finds the steps of a training run, in a program that does not mark them.
///
/// Note [A step ends when the optimizer returns]
/// Every training loop has one thing in common: the optimizer's `step()`. So a step runs from one
/// return of that to the next. If there are several optimizers, the first to step *leads*, and the
/// others' updates fall inside its steps. One that steps twice while the leader does not takes the
/// lead. An optimizer is known by its first parameter, so a new one over the same model carries on.
/// A program that calls end_step() marks its steps itself from then on. See \ref book_tracing.
///
/// In PyTorch: `KinetoStepTracker`, torch/autograd/profiler.py.
#pragma once

#include <c10/trace/Recorder.h>

namespace c10::impl::trace {

/// Lasts for one call of an optimizer's `step()`. Make one only if has_listeners().
class OptimizerStep {
 public:
  explicit OptimizerStep(std::string_view name, Source source = Source::here());
  OptimizerStep(const OptimizerStep&) = delete;
  OptimizerStep& operator=(const OptimizerStep&) = delete;
  ~OptimizerStep();

  /// The call has returned. Says whether that ended a step, which one inside another never does.
  bool finish(const TensorImpl* first_parameter);
  /// The call has failed.
  void fail();

 private:
  void leave(const Entry& more_fields);

  Span span_;
  bool is_inside_ = true;
};

/// Ends a step if the optimizer of this parameter leads, and says whether it does.
bool note_update(const TensorImpl* first_parameter);
/// Ends a step, on the program's word.
void end_step();

/// Says what is called after each step, once the listeners have heard and with no lock held.
void set_after_step(void (*after)());

}  // namespace c10::impl::trace
