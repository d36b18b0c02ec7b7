/// \file
/// The reduction of a loss, as its operator takes it.
#pragma once

#include <torch/enum.h>
#include <torch/types.h>

namespace torch::nn::impl {

template <class Options>
int64_t reduction_of(const Options& options) {
  if (std::holds_alternative<enumtype::kNone>(options.reduction())) return Reduction::None;
  return std::holds_alternative<enumtype::kMean>(options.reduction()) ? Reduction::Mean
                                                                      : Reduction::Sum;
}

}  // namespace torch::nn::impl
