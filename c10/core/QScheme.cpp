#include <c10/core/QScheme.h>
#include <c10/util/ArrayRef.h>

namespace c10 {

std::string toString(QScheme scheme) {
  static constexpr const char* kNames[] = {"per_tensor_affine", "per_channel_affine",
                                           "per_tensor_symmetric", "per_channel_symmetric",
                                           "per_channel_affine_float_qparams"};
  return ArrayRef<const char*>(kNames).at(static_cast<size_t>(scheme));
}

}  // namespace c10
