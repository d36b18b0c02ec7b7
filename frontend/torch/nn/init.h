/// \file
/// Ways to give weights their first values. Each writes in place, unseen by autograd, and returns
/// its tensor.
///
/// A layer multiplies the variance of its input by its *fan-in*, the number of inputs that each
/// output sums, times the variance of its weights. Most of these choose that so as to give 1.
#pragma once

#include <torch/enum.h>
#include <torch/types.h>

/// First values for weights.
namespace torch::nn::init {

/// What follows a layer.
using NonlinearityType =
    std::variant<enumtype::kLinear, enumtype::kConv1D, enumtype::kConv2D, enumtype::kConv3D,
                 enumtype::kConvTranspose1D, enumtype::kConvTranspose2D, enumtype::kConvTranspose3D,
                 enumtype::kSigmoid, enumtype::kTanh, enumtype::kReLU, enumtype::kLeakyReLU>;
/// Whether to keep the variance of the forward pass, or of the backward pass.
using FanModeType = std::variant<enumtype::kFanIn, enumtype::kFanOut>;

/// The factor that makes up for what a nonlinearity takes from the deviation. `param` is the slope
/// of a leaky ReLU.
double calculate_gain(NonlinearityType nonlinearity, double param = 0.01);
/// How many inputs each output of a weight sums, and how many outputs each input feeds.
std::tuple<int64_t, int64_t> _calculate_fan_in_and_fan_out(const Tensor& tensor);

/// One value everywhere.
Tensor constant_(Tensor tensor, const Scalar& value);
/// Zeros.
Tensor zeros_(Tensor tensor);
/// Ones.
Tensor ones_(Tensor tensor);
/// Ones on the diagonal of a matrix, and zeros elsewhere.
Tensor eye_(Tensor matrix);
/// The weight of a convolution that passes on as many channels as it can, unchanged.
Tensor dirac_(Tensor tensor);
/// Uniform draws.
Tensor uniform_(Tensor tensor, double low = 0, double high = 1);
/// Normal draws.
Tensor normal_(Tensor tensor, double mean = 0, double std = 1);
/// Uniform draws with a variance of `2 * gain^2 / (fan_in + fan_out)`.
Tensor xavier_uniform_(Tensor tensor, double gain = 1.0);
/// Normal draws with that variance.
Tensor xavier_normal_(Tensor tensor, double gain = 1.0);

/// \name Draws with a variance of `gain^2 / fan`
/// `a` is the slope of a leaky ReLU. The defaults are kFanIn and kLeakyReLU; as default arguments
/// they would make every program compile the variants.
/// @{
Tensor kaiming_uniform_(Tensor tensor, double a = 0);
Tensor kaiming_uniform_(Tensor tensor, double a, FanModeType mode);
Tensor kaiming_uniform_(Tensor tensor, double a, FanModeType mode, NonlinearityType nonlinearity);
Tensor kaiming_normal_(Tensor tensor, double a = 0);
Tensor kaiming_normal_(Tensor tensor, double a, FanModeType mode);
Tensor kaiming_normal_(Tensor tensor, double a, FanModeType mode, NonlinearityType nonlinearity);
/// @}

/// `gain` times a random matrix whose rows or columns, whichever are fewer, are orthonormal.
Tensor orthogonal_(Tensor tensor, double gain = 1.0);
/// Normal draws, with the share `sparsity` of each column set to zero.
Tensor sparse_(Tensor tensor, double sparsity, double std = 0.01);

}  // namespace torch::nn::init
