/// \file
/// What a site says about one event: its kind, a name, and named fields.
///
///     trace::Entry(trace::Layer::Data, "batch", "load batch").add("worker", 2).add("batch", 17)
///
/// Note [Write now, read later]
/// A training step makes thousands of events, and most traces are read once, afterwards. So an
/// entry only copies raw values into a buffer on the stack. Formatting them, numbering the objects
/// and looking up call sites are left to the reader, in frontend/glass. An entry holds addresses
/// and never handles, so a trace keeps nothing alive.
///
/// docs/trace-format.md lists the kinds and their fields.
#pragma once

#include <c10/core/Device.h>
#include <c10/core/DispatchKeySet.h>
#include <c10/core/ScalarType.h>
#include <c10/trace/Switch.h>
#include <c10/util/ArrayRef.h>

#include <concepts>
#include <string_view>

namespace c10 {

class TensorImpl;

namespace impl::trace {

/// A line of our source. As a default argument, it is the line of the call.
struct Source {
  /// The place where it is called.
  static constexpr Source here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {file, line};
  }

  const char* file = nullptr;  ///< Null if there is no such line.
  int line = 0;                ///< From 1.
};

/// Stands for an object. The reader turns addresses, which are reused, into numbers, which are not.
struct Identity {
  /// The kinds of object. Each is numbered apart.
  enum class Of : uint8_t { Tensor, Storage, Node };
  /// What the event means for the object.
  enum class Life : uint8_t { Continues, Begins, Ends };

  Of of;                        ///< Its kind.
  const void* address;          ///< Only compared, never followed.
  Life life = Life::Continues;  ///< Whether it has just been made, or is being destroyed.
};

/// An event that is being put together. Everything given to it is copied.
class Entry {
 public:
  /// An event with no fields yet.
  Entry(Layer layer, std::string_view kind, std::string_view name, Source source = Source::here());
  /// Only fields, for Span::finish().
  Entry() {}  // Not defaulted, which would have the buffer cleared.
  /// The same event.
  Entry(const Entry& other);
  Entry& operator=(const Entry&) = delete;
  ~Entry();

  /// \name Fields
  /// Inside a list, the key is not used.
  /// @{
  template <std::integral T>
  Entry& add(std::string_view key, T value) {
    if constexpr (std::same_as<T, bool>) return add_truth(key, value);
    return add_integer(key, static_cast<int64_t>(value));
  }
  Entry& add(std::string_view key, double value);
  Entry& add(std::string_view key, std::string_view text);
  Entry& add(std::string_view key, const char* text) { return add(key, std::string_view(text)); }
  Entry& add(std::string_view key, const std::string& text) {
    return add(key, std::string_view(text));
  }
  Entry& add(std::string_view key, IntArrayRef numbers);
  Entry& add(std::string_view key, ScalarType dtype);
  Entry& add(std::string_view key, Device device);
  Entry& add(std::string_view key, DispatchKeySet keys);
  Entry& add(std::string_view key, Identity object);
  /// A tensor as it is now. `own_handles` exist only for the report, and are not counted.
  Entry& add(std::string_view key, const TensorImpl& tensor, uint32_t own_handles = 0);
  Entry& add_null(std::string_view key);
  /// The fields until the matching close() are the items of a list.
  Entry& open_list(std::string_view key);
  /// The fields until the matching close() are those of an object.
  Entry& open_object(std::string_view key);
  Entry& close();
  /// @}

  /// Notes where the user's program is.
  Entry& add_call_site();
  /// Marks a call into the library. Only the outermost on a thread notes where the program is.
  Entry& as_call();

 private:
  friend struct Sender;

  Entry& add_truth(std::string_view key, bool value);
  Entry& add_integer(std::string_view key, int64_t value);
  char* extend(size_t count);
  char* start_field(uint8_t tag, std::string_view key, size_t payload);

  static constexpr size_t kInlineBytes = 512;

  Layer layer_ = Layer::User;
  bool is_call_ = false;
  bool changes_identity_ = false;
  Source source_;
  char* bytes_ = inline_bytes_;
  size_t size_ = 0;
  size_t capacity_ = kInlineBytes;
  char inline_bytes_[kInlineBytes];
};

}  // namespace impl::trace
}  // namespace c10
