/// \file
/// Holds the gradients that autograd gives to finite differences.
///
///     const Tensor x = torch::randn({3}, torch::dtype(torch::kDouble).requires_grad(true));
///     torch::autograd::gradcheck([](const variable_list& in) { return Cube::apply(in[0]); }, {x});
///
/// It works out every derivative both ways, which takes two calls for each element of the inputs
/// and a backward pass for each element of the results. So use small tensors, of Double, at points
/// where the function is smooth.
///
/// In PyTorch these exist only in Python: torch/autograd/gradcheck.py.
#pragma once

#include <autograd/Node.h>

namespace torch::autograd {

/// How the two derivatives are compared.
struct GradCheckOptions {
  double eps = 1e-6;            ///< How far an element is moved to each side.
  double atol = 1e-5;           ///< The difference that is always allowed.
  double rtol = 1e-3;           ///< What is allowed beyond that, as a share of the derivative.
  bool raise_exception = true;  ///< Whether a mismatch throws, or only gives false.
};

/// The function to check. It maps a list of tensors to a tensor or to a list.
class GradCheckFunction {
 public:
  /// Holds a copy of `function`.
  template <std::invocable<const variable_list&> Function>
  GradCheckFunction(Function function)
      : function_([function = std::move(function)](const variable_list& inputs) {
          return variable_list{function(inputs)};
        }) {}

  /// Calls it.
  variable_list operator()(const variable_list& inputs) const { return function_(inputs); }

 private:
  std::function<variable_list(const variable_list&)> function_;
};

/// Whether the derivative of each real result, at each of `inputs` that requires a gradient, is
/// what finite differences give. The error for a mismatch says which element is wrong.
///
/// The inputs are moved in place and put back, so `function` may also reach them by another way,
/// as a module reaches its parameters. No `grad()` changes.
bool gradcheck(const GradCheckFunction& function, const variable_list& inputs,
               const GradCheckOptions& options = {});

/// The same for second derivatives: it checks the function that maps `inputs` and `grad_outputs`
/// to the gradients. There is one of `grad_outputs` for each result that requires a gradient; by
/// default they are drawn from a generator of its own, with a fixed seed.
bool gradgradcheck(const GradCheckFunction& function, const variable_list& inputs,
                   const variable_list& grad_outputs = {}, const GradCheckOptions& options = {});

}  // namespace torch::autograd
