/// \file
/// Gives C10_CUDA_CHECK its older name.
#pragma once

#include <c10/cuda/CUDAException.h>

/// Makes a call to the CUDA runtime, and throws if it fails.
#define AT_CUDA_CHECK(...) C10_CUDA_CHECK(__VA_ARGS__)
