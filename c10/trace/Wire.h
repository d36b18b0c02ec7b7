/// \file
/// The bytes in which events travel from a site to a reader, within one process.
///
/// A record is a Header and then fields. A field is a Tag, a key, and what the tag calls for. Text
/// is a 16-bit length and that many bytes. See Note [Write now, read later].
#pragma once

#include <c10/trace/Entry.h>

namespace c10::impl::trace {

enum class Phase : uint8_t { Instant, Begin, End };

struct Header {
  int64_t time_ns;
  uint64_t span;            ///< Pairs an End with its Begin.
  const char* thread_name;  ///< Null if it has none.
  const char* file;
  int32_t line;
  uint32_t thread;  ///< 0 for a lane that only has a name.
  uint32_t size;    ///< Of the fields.
  Phase phase;
  Layer layer;
  bool changes_identity;  ///< The numbering needs it, even if its layer is not wanted.
  bool failed;
};

enum class Tag : uint8_t {
  Title,    ///< The key is the kind, and text follows: the name.
  Null,     ///< Nothing follows.
  Truth,    ///< bool
  Integer,  ///< int64_t
  Real,     ///< double
  Text,
  Integers,  ///< A uint32_t count of int64_t
  Dtype,
  Device,
  Keys,
  Identity,
  Tensor,     ///< A TensorState, then the sizes, then the strides
  Addresses,  ///< A uint32_t count of return addresses, innermost first
  List,
  Object,
  Close,
};

struct TensorState {
  const void* tensor;
  const void* storage;
  int64_t bytes;
  int64_t offset;
  uint32_t version;
  uint32_t count;
  uint32_t dim;
  ScalarType dtype;
  DeviceType device_type;
  DeviceIndex device_index;
  bool requires_grad;
  bool is_number;
};

/// Longer text is cut, so that no one event can fill a trace.
inline constexpr size_t kLongestText = 4096;

}  // namespace c10::impl::trace
