#include <ATen/Version.h>
#include <ATen/native/cpu/simd/Simd.h>

namespace at {

std::string get_cpu_capability() { return native::simd::current_target(); }

}  // namespace at
