/// \file
/// One item of a data set.
#pragma once

#include <torch/types.h>

/// Data sets, and what turns them into batches.
namespace torch::data {

/// Tags for Example.
namespace example {
using NoTarget = void;  ///< Stands for the target of an item that has none.
}  // namespace example

/// An input and what should be predicted from it.
template <class Data = Tensor, class Target = Tensor>
struct Example {
  using DataType = Data;      ///< The type of `data`.
  using TargetType = Target;  ///< The type of `target`.

  Example() = default;
  /// An item of these two.
  Example(Data input, Target answer) : data(std::move(input)), target(std::move(answer)) {}

  Data data;      ///< The input.
  Target target;  ///< The answer.
};

/// An input alone, which converts to and from what it holds.
template <class Data>
struct Example<Data, example::NoTarget> {
  using DataType = Data;                 ///< The type of `data`.
  using TargetType = example::NoTarget;  ///< There is none.

  Example() = default;
  /// An item of `input`.
  Example(Data input) : data(std::move(input)) {}
  /// Gives `data`.
  operator Data&() { return data; }
  /// Gives `data`, to read.
  operator const Data&() const { return data; }

  Data data;  ///< The input.
};

using TensorExample = Example<Tensor, example::NoTarget>;  ///< One tensor, and no target.

}  // namespace torch::data
