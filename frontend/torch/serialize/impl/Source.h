/// \file
/// Bytes that can be read at any offset: memory, whatever a function gives, or a file.
///
/// Every parser reads through this, so each works on a buffer as well as on a file. A source knows
/// its size from the start, which is what lets a parser catch a length that lies before it
/// allocates.
#pragma once

#include <c10/core/Allocator.h>
#include <c10/util/FunctionRef.h>

#include <string>
#include <string_view>

namespace torch::serialize::impl {

class Source {
 public:
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  uint64_t size() const { return size_; }
  // [require]
  /// Throws unless these bytes exist. `what` says what the file claims to have there.
  void require(uint64_t offset, uint64_t count, std::string_view what) const {
    TORCH_CHECK(offset <= size_ && count <= size_ - offset, "it is truncated or corrupt: ", what,
                " should be the ", count, " bytes at offset ", offset, ", but there are only ",
                size_, " bytes in all");
  }
  // [require]

  void read(uint64_t offset, void* into, size_t count);
  std::string read_text(uint64_t offset, uint64_t count, std::string_view what);
  /// Whether the bytes at `offset` are `expected`.
  bool has(uint64_t offset, std::string_view expected);
  template <class T>
  T read_number(uint64_t offset, std::string_view what) {
    T number;
    require(offset, sizeof number, what);
    read(offset, &number, sizeof number);
    return number;
  }

  /// Calls `visit(index)` for `count` pieces of work, on several threads if this source allows.
  void for_each_piece(size_t count, c10::function_ref<void(size_t)> visit) const;
  /// The bytes from `offset` on, in place, or null if they would have to be copied.
  virtual c10::DataPtr borrow(uint64_t /*offset*/) { return {}; }

  /// How much is read at a time: enough to hide the cost of a call, and still within the cache.
  static constexpr size_t kPiece = size_t{1} << 19;

 protected:
  Source(uint64_t size, bool is_concurrent) : size_(size), is_concurrent_(is_concurrent) {}
  /// Reads at most `count` bytes, and says how many. 0 means that there are no more.
  virtual size_t read_some(uint64_t offset, void* into, size_t count) = 0;

 private:
  uint64_t size_;
  bool is_concurrent_;
};

using SourcePtr = std::unique_ptr<Source>;
using ReadFunction = std::function<size_t(uint64_t offset, void* into, size_t count)>;

/// `bytes` must outlive the source.
SourcePtr memory_source(std::string_view bytes);
SourcePtr owning_source(std::string bytes);
/// `read` is called only on the thread that reads from the source.
SourcePtr function_source(ReadFunction read, uint64_t size);
/// From the stream's position to its end. One that cannot seek is read into memory.
SourcePtr stream_source(std::istream& stream);

/// Text from a file, made short and harmless enough to show in an error.
std::string shown(std::string_view text);

/// Runs `body`, and leads the message of any error with "cannot `verb` `name`".
void naming_errors(const char* verb, const std::string& name, c10::function_ref<void()> body);

}  // namespace torch::serialize::impl
