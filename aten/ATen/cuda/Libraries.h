/// \file
/// The two kernels that NVIDIA's libraries supply: products and convolution.
///
/// Both take Half and BFloat16 as they are, and add up in Float. Neither library takes integers.
///
/// In PyTorch: ATen/cuda/CUDABlas.cpp and ATen/native/cudnn/Conv_v7.cpp.
#pragma once

#include <ATen/native/stubs/Gemm.h>
#include <ATen/native/stubs/Windows.h>

namespace at::cuda::detail {

void multiply_with_cublas(const native::GemmProblem& problem);

/// `most_elements` bounds each array that cuDNN is shown, by splitting the batch. What it still
/// cannot take, such as integers, goes to a kernel of our own.
void convolve_in_pieces(native::ConvolutionUnknown unknown,
                        const native::ConvolutionProblem& problem, int64_t most_elements);
void convolve_with_cudnn(native::ConvolutionUnknown unknown,
                         const native::ConvolutionProblem& problem);

/// A factor such as `alpha`, which both libraries read as a double for Double and else as a float.
class Factor {
 public:
  Factor(double value, ScalarType dtype)
      : wide_(value), narrow_(static_cast<float>(value)), is_wide_(dtype == kDouble) {}
  const void* address() const { return is_wide_ ? static_cast<const void*>(&wide_) : &narrow_; }

 private:
  double wide_;
  float narrow_;
  bool is_wide_;
};

}  // namespace at::cuda::detail
