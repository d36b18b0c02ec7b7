// Moves elements by offsets. See Note [Indices become offsets].
#include <ATen/Parallel.h>
#include <ATen/native/cpu/Kernels.h>

#include <cstring>

namespace at::native::cpu {
namespace {

int64_t offset_at(char* const* data, const int64_t* strides, int64_t i) {
  return *reinterpret_cast<const int64_t*>(data[2] + i * strides[2]);
}

template <size_t kBytes, bool kMovesSource>
void copy_row(char** data, const int64_t* strides, int64_t count) {
  constexpr auto kStep = static_cast<int64_t>(kBytes);
  // One offset for a whole contiguous row is the case of an embedding.
  const bool whole_row = strides[2] == 0 && strides[0] == kStep && strides[1] == kStep;
  for (int64_t i = 0; i < (whole_row ? 1 : count); ++i) {
    const int64_t offset = offset_at(data, strides, i);
    char* to = data[0] + i * strides[0] + (kMovesSource ? 0 : offset);
    const char* from = data[1] + i * strides[1] + (kMovesSource ? offset : 0);
    if (whole_row) {
      std::memmove(to, from, static_cast<size_t>(count) * kBytes);
    } else {
      std::memmove(to, from, kBytes);
    }
  }
}

template <class T>
void accumulate_row(char** data, const int64_t* strides, int64_t count) {
  constexpr auto kStep = static_cast<int64_t>(sizeof(T));
  if (strides[2] == 0 && strides[0] == kStep && strides[1] == kStep) {
    T* to = reinterpret_cast<T*>(data[0] + offset_at(data, strides, 0));
    const T* from = reinterpret_cast<const T*>(data[1]);
    for (int64_t i = 0; i < count; ++i) to[i] = static_cast<T>(to[i] + from[i]);
    return;
  }
  for (int64_t i = 0; i < count; ++i) {
    T& to = *reinterpret_cast<T*>(data[0] + i * strides[0] + offset_at(data, strides, i));
    to = static_cast<T>(to + *reinterpret_cast<const T*>(data[1] + i * strides[1]));
  }
}

template <class T>
void multiply_row(char** data, const int64_t* strides, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    T& to = *reinterpret_cast<T*>(data[0] + i * strides[0] + offset_at(data, strides, i));
    to = convert<T>(to * *reinterpret_cast<const T*>(data[1] + i * strides[1]));
  }
}

[[noreturn]] void fail_index(int64_t index, const IndexedDim& target) {
  const std::string message = str("the index ", index, " is out of range for dimension ",
                                  target.dim, ", whose size is ", target.size);
  TORCH_CHECK_INDEX(!target.raises_index_error, message);
  AT_ERROR(message);
}

}  // namespace

void add_offsets_kernel(const impl::LoopPlan& plan, IndexedDim target) {
  const int64_t lowest = target.allows_negative ? -target.size : 0;
  plan.parallel_for_each_row(
      internal::GRAIN_SIZE, [&](char** data, const int64_t* strides, int64_t count) {
        for (int64_t i = 0; i < count; ++i) {
          const int64_t index = *reinterpret_cast<const int64_t*>(data[1] + i * strides[1]);
          if (index < lowest || index >= target.size) fail_index(index, target);
          *reinterpret_cast<int64_t*>(data[0] + i * strides[0]) +=
              (index < 0 ? index + target.size : index) * target.byte_stride;
        }
      });
}

void indexed_kernel(Indexed access, const impl::LoopPlan& plan) {
  const auto row = visit_dtype(plan.operands[0].dtype, [&]<class T>() {
    if (access == Indexed::Accumulate) return &accumulate_row<T>;
    if (access == Indexed::Multiply) return &multiply_row<T>;
    return access == Indexed::Read ? &copy_row<sizeof(T), true> : &copy_row<sizeof(T), false>;
  });
  // Two writes may be to one place, so only reads are shared among threads.
  plan.parallel_for_each_row(access == Indexed::Read ? internal::GRAIN_SIZE : plan.numel(), row);
}

void nonzero_kernel(int64_t* coordinates, int64_t count, const bool* mask, const DimVector& sizes) {
  const size_t last = sizes.size() - 1;
  DimVector position(sizes.size());
  for (; position[0] < sizes[0]; mask += sizes[last]) {
    for (position[last] = 0; position[last] < sizes[last]; ++position[last]) {
      if (!mask[position[last]]) continue;
      for (int64_t d = 0; d < std::ssize(position); ++d) coordinates[d * count] = position[d];
      ++coordinates;
    }
    for (size_t d = last; d > 0 && position[d] == sizes[d]; --d) {
      position[d] = 0;
      ++position[d - 1];
    }
  }
}

}  // namespace at::native::cpu
