/// \file
/// What autocast does to each operator. One that is not listed falls through, and runs in whatever
/// dtypes it is given. See \ref book_autocast.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace at::autocast::impl {

// [policies]
enum class Policy : uint8_t {
  Lower,        ///< Cast the arguments to the region's 16-bit dtype.
  Float,        ///< Cast them to Float.
  FloatResult,  ///< Leave them, but ask for a Float result unless the caller named a dtype.
  Widest,       ///< Cast them to the widest dtype among them.
  Refuse,       ///< It cannot be made safe: throw.
};
// [policies]

struct PolicyRow {
  Policy policy;
  std::string_view operators;  ///< Names, with spaces between them.
};

std::span<const PolicyRow> cpu_policies();
/// For CUDA and for PrivateUse1.
std::span<const PolicyRow> accelerator_policies();

/// Gives each listed operator its kernel at each autocast key.
void register_policies();

}  // namespace at::autocast::impl
