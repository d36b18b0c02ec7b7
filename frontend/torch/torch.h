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
