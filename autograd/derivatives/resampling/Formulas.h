/// \file
/// The formulas of resampling/derivatives.yaml that would not fit on a line.
#pragma once

#include <autograd/derivatives/Formulas.h>

namespace torch::autograd::formulas {

/// The gradients of the images or volumes, and of the grid. They come from the kernel, unless
/// they are to be differentiated in turn: then from its decomposition, which autograd records.
GradientPair grid_sampler_gradients(const Tensor& grad, const Tensor& input, const Tensor& grid,
                                    int64_t interpolation_mode, int64_t padding_mode,
                                    bool align_corners, std::array<bool, 2> wanted);

}  // namespace torch::autograd::formulas
