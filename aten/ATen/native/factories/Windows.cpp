// Windows that taper a stretch of a signal before its spectrum is taken. Each is a function of a
// phase that runs once round the circle, worked out on the host in double.
//
// In PyTorch: ATen/native/TensorFactories.cpp.
#include <ATen/native/Checks.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/factories_native.h>
#include <c10/util/FunctionRef.h>

#include <cmath>
#include <numbers>

namespace at::native {
namespace {

Tensor window(int64_t length, bool periodic, TensorOptions options,
              function_ref<double(double)> shape) {
  const ScalarType dtype = options.dtype().toScalarType();
  TORCH_CHECK(length >= 0, "a window cannot have the length ", length);
  TORCH_CHECK(isFloatingType(dtype), "a window is made of floating-point numbers, not of ", dtype);
  if (length == 1) return at::ones({1}, options);
  const Tensor values = detail::empty({length}, kDouble, kCPU);
  auto* elements = values.data_ptr<double>();
  const double step = 2 * std::numbers::pi / static_cast<double>(periodic ? length : length - 1);
  for (int64_t i = 0; i < length; ++i) elements[i] = shape(step * static_cast<double>(i));
  return values.to(options.device(), dtype);
}

}  // namespace

Tensor hamming_window(int64_t window_length, bool periodic, double alpha, double beta,
                      TensorOptions options) {
  return window(window_length, periodic, options,
                [&](double phase) { return alpha - beta * std::cos(phase); });
}

Tensor hamming_window(int64_t window_length, bool periodic, double alpha, TensorOptions options) {
  return native::hamming_window(window_length, periodic, alpha, 0.46, options);
}

Tensor hamming_window(int64_t window_length, bool periodic, TensorOptions options) {
  return native::hamming_window(window_length, periodic, 0.54, options);
}

Tensor hann_window(int64_t window_length, bool periodic, TensorOptions options) {
  return native::hamming_window(window_length, periodic, 0.5, 0.5, options);
}

Tensor blackman_window(int64_t window_length, bool periodic, TensorOptions options) {
  return window(window_length, periodic, options, [](double phase) {
    return 0.42 - 0.5 * std::cos(phase) + 0.08 * std::cos(2 * phase);
  });
}

Tensor bartlett_window(int64_t window_length, bool periodic, TensorOptions options) {
  return window(window_length, periodic, options,
                [](double phase) { return 1 - std::abs(phase / std::numbers::pi - 1); });
}

Tensor hann_window(int64_t window_length, TensorOptions options) {
  return native::hann_window(window_length, /*periodic=*/true, options);
}

Tensor hamming_window(int64_t window_length, TensorOptions options) {
  return native::hamming_window(window_length, /*periodic=*/true, options);
}

Tensor blackman_window(int64_t window_length, TensorOptions options) {
  return native::blackman_window(window_length, /*periodic=*/true, options);
}

Tensor bartlett_window(int64_t window_length, TensorOptions options) {
  return native::bartlett_window(window_length, /*periodic=*/true, options);
}

}  // namespace at::native
