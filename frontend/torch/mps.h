/// \file
/// The questions that programs ask, as they pick a device, about GPUs that have no backend here.
#pragma once

/// Apple's GPUs.
namespace torch::mps {

/// Whether one can be used, which it never can.
constexpr bool is_available() { return false; }

}  // namespace torch::mps

/// Intel's GPUs.
namespace torch::xpu {

/// Whether one can be used, which it never can.
constexpr bool is_available() { return false; }

}  // namespace torch::xpu
