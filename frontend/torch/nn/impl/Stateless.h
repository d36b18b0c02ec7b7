/// \file
/// Bases for the modules that own no tensor: each is a function, and the options to call it with.
#pragma once

#include <torch/arg.h>
#include <torch/enum.h>
#include <torch/expanding_array.h>
#include <torch/nn/cloneable.h>

namespace torch::nn::impl {

/// `tensor` as an in-place operator takes it. Such an operator changes the elements, never the
/// handle.
inline Tensor& writable(const Tensor& tensor) { return const_cast<Tensor&>(tensor); }

/// A module with nothing to register. Unless it says otherwise, it prints as `Name()`.
class Empty : public Resettable {
 public:
  void reset() override;
  void pretty_print(std::ostream& out) const override;
};

/// A module that calls `Function`.
template <Tensor (*Function)(const Tensor&)>
class Plain : public Empty {
 public:
  Tensor forward(const Tensor& input) { return Function(input); }
};

/// A module that has options and nothing else.
template <class Options>
class Configured : public Empty {
 public:
  Configured() = default;
  explicit Configured(Options settings) : options(std::move(settings)) {}

  Options options;  ///< Its settings.
};

/// A module that calls `Function` with its inputs and its options.
template <class Options, auto Function, class... MoreInputs>
class Stateless : public Configured<Options> {
 public:
  using Configured<Options>::Configured;

  Tensor forward(const Tensor& input, const MoreInputs&... more) {
    return Function(input, more..., this->options);
  }
};

}  // namespace torch::nn::impl
