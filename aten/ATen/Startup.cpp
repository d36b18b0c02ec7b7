#include <ATen/CheckStreams.h>
#include <ATen/Parallel.h>
#include <ATen/Startup.h>
#include <ATen/autocast/Policies.h>
#include <ATen/native/cpu/Kernels.h>

namespace at::impl {

void initialize_aten() {
  register_operators();
  register_decompositions();
  autocast::impl::register_policies();
  native::cpu::register_kernels();
  initialize_threads();
  check_streams_from_environment();
}

}  // namespace at::impl
