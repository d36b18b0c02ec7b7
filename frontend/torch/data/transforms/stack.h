/// \file
/// The usual last transform: a vector of items becomes one item, with a new first dimension.
#pragma once

#include <torch/data/detail/gather.h>
#include <torch/data/transforms/lambda.h>

namespace torch::data {
namespace transforms {

/// Stacks items of type `T`, which is `Example<>` or TensorExample.
template <class T = Example<>>
struct Stack;

/// Stacks the inputs, and the targets.
template <>
struct Stack<Example<>> : Collation<Example<>> {
  /// The items must agree in sizes.
  Example<> apply_batch(std::vector<Example<>> items) override;
};

/// Stacks items that have no target.
template <>
struct Stack<TensorExample> : Collation<TensorExample> {
  /// The items must agree in sizes.
  TensorExample apply_batch(std::vector<TensorExample> items) override;
};

}  // namespace transforms

namespace detail {
template <class T>
inline constexpr bool kStacks<transforms::Stack<T>> =
    std::is_same_v<T, Example<>> || std::is_same_v<T, TensorExample>;  // Users may add others.
}  // namespace detail

}  // namespace torch::data
