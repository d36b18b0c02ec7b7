#include <ATen/native/cpu/simd/LstmRows.h>

#include <algorithm>
#include <tuple>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ATen/native/cpu/simd/LstmRows.cpp"
#include <hwy/foreach_target.h>  // It includes this file again for each target.
// After foreach_target.h, as everything that is compiled for each target must be.
#include <ATen/native/cpu/simd/Twins-inl.h>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {
namespace {

// One vector's worth of units, or the fewer that are left.
template <class T>
struct Units {
  int64_t first;
  int64_t left;

  HWY_INLINE Vec<T> read(const T* in) const {
    return left >= kLanes<T> ? load(in + first) : load_some(in + first, left, T{0});
  }
  HWY_INLINE Vec<T> write(Vec<T> vector, T* out) const {
    left >= kLanes<T> ? store(vector, out + first) : store_some(vector, out + first, left);
    return vector;
  }
};

// c' = f · c + i · g,  h' = o · tanh(c').
template <class T>
void forward(T* gates, const T* driven, const T* old_cell, T* cell, T* hidden, int64_t width,
             int64_t count) {
  for (int64_t first = 0; first < count; first += kLanes<T>) {
    const Units<T> at{first, count - first};
    Vec<T> gate[4];
    for (int k = 0; k < 4; ++k) {
      const Vec<T> sum = at.read(gates + k * width) + at.read(driven + k * width);
      gate[k] = at.write(k == 2 ? tanh(sum) : sigmoid(sum), gates + k * width);
    }
    const auto [i, f, g, o] = gate;
    at.write(o * tanh(at.write(f * at.read(old_cell) + i * g, cell)), hidden);
  }
}

// A sigmoid's slope is y · (1 - y), and a tanh's is 1 - y².
template <class T>
void backward(T* grad_gates, T* grad_cell, const T* grad_hidden, const T* gates, const T* old_cell,
              const T* cell, int64_t width, int64_t count) {
  const Vec<T> one = splat(T{1});
  for (int64_t first = 0; first < count; first += kLanes<T>) {
    const Units<T> at{first, count - first};
    const Vec<T> i = at.read(gates);
    const Vec<T> f = at.read(gates + width);
    const Vec<T> g = at.read(gates + 2 * width);
    const Vec<T> o = at.read(gates + 3 * width);
    const Vec<T> squashed = tanh(at.read(cell));
    const Vec<T> dh = at.read(grad_hidden);
    const Vec<T> dc = at.read(grad_cell) + dh * o * (one - squashed * squashed);
    at.write(dc * g * i * (one - i), grad_gates);
    at.write(dc * at.read(old_cell) * f * (one - f), grad_gates + width);
    at.write(dc * i * (one - g * g), grad_gates + 2 * width);
    at.write(dh * squashed * o * (one - o), grad_gates + 3 * width);
    at.write(dc * f, grad_cell);
  }
}

}  // namespace

const auto* all_cell_kernels() {
  static constexpr std::tuple kAll{CellKernels<float>{forward<float>, backward<float>},
                                   CellKernels<double>{forward<double>, backward<double>}};
  return &kAll;
}

}  // namespace at::native::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace at::native::simd {

HWY_EXPORT(all_cell_kernels);

template <class T>
const CellKernels<T>& cell_kernels() {
  return std::get<CellKernels<T>>(*HWY_DYNAMIC_DISPATCH(all_cell_kernels)());
}

template const CellKernels<float>& cell_kernels();
template const CellKernels<double>& cell_kernels();

}  // namespace at::native::simd
#endif
