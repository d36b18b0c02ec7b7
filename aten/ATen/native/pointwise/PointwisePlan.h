/// \file
/// Meta and impl for every pointwise operator, in this family and in others.
///
/// Such an operator's meta function checks what is particular to it, and names its functor. The
/// rest is shared: broadcasting, promotion, the result's strides, and the loop. So there is one
/// impl, which launches the plan that meta made. See Note [Meta and impl], and \ref book_iterator.
///
/// In PyTorch: a structured kernel with `structured_inherits: TensorIteratorBase`.
#pragma once

#include <ATen/Output.h>
#include <ATen/native/Checks.h>
#include <ATen/native/stubs/Pointwise.h>

namespace at::native {

/// It points into the operands' memory, which must outlive it. Plain numbers are held by value.
struct [[nodiscard]] PointwisePlan {
  PointwisePlan(Pointwise which, const FunctorParameters& numbers)
      : functor(which), parameters(numbers) {}

  Pointwise functor;
  FunctorParameters parameters;
  Device device = kCPU;
  impl::LoopPlan loop;
};

/// Meta: broadcasts and promotes `inputs`, prepares `output`, and plans `functor` over them.
PointwisePlan pointwise(Pointwise functor, Output& output, Inputs inputs,
                        const FunctorParameters& parameters = {});

/// Impl.
void run_pointwise(const PointwisePlan& plan);

/// Both at once, into a new tensor, for a step inside another operator's impl.
Tensor pointwise(Pointwise functor, Inputs inputs, const FunctorParameters& parameters = {});

/// Throws unless a functor can hold `number` when it runs over tensors of `dtype`.
inline void check_parameter(const Scalar& number, ScalarType dtype) {
  number.check_fits(isReducedFloatingType(dtype) ? kFloat : dtype);
}

}  // namespace at::native
