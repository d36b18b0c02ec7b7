#include <ATen/Parallel.h>
#include <ATen/native/cpu/Picker.h>

#include <bit>

namespace at::native::cpu {
namespace {

[[noreturn]] void fail_index(int64_t index, const IndexedDim& target) {
  const std::string message = str("the index ", index, " is out of range for dimension ",
                                  target.dim, ", whose size is ", target.size);
  TORCH_CHECK_INDEX(!target.raises_index_error, message);
  AT_ERROR(message);
}

// Whether contiguous indices are all from 0 to `last`. One that is not sets the sign bit of itself
// or of its distance to `last`, so the loop has no branch, and is vectorised.
bool are_within(const int64_t* indices, int64_t count, int64_t last) {
  int64_t signs = 0;
  for (int64_t i = 0; i < count; ++i) signs |= indices[i] | (last - indices[i]);
  return signs >= 0;
}

}  // namespace

int64_t Picker::sum_offsets(ArrayRef<PickedDim> dims, bool is_long, const char* index) {
  int64_t sum = 0;
  for (const PickedDim& target : dims) {
    const intptr_t address = std::bit_cast<intptr_t>(index) + target.distance;
    const int64_t place =
        is_long ? *std::bit_cast<const int64_t*>(address) : *std::bit_cast<const int32_t*>(address);
    if (place < (target.allows_negative ? -target.size : 0) || place >= target.size)
      fail_index(place, target);
    sum += (place < 0 ? place + target.size : place) * target.byte_stride;
  }
  return sum;
}

int64_t Picker::visited_line(const impl::LoopPlan& plan, size_t operand) const {
  const DimVector& strides = plan.operands[operand].strides;
  const int64_t bytes = dims_[0].size * dims_[0].byte_stride;
  const bool has_own_lines = strides.size() > 1 && strides[0] == 0 && strides[1] != 0;
  return has_own_lines && bytes <= std::min<int64_t>(1 << 16, 16 * plan.shape[0]) ? bytes : 0;
}

void Picker::check_all(const impl::LoopPlan& plan) const {
  // An index that many elements share is looked at once.
  const impl::LoopOperand& indices = plan.operands[2];
  impl::LoopPlan distinct;
  DimVector& strides = distinct.operands.emplace_back(indices.data, indices.dtype).strides;
  for (size_t d = 0; d < plan.shape.size(); ++d) {
    if (indices.strides[d] == 0) continue;
    distinct.shape.push_back(plan.shape[d]);
    strides.push_back(indices.strides[d]);
  }
  if (strides.empty()) return void(offset(indices.data));
  distinct.parallel_for_each_row(
      internal::GRAIN_SIZE, [this](char** data, const int64_t* steps, int64_t count) {
        if (is_one_long_ && steps[0] == sizeof(int64_t) &&
            are_within(reinterpret_cast<const int64_t*>(data[0]), count, dims_[0].size - 1))
          return;
        for (int64_t i = 0; i < count; ++i) offset(data[0] + i * steps[0]);
      });
}

}  // namespace at::native::cpu
