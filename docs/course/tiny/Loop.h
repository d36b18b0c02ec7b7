// One loop for every pointwise operator and reduction, whatever the sizes and strides.
#pragma once

#include <tiny/Tensor.h>

namespace tiny {

// [plan]
// A nest of loops over several operands at once. The last dimension is the innermost loop.
struct Plan {
  Sizes sizes;
  std::vector<float*> data;    // For each operand, its first element.
  std::vector<Sizes> strides;  // For each operand, a stride for each of `sizes`.
};

// The innermost loop. Element i of operand k is data[k][i * steps[k]], for i below `count`.
using Run = std::function<void(float* const* data, const int64_t* steps, int64_t count)>;
// [plan]

// These are yours, in Loop.cpp.
Sizes broadcast_sizes(const Sizes& a, const Sizes& b);
Plan make_plan(const Sizes& sizes, const Tensors& operands);
void for_each_run(const Plan& plan, const Run& run);
Plan merge_dims(const Plan& plan);

// Calls `run` until it has covered every index of `sizes`, to which the operands broadcast.
inline void loop(const Sizes& sizes, const Tensors& operands, const Run& run) {
  for_each_run(merge_dims(make_plan(sizes, operands)), run);
}

// Overwrites the elements of `self`. It is the only write in place, and so counts the versions.
inline void assign(const Tensor& self, const Tensor& source) {
  loop(self.sizes(), {self, source}, [](float* const* data, const int64_t* steps, int64_t count) {
    for (int64_t i = 0; i < count; ++i) data[0][i * steps[0]] = data[1][i * steps[1]];
  });
  ++self.storage()->version;
}

// A contiguous copy on `device`.
inline Tensor copy_to(const Tensor& self, Device device) {
  const Tensor result = empty(self.sizes(), device);
  assign(result, self);
  return result;
}

inline Tensor contiguous(const Tensor& self) {
  return is_contiguous(self) ? self : copy_to(self, self.device());
}

// The CPU's kernels, in Kernels.cpp.
namespace native {

Tensor add(const Tensor& self, const Tensor& other);
Tensor sub(const Tensor& self, const Tensor& other);
Tensor mul(const Tensor& self, const Tensor& other);
Tensor div(const Tensor& self, const Tensor& other);
Tensor neg(const Tensor& self);
Tensor exp(const Tensor& self);
Tensor log(const Tensor& self);
Tensor relu(const Tensor& self);
Tensor step(const Tensor& self);
Tensor sum(const Tensor& self, int64_t dim);
Tensor amax(const Tensor& self, int64_t dim);
Tensor matmul(const Tensor& self, const Tensor& other);
Tensor reshape(const Tensor& self, const Sizes& sizes);

}  // namespace native

inline void require_matrices(const Tensor& a, const Tensor& b) {
  require(a.dim() == 2 && b.dim() == 2 && a.sizes()[1] == b.sizes()[0],
          "matmul takes sizes [m, k] and [k, n], not ", a.sizes(), " and ", b.sizes());
}

}  // namespace tiny
