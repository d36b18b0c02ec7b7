/// \file
/// Finds how far to move along a line on which the loss at first falls.
///
/// A good length meets the strong Wolfe conditions: the loss has fallen by a share of what its
/// first slope promised, and the slope has flattened. The method is that of Nocedal and Wright,
/// Numerical Optimization, section 3.5.
#pragma once

#include <ATen/core/TensorBody.h>
#include <c10/util/FunctionRef.h>

namespace torch::optim::impl {

/// What is known at one place on the line.
struct Probe {
  double length = 0;
  double loss = 0;
  double slope = 0;  ///< Of the loss, along the line.
  at::Tensor gradient;
};

/// A probe that meets the conditions, or else the lowest that was found. `reach` is the most that a
/// parameter changes for each unit of length.
Probe search_line(const Probe& start, double first_length, double reach,
                  c10::function_ref<Probe(double length)> probe_at);

}  // namespace torch::optim::impl
