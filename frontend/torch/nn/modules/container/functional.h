/// \file
/// Makes a module of any function from a tensor to a tensor, so that a Sequential can hold it.
#pragma once

#include <torch/nn/impl/Stateless.h>

namespace torch::nn {

/// Calls a function: `Functional(torch::relu)`, or `Functional(torch::leaky_relu, 0.1)`.
class FunctionalImpl : public Cloneable<FunctionalImpl, impl::Empty> {
 public:
  using Function = std::function<Tensor(Tensor)>;  ///< What it holds.

  /// One that calls `function(input)`.
  explicit FunctionalImpl(Function function);
  /// One that calls `function(input, first, rest...)`.
  template <class Callable, class First, class... Rest>
  FunctionalImpl(Callable function, First first, Rest... rest)
      // NOLINTNEXTLINE(performance-unnecessary-value-param): the function may want it mutable.
      : FunctionalImpl([=](Tensor input) mutable { return function(input, first, rest...); }) {}

  /// \name Calling the function
  /// @{
  Tensor forward(Tensor input);
  Tensor operator()(Tensor input);
  /// @}
  bool is_serializable() const override;

 private:
  Function function_;
};
using Functional = ModuleHolder<FunctionalImpl>;  ///< Its holder.

}  // namespace torch::nn
