/// \file
/// Tells a trace how a loop over several tensors was planned.
#pragma once

#include <ATen/LoopPlan.h>
#include <ATen/core/TensorBody.h>
#include <c10/trace/Recorder.h>

namespace at::impl {

struct PlanReport {
  const char* planner;
  const LoopPlan& plan;
  IntArrayRef sizes;        ///< To which the operands broadcast.
  TensorList operands;      ///< The outputs, then the inputs.
  size_t outputs;           ///< How many.
  uint64_t unpromoted = 0;  ///< A bit for each operand that has no say in the dtype.
  bool to_float = false;    ///< Whether integers are turned into reals.
};

C10_COLD void report_plan(const PlanReport& report,
                          c10::impl::trace::Source place = c10::impl::trace::Source::here());

}  // namespace at::impl
