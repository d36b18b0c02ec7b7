/// \file
/// The one header that a libtorch program includes.
#pragma once

#include <torch/autograd.h>
#include <torch/cuda.h>
#include <torch/data.h>
#include <torch/nn.h>
#include <torch/optim.h>
#include <torch/serialize.h>
#include <torch/types.h>

// Programs written for libtorch rely on its having included these.
#include <cmath>
#include <iostream>
#include <sstream>

/// An older name of #TORCH_INTERNAL_ASSERT, which published programs still use.
#define AT_ASSERT(...) TORCH_INTERNAL_ASSERT(__VA_ARGS__)
/// Another.
#define AT_ASSERTM(...) TORCH_INTERNAL_ASSERT(__VA_ARGS__)
