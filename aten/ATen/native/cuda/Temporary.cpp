#include <ATen/native/cuda/Kernels.h>
#include <ATen/native/cuda/Temporary.h>

namespace at::native::cuda {

Temporary::Temporary(IntArrayRef shape, impl::LoopOperand& operand, ScalarType dtype)
    : original_(operand), own_(nullptr, dtype), shape_(shape) {
  auto bytes = static_cast<int64_t>(elementSize(dtype));
  for (size_t d = 0; d < shape_.size(); ++d) {
    const bool is_broadcast = operand.strides[d] == 0;
    if (is_broadcast) shape_[d] = 1;
    own_.strides.push_back(is_broadcast ? 0 : bytes);
    bytes *= shape_[d];
  }
  own_.data = memory_.emplace(static_cast<size_t>(bytes)).get<char>();
  operand = own_;
}

void Temporary::copy(const impl::LoopOperand& to, const impl::LoopOperand& from) const {
  impl::LoopPlan plan;
  plan.shape = shape_;
  plan.operands.push_back(to);
  plan.operands.push_back(from);
  cuda::copy(plan);
}

void fill_zeros(void* data, ScalarType dtype, int64_t count) {
  impl::LoopPlan plan;
  plan.shape.push_back(count);
  plan.operands.emplace_back(data, dtype).strides.push_back(elementSize(dtype));
  plan.operands.emplace_back(nullptr, kLong).strides.push_back(0);
  plan.operands[1].constant = Scalar(0);
  copy(plan);
}

}  // namespace at::native::cuda
