// Clears one end of each row of some matrices. Zero has the same bits in every dtype.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/Kernels.h>

#include <cstring>

namespace at::native::cpu {

void triangle_kernel(const TriangleProblem& p) {
  const auto bytes = static_cast<int64_t>(elementSize(p.rows.operands[0].dtype));
  const auto clear = [&](char* row, int64_t number) {
    const int64_t crossing = number + p.diagonal;
    const int64_t first = p.keeps_lower ? std::clamp<int64_t>(crossing + 1, 0, p.width) : 0;
    const int64_t end = p.keeps_lower ? p.width : std::clamp<int64_t>(crossing, 0, p.width);
    if (p.step == bytes) {
      std::memset(row + first * bytes, 0, (end - first) * bytes);
    } else {
      for (int64_t column = first; column < end; ++column)
        std::memset(row + column * p.step, 0, bytes);
    }
  };
  const int64_t grain = 1 + internal::GRAIN_SIZE / p.width;
  parallel_for(0, p.rows.numel(), grain, [&](int64_t begin, int64_t end) {
    int64_t number = begin % p.height;
    p.rows.for_each_row(begin, end, [&](char** data, const int64_t* strides, int64_t count) {
      for (int64_t i = 0; i < count; ++i) {
        clear(data[0] + i * strides[0], number);
        if (++number == p.height) number = 0;
      }
    });
  });
}

}  // namespace at::native::cpu
