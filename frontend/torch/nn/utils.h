/// \file
/// Functions of all the parameters of a model at once.
#pragma once

#include <torch/nn/utils/rnn.h>
#include <torch/types.h>

/// Helpers for training.
namespace torch::nn::utils {

/// Scales all the gradients by one factor, so that as one vector their norm is at most `max_norm`.
/// Returns the norm that they had. It takes a vector of tensors, braces, or one tensor.
double clip_grad_norm_(TensorList parameters, double max_norm, double norm_type = 2.0,
                       bool error_if_nonfinite = false);
/// Clamps each element of each gradient to within `clip_value` of zero.
void clip_grad_value_(TensorList parameters, double clip_value);

/// All the elements, as one vector.
Tensor parameters_to_vector(TensorList parameters);
/// The inverse: makes each parameter use its part of the memory of `vec`.
void vector_to_parameters(const Tensor& vec, TensorList parameters);

}  // namespace torch::nn::utils
