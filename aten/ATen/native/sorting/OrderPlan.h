/// \file
/// What the operators that pick elements by their rank hand from meta to their one impl.
#pragma once

#include <ATen/native/stubs/Order.h>

namespace at::native {

/// It points into the memory of the input and the results, which must outlive it.
struct [[nodiscard]] OrderPlan {
  Device device;
  OrderProblem problem;
};

}  // namespace at::native
