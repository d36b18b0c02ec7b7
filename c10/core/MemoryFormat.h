/// \file
/// Names for the usual orders of dimensions in memory.
///
/// A tensor does not store its memory format: it has strides, and a format is a way to ask for
/// them or about them. Channels-last keeps the sizes [N, C, H, W] and makes C the fastest.
#pragma once

#include <cstdint>
#include <iosfwd>

namespace c10 {

/// An order of dimensions in memory.
enum class MemoryFormat : int8_t {
  Contiguous,      ///< The last dimension is the fastest.
  Preserve,        ///< Whatever order the input has.
  ChannelsLast,    ///< Four dimensions, lying as N, H, W, C.
  ChannelsLast3d,  ///< Five dimensions, lying as N, D, H, W, C.
};

/// Prints its name, such as "ChannelsLast".
std::ostream& operator<<(std::ostream& out, MemoryFormat format);

}  // namespace c10
