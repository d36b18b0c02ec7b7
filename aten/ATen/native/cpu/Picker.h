/// \file
/// Reads and checks the indices of one element of a selection. See Note [Indices become offsets].
#pragma once

#include <ATen/native/stubs/Indexed.h>

namespace at::native::cpu {

/// It is made from the arguments of indexed_stub. Loops take a copy, which stays in registers.
class Picker {
 public:
  Picker(const impl::LoopPlan& plan, ArrayRef<PickedDim> dims)
      : dims_(dims),
        is_long_(plan.operands[2].dtype == kLong),
        is_one_long_(is_long_ && dims.size() == 1),
        size_(static_cast<uint64_t>(dims[0].size)),
        byte_stride_(dims[0].byte_stride) {}

  /// The bytes that the indices stand for, the first of which is at `index`. Throws if one is bad.
  C10_ALWAYS_INLINE int64_t offset(const char* index) const {
    // A short path for a lone Long that counts from the start, as those of `gather` do.
    if (C10_LIKELY(is_one_long_)) {
      const int64_t place = *reinterpret_cast<const int64_t*>(index);
      if (C10_LIKELY(static_cast<uint64_t>(place) < size_)) return place * byte_stride_;
    }
    return sum_offsets(dims_, is_long_, index);
  }

  /// Throws if any index of `plan` is bad.
  void check_all(const impl::LoopPlan& plan) const;

  /// The bytes of the line in which each row of indices jumps about, if it is worth fetching all of
  /// that beforehand, and else 0. `operand` is the one that the indices move.
  int64_t visited_line(const impl::LoopPlan& plan, size_t operand) const;

  ArrayRef<PickedDim> dims() const { return dims_; }

 private:
  static int64_t sum_offsets(ArrayRef<PickedDim> dims, bool is_long, const char* index);

  ArrayRef<PickedDim> dims_;
  bool is_long_;
  bool is_one_long_;
  uint64_t size_;
  int64_t byte_stride_;
};

/// A position in the three operands of indexed_stub, or a step from one position to the next.
template <class T>
struct Triple {
  T to;
  T from;
  T index;
};

inline Triple<int64_t> steps_along(const impl::LoopPlan& plan, size_t dim) {
  if (dim >= plan.shape.size()) return {0, 0, 0};
  const auto& operands = plan.operands;
  return {operands[0].strides[dim], operands[1].strides[dim], operands[2].strides[dim]};
}

/// Where position `place` of the dimensions from `first_dim` on starts.
inline Triple<char*> start_of(const impl::LoopPlan& plan, int64_t place, size_t first_dim) {
  const auto in = [&](size_t k) {
    return plan.operands[k].data + plan.offset_of(plan.operands[k], place, first_dim);
  };
  return {in(0), in(1), in(2)};
}

inline Triple<char*> advanced(Triple<char*> at, Triple<int64_t> steps, int64_t count) {
  return {at.to + count * steps.to, at.from + count * steps.from, at.index + count * steps.index};
}

/// Asks for memory that the processor could not guess would be wanted next.
inline void prefetch_row(const char* row, int64_t bytes) {
  for (int64_t ahead = 0; ahead < bytes; ahead += 64) __builtin_prefetch(row + ahead);
}

}  // namespace at::native::cpu
