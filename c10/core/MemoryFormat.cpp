#include <c10/core/MemoryFormat.h>
#include <c10/util/ArrayRef.h>

namespace c10 {

std::ostream& operator<<(std::ostream& out, MemoryFormat format) {
  static constexpr const char* kNames[] = {"Contiguous", "Preserve", "ChannelsLast",
                                           "ChannelsLast3d"};
  return out << ArrayRef<const char*>(kNames).at(static_cast<size_t>(format));
}

}  // namespace c10
