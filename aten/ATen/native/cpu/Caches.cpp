#include <ATen/native/cpu/Caches.h>
#include <unistd.h>

namespace at::native::cpu {

int64_t cache_bytes(int level) {
#ifdef _SC_LEVEL2_CACHE_SIZE
  static const int64_t reported[] = {sysconf(_SC_LEVEL2_CACHE_SIZE),
                                     sysconf(_SC_LEVEL3_CACHE_SIZE)};
  if (reported[level - 2] > 0) return reported[level - 2];
#endif
  return level == 2 ? int64_t{512} << 10 : int64_t{32} << 20;
}

}  // namespace at::native::cpu
