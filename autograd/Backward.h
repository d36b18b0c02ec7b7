/// \file
/// The two ways to start a backward pass. Programs include this through `<torch/torch.h>`.
#pragma once

#include <autograd/Node.h>

#include <optional>

namespace torch::autograd {

/// Adds the gradients of `tensors` to the `grad()` of every leaf that they came from.
///
/// \param tensors What to differentiate.
/// \param grad_tensors A weight for each element of each. One that has a single element needs none.
/// \param retain_graph Whether saved tensors are kept for another pass. By default, `create_graph`.
/// \param create_graph Whether the pass is itself recorded, for higher derivatives.
/// \param inputs If there are any, only these get a gradient.
void backward(const variable_list& tensors, const variable_list& grad_tensors = {},
              std::optional<bool> retain_graph = std::nullopt, bool create_graph = false,
              const variable_list& inputs = {});

/// Returns the gradient of `outputs` at each of `inputs`, and changes no leaf's `grad()`. An input
/// that the outputs do not depend on is an error, or with `allow_unused` gets an undefined tensor.
/// The other arguments are those of backward().
variable_list grad(const variable_list& outputs, const variable_list& inputs,
                   const variable_list& grad_outputs = {},
                   std::optional<bool> retain_graph = std::nullopt, bool create_graph = false,
                   bool allow_unused = false);

}  // namespace torch::autograd
