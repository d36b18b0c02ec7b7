/// \file
/// Gives `c10::cuda::CUDAEvent` its older name, `at::cuda::CUDAEvent`.
#pragma once

#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAEvent.h>
#include <c10/cuda/CUDAGuard.h>
