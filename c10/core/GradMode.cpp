#include <c10/core/GradMode.h>

namespace c10::impl {

C10_FAST_TLS bool grad_mode = true;

}  // namespace c10::impl
