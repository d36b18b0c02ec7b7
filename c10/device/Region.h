/// \file
/// The bytes that a tensor's elements take up, remembered without the tensor.
#pragma once

#include <c10/core/TensorImpl.h>

#include <compare>
#include <vector>

namespace c10::impl {

/// Runs of `run` bytes, one at each point of a grid that starts at `begin`.
class Region {
 public:
  /// Every byte of a range.
  Region(const void* address, size_t bytes);
  /// The elements of a tensor that has some.
  explicit Region(const TensorImpl& tensor);

  uintptr_t begin() const { return begin_; }
  /// One past the last byte.
  uintptr_t end() const { return end_; }
  /// Whether a byte is in both. Two columns of one matrix share none.
  bool overlaps(const Region& other) const;

  /// Orders by the first byte.
  auto operator<=>(const Region&) const = default;

 private:
  struct Axis {
    int64_t step;
    int64_t count;
    auto operator<=>(const Axis&) const = default;
  };

  std::vector<uintptr_t> sorted_starts() const;

  uintptr_t begin_;
  uintptr_t end_;
  size_t run_;
  std::vector<Axis> axes_;
};

}  // namespace c10::impl
