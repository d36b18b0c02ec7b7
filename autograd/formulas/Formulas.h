/// \file
/// The functions that derivatives.yaml calls where a formula would not fit on a line.
///
/// They are written with ordinary operators, so that they can be differentiated in turn.
#pragma once

#include <ATen/EmptyTensor.h>
#include <ATen/Functions.h>
#include <ATen/TensorOperators.h>
#include <autograd/Node.h>
#include <autograd/formulas/LinearAlgebra.h>
#include <autograd/formulas/NeuralNetworks.h>

#include <numbers>

namespace torch::autograd::formulas {

using namespace at;

/// Where a tensor lay in its storage.
struct TensorGeometry {
  DimVector sizes;
  DimVector strides;
  int64_t offset = 0;
};

TensorGeometry geometry_of(const Tensor& tensor);
std::vector<DimVector> sizes_of(TensorList tensors);

// Pointwise.cpp

/// `grad * factor`, with no work if the factor is 1.
Tensor scaled(const Tensor& grad, const Scalar& factor);
/// `grad` where `mask` is true, and zero elsewhere, even if `grad` is infinite or NaN there.
Tensor only_where(const Tensor& mask, const Tensor& grad);
/// The share of `a` in the larger or smaller of a pair: none where it `loses`, and half on a tie.
Tensor winner_gradient(const Tensor& grad, const Tensor& a, const Tensor& b, const Tensor& loses);
Tensor clamp_gradient(const Tensor& grad, const Tensor& self, const std::optional<Scalar>& min,
                      const std::optional<Scalar>& max);
Tensor base_gradient(const Tensor& grad, const Tensor& base, const Scalar& exponent);
Tensor base_gradient(const Tensor& grad, const Tensor& base, const Tensor& exponent);
Tensor exponent_gradient(const Tensor& grad, const Tensor& base, const Tensor& exponent,
                         const Tensor& result);
/// `a / b`, and zero where `b` is. Its own gradient is zero there too, and not NaN.
Tensor quotient_or_zero(const Tensor& a, const Tensor& b);
Tensor logit_gradient(const Tensor& grad, const Tensor& self, std::optional<double> eps);
/// The shares of the three operands of a clamp by tensors. One bound may be undefined.
Tensor clamped_gradient(const Tensor& grad, const Tensor& self, const Tensor& min,
                        const Tensor& max);
Tensor lower_bound_gradient(const Tensor& grad, const Tensor& self, const Tensor& min,
                            const Tensor& max);
Tensor upper_bound_gradient(const Tensor& grad, const Tensor& self, const Tensor& min,
                            const Tensor& max);
Tensor sinc_slope(const Tensor& x);
/// Second derivatives.
Tensor gelu_curvature(const Tensor& x, std::string_view approximate);
Tensor silu_curvature(const Tensor& x);
Tensor mish_curvature(const Tensor& x);

// Shapes.cpp

DimVector inverse_permutation(IntArrayRef dims);
Tensor as_strided_gradient(const Tensor& grad, const TensorGeometry& input, IntArrayRef sizes,
                           IntArrayRef strides, std::optional<int64_t> offset);
/// `grads`, with zeros for those of `node` that are undefined.
variable_list materialized(const variable_list& grads, const Node& node);
variable_list cat_gradients(const Tensor& grad, const std::vector<DimVector>& sizes, int64_t dim);
/// The part of `grad` that `src` would give to a scatter by `index`, padded to the sizes of `src`.
Tensor scattered_gradient(const Tensor& grad, int64_t dim, const Tensor& index,
                          IntArrayRef src_sizes);
Tensor selected_gradient(const Tensor& grad, IntArrayRef sizes, const Tensor& mask);
/// `tensor`, with leading dimensions of size 1 if it has fewer than `rank`.
Tensor with_rank_at_least(Tensor tensor, int64_t rank);
DimVector negated(IntArrayRef numbers);
Tensor repeat_gradient(const Tensor& grad, IntArrayRef sizes, IntArrayRef repeats);
Tensor masked_source_gradient(const Tensor& grad, const Tensor& mask, IntArrayRef source_sizes);
/// Gives `grad` to the elements that `indices` picked among the last `axes` dimensions together.
Tensor to_maxima(const Tensor& grad, IntArrayRef sizes, const Tensor& indices, int64_t axes);

// ScatterReduce.cpp

/// The gradients of `self` and of what was scattered.
GradientPair scatter_reduce_gradients(const Tensor& grad, const Tensor& self, int64_t dim,
                                      const Tensor& index, const Tensor& src, const Tensor& result,
                                      std::string_view reduce, bool include_self);
GradientPair index_reduce_gradients(const Tensor& grad, const Tensor& self, int64_t dim,
                                    const Tensor& index, const Tensor& source, const Tensor& result,
                                    std::string_view reduce, bool include_self);

// Reductions.cpp

/// Puts back, with size 1, the dimensions that a reduction of `rank` dimensions dropped.
Tensor with_reduced_dims(const Tensor& reduced, int64_t rank, OptionalIntArrayRef dims,
                         bool keepdim);
/// Repeats the gradient of a reduction over the input's sizes.
Tensor spread(const Tensor& grad, IntArrayRef sizes, OptionalIntArrayRef dims, bool keepdim);
/// How many elements made each result.
int64_t reduced_count(IntArrayRef sizes, OptionalIntArrayRef dims);
/// Shares `grad` equally among the elements that are equal to the result.
Tensor shared_among_ties(const Tensor& grad, const Tensor& self, const Tensor& result,
                         IntArrayRef dims, bool keepdim);
/// The same, but where the result is NaN, which equals nothing, so is the gradient.
Tensor shared_among_equals(const Tensor& grad, const Tensor& self, const Tensor& result,
                           IntArrayRef dims, bool keepdim);
/// Gives `grad` to the elements that `indices` picked along `dim`.
Tensor to_picked(const Tensor& grad, IntArrayRef sizes, int64_t dim, const Tensor& indices,
                 bool keepdim);
Tensor both_extremes_gradient(const variable_list& grads, const Tensor& self, const Tensor& min,
                              const Tensor& max, std::optional<int64_t> dim, bool keepdim);
Tensor variance_gradient(const Tensor& grad, const Tensor& self, OptionalIntArrayRef dims,
                         const std::optional<Scalar>& correction, bool keepdim);
/// The gradient of a variance and a mean, either of whose own may be undefined.
Tensor moments_gradient(const Tensor& variance_grad, const Tensor& mean_grad, const Tensor& self,
                        OptionalIntArrayRef dims, const std::optional<Scalar>& correction,
                        bool keepdim);
Tensor norm_gradient(const Tensor& grad, const Tensor& self, const Tensor& result,
                     const Scalar& order, OptionalIntArrayRef dims, bool keepdim);
/// The gradient of the rows of `from`, given that of their `distances` to the rows of `to`.
Tensor distances_gradient(const Tensor& grad, const Tensor& from, const Tensor& to,
                          const Tensor& distances, double order, std::optional<int64_t> mode);

// Scans.cpp

/// At each place along `dim`, the sum from there to the end.
Tensor sums_to_end(const Tensor& tensor, int64_t dim);
/// These are right where factors are zero. `grad` broadcasts to `self`.
Tensor product_gradient(const Tensor& grad, const Tensor& self, int64_t dim);
Tensor running_product_gradient(const Tensor& grad, const Tensor& self, const Tensor& result,
                                int64_t dim);
Tensor running_logsumexp_gradient(const Tensor& grad, const Tensor& self, const Tensor& result,
                                  int64_t dim);

// Products.cpp

/// The gradients of the factors of a product. Each lies in memory as its factor does, which is
/// given by its strides, so that the gradient of a transposed weight needs no copy.
Tensor left_factor_gradient(const Tensor& grad, const Tensor& right, IntArrayRef left_strides);
Tensor right_factor_gradient(const Tensor& grad, const Tensor& left, IntArrayRef right_strides);

}  // namespace torch::autograd::formulas
