/// \file
/// The version of libtorch whose API this follows, for programs that test it.
#pragma once

/// \name That version
/// @{
#define TORCH_VERSION_MAJOR 2
#define TORCH_VERSION_MINOR 14
#define TORCH_VERSION_PATCH 1
#define TORCH_VERSION "2.14.1"
/// @}

/// Defined by TensorGlass and not by libtorch, for programs that build against both.
#define TENSORGLASS 1
