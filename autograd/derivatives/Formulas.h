/// \file
/// What the derivative formulas of several families share. README.md says how one is written.
///
/// Formulas are written with ordinary operators, so that they can be differentiated in turn.
///
/// In PyTorch: torch/csrc/autograd/FunctionsManual.h.
#pragma once

#include <ATen/EmptyTensor.h>
#include <ATen/TensorOperators.h>
#include <autograd/Node.h>

#include <numbers>

namespace torch::autograd::formulas {

using namespace at;

using GradientPair = std::tuple<Tensor, Tensor>;
/// The gradients of a layer's own gradient, input and weight.
using LayerGradients = std::tuple<Tensor, Tensor, Tensor>;

/// Where a tensor lay in its storage.
struct TensorGeometry {
  DimVector sizes;
  DimVector strides;
  int64_t offset = 0;
};

/// Whether a derivative of the running formula may be taken, in either mode.
bool is_differentiated();
/// Adds to a sum that is undefined until it has a term.
void add_term(Tensor& sum, const Tensor& term);
/// `grad * factor`, with no work if the factor is 1.
Tensor scaled(const Tensor& grad, const Scalar& factor);
/// `grad` where `mask` is true, and zero elsewhere, even if `grad` is infinite or NaN there.
Tensor only_where(const Tensor& mask, const Tensor& grad);
/// `a / b`, and zero where `b` is. Its own gradient is zero there too, and not NaN.
Tensor quotient_or_zero(const Tensor& a, const Tensor& b);
/// `grads`, with zeros for those of `node` that are undefined. All have one dtype and device, and
/// neighbours of one size share their zeros.
variable_list materialized(const variable_list& grads, const Node& node);
/// Zeros of these sizes, with each element of `grad` added where its index says along `dim`.
Tensor added_to_zeros(const Tensor& grad, IntArrayRef sizes, int64_t dim, const Tensor& indices);
/// `tensor`, with leading dimensions of size 1 if it has fewer than `rank`.
Tensor with_rank_at_least(Tensor tensor, int64_t rank);
/// The last `count` of `sizes`.
DimVector last_sizes(IntArrayRef sizes, size_t count);
TensorGeometry geometry_of(const Tensor& tensor);
std::vector<DimVector> sizes_of(TensorList tensors);
/// Puts back, with size 1, the dimensions that a reduction of `rank` dimensions dropped.
Tensor with_reduced_dims(const Tensor& reduced, int64_t rank, OptionalIntArrayRef dims,
                         bool keepdim);
/// Repeats the gradient of a reduction over the input's sizes.
Tensor spread(const Tensor& grad, IntArrayRef sizes, OptionalIntArrayRef dims, bool keepdim);
/// Gives `grad` to the elements that `indices` picked along `dim`.
Tensor to_picked(const Tensor& grad, IntArrayRef sizes, int64_t dim, const Tensor& indices,
                 bool keepdim);

}  // namespace torch::autograd::formulas
