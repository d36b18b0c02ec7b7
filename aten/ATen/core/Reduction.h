/// \file
/// The values of a loss's `reduction` argument.
#pragma once

#include <cstdint>

/// What a loss does with the losses of single examples.
namespace at::Reduction {

/// The choices.
enum Reduction : int64_t {  // NOLINT(performance-enum-size): it is passed as a schema's `int`
  None,                     ///< Returns them all.
  Mean,                     ///< Returns their mean.
  Sum,                      ///< Returns their sum.
};

}  // namespace at::Reduction
