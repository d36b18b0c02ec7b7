/// \file
/// One item of a data set.
#pragma once

#include <torch/types.h>

/// Data sets.
namespace torch::data {

/// An input and what should be predicted from it.
template <class Data = Tensor, class Target = Tensor>
struct Example {
  Data data;      ///< The input.
  Target target;  ///< The answer.
};

}  // namespace torch::data
