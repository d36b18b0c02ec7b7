// Starts every layer, from the bottom up. See Note [One initialiser].
#include <ATen/Startup.h>
#include <autograd/Startup.h>
#include <c10/core/impl/OutOfMemory.h>
#include <c10/core/impl/Startup.h>
#include <glass/answers/OutOfMemory.h>
#include <glass/impl/Environment.h>

bool c10::impl::initialize_library() {
  static const bool done = [] {
    initialize_c10();
    at::impl::initialize_aten();
    torch::autograd::impl::initialize_autograd();
    set_memory_describer(glass::impl::traced_memory_text);
    glass::impl::start_trace_from_environment();
    return true;
  }();
  return done;
}
