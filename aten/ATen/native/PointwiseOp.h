/// \file
/// The device-independent half of every pointwise operator.
#pragma once

#include <ATen/Output.h>
#include <ATen/native/stubs/Pointwise.h>

#include <functional>

namespace at::native {

using Inputs = std::initializer_list<std::reference_wrapper<const Tensor>>;

/// Broadcasts and promotes `inputs`, prepares `output`, and launches `functor` over them.
void pointwise(Pointwise functor, Output& output, Inputs inputs,
               const FunctorParameters& parameters = {});

/// The same, into a new tensor.
Tensor pointwise(Pointwise functor, Inputs inputs, const FunctorParameters& parameters = {});

/// The dtype that `inputs` promote to.
ScalarType common_dtype(Inputs inputs);

/// Throws unless `dtype` is in `domain`.
void check_domain(Domain domain, ScalarType dtype);

/// Throws unless a functor can hold `number` when it runs over tensors of `dtype`.
inline void check_parameter(const Scalar& number, ScalarType dtype) {
  number.check_fits(isReducedFloatingType(dtype) ? kFloat : dtype);
}

}  // namespace at::native
