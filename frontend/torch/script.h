/// \file
/// What programs get from libtorch's header for TorchScript, other than TorchScript.
///
/// That is tensors, custom functions and operators, and `pickle_load`. A program that names
/// `torch::jit::load` or `torch::jit::Module` does not compile, and is told what to do instead.
#pragma once

#include <torch/library.h>
#include <torch/torch.h>
