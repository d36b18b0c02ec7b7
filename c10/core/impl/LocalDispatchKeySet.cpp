#include <c10/core/impl/LocalDispatchKeySet.h>

namespace c10::impl {

C10_FAST_TLS LocalDispatchKeySet local_keys;

}  // namespace c10::impl
