// Operators that make tensors with known values.
#include <ATen/TensorIterator.h>
#include <ATen/TypePromotion.h>
#include <ATen/native/Checks.h>
#include <ATen/native/Uninitialized.h>
#include <ATen/native/factories/Factories.h>
#include <ATen/ops/copy_native.h>
#include <ATen/ops/factories_native.h>
#include <c10/core/impl/Strides.h>

#include <cmath>

namespace at::native {
namespace {

using Format = std::optional<MemoryFormat>;

Tensor filled(Tensor tensor, const Scalar& value) {
  // The dispatcher tells the race checker what is written, and knows the tensor's own backend.
  tensor.device().is_accelerator() ? tensor.fill_(value) : native::fill_(tensor, value);
  return tensor;
}

ScalarType dtype_of_number(const Scalar& number) {
  return impl::Promotion().add_number(number.type()).result();
}

// Element `i` is `value(i)`, which is worked out in 64 bits and rounded once.
template <class Value>
Tensor tabulate(int64_t count, ScalarType dtype, Device device, Value value) {
  return made_on_host(count, dtype, device, dtype, [&](const Tensor& tensor) {
    c10::impl::visit_dtype(dtype, [&]<class T>() {
      T* out = tensor.data_ptr<T>();
      parallel_for(0, count, internal::GRAIN_SIZE, [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) out[i] = convert<T>(value(i));
      });
    });
  });
}

template <class Then>
Tensor evenly_spaced(const Scalar& start, const Scalar& end, int64_t steps, TensorOptions options,
                     bool cut_ends, Then then) {
  TORCH_CHECK(steps >= 0, "the number of steps cannot be ", steps);
  const ScalarType dtype = options.dtype().toScalarType();
  TORCH_CHECK_NOT_IMPLEMENTED(dtype != kBool || steps <= 1, "a range cannot be of Bool");
  const double first = cut_ends ? std::trunc(start.toDouble()) : start.toDouble();
  const double last = cut_ends ? std::trunc(end.toDouble()) : end.toDouble();
  const double step = steps > 1 ? (last - first) / static_cast<double>(steps - 1) : 0;
  // Each half counts from its own end, so that both ends are exact.
  return tabulate(steps, dtype, options.device(), [&](int64_t i) {
    return then(i < steps / 2 || steps == 1 ? first + step * static_cast<double>(i)
                                            : last - step * static_cast<double>(steps - 1 - i));
  });
}

Scalar end_of_range(const Tensor& tensor) {
  check_rank(tensor, 0, "an end of the range");
  return tensor.is_meta() ? Scalar(0) : tensor.item();
}

TensorOptions on_device_of(const Tensor& tensor, TensorOptions options) {
  return options.device(options.device_opt().value_or(tensor.device()));
}

}  // namespace

Tensor empty(IntArrayRef size, TensorOptions options, Format memory_format) {
  if (C10_UNLIKELY(options.pinned_memory()) && options.device().is_cpu()) {
    const MemoryFormat format = memory_format.value_or(MemoryFormat::Contiguous);
    return uninitialized(detail::empty_pinned(size, c10::impl::strides_for(size, format),
                                              options.dtype().toScalarType()));
  }
  return uninitialized(detail::empty(size, options.dtype().toScalarType(), options.device(),
                                     memory_format.value_or(MemoryFormat::Contiguous)));
}

Tensor empty_strided(IntArrayRef size, IntArrayRef stride, TensorOptions options) {
  return uninitialized(
      detail::empty_strided(size, stride, options.dtype().toScalarType(), options.device()));
}

Tensor empty_like(const Tensor& self, TensorOptions options, Format memory_format) {
  const ScalarType dtype = options.scalar_type_opt().value_or(self.scalar_type());
  const Device device = options.device_opt().value_or(self.device());
  if (memory_format.value_or(MemoryFormat::Preserve) != MemoryFormat::Preserve) {
    return uninitialized(detail::empty(self.sizes(), dtype, device, *memory_format));
  }
  if (self.is_non_overlapping_and_dense())
    return uninitialized(detail::empty_strided(self.sizes(), self.strides(), dtype, device));
  return uninitialized(
      detail::empty_strided(self.sizes(), impl::dense_strides_like(self), dtype, device));
}

Tensor full(IntArrayRef size, const Scalar& fill_value, TensorOptions options) {
  return filled(empty_or(size, options, dtype_of_number(fill_value)), fill_value);
}

Tensor zeros(IntArrayRef size, TensorOptions options) {
  return filled(native::empty(size, options, {}), 0);
}

Tensor ones(IntArrayRef size, TensorOptions options) {
  return filled(native::empty(size, options, {}), 1);
}

Tensor scalar_tensor(const Scalar& s, TensorOptions options) {
  return filled(native::empty({}, options, {}), s);
}

Tensor full_like(const Tensor& self, const Scalar& fill_value, TensorOptions options,
                 Format memory_format) {
  return filled(native::empty_like(self, options, memory_format), fill_value);
}

Tensor zeros_like(const Tensor& self, TensorOptions options, Format memory_format) {
  return native::full_like(self, 0, options, memory_format);
}

Tensor ones_like(const Tensor& self, TensorOptions options, Format memory_format) {
  return native::full_like(self, 1, options, memory_format);
}

Tensor new_empty(const Tensor& self, IntArrayRef size, TensorOptions options) {
  return native::empty(size, self.options().merge_in(options), {});
}

Tensor new_empty_strided(const Tensor& self, IntArrayRef size, IntArrayRef stride,
                         TensorOptions options) {
  return native::empty_strided(size, stride, self.options().merge_in(options));
}

Tensor new_full(const Tensor& self, IntArrayRef size, const Scalar& fill_value,
                TensorOptions options) {
  return filled(native::new_empty(self, size, options), fill_value);
}

Tensor new_zeros(const Tensor& self, IntArrayRef size, TensorOptions options) {
  return native::new_full(self, size, 0, options);
}

Tensor new_ones(const Tensor& self, IntArrayRef size, TensorOptions options) {
  return native::new_full(self, size, 1, options);
}

Tensor arange(const Scalar& end, TensorOptions options) {
  return native::arange(0, end, 1, options);
}

Tensor arange(const Scalar& start, const Scalar& end, TensorOptions options) {
  return native::arange(start, end, 1, options);
}

Tensor arange(const Scalar& start, const Scalar& end, const Scalar& step, TensorOptions options) {
  const bool all_whole = start.isIntegral(true) && end.isIntegral(true) && step.isIntegral(true);
  const ScalarType dtype =
      options.scalar_type_opt().value_or(all_whole ? kLong : get_default_dtype_as_scalartype());
  TORCH_CHECK_NOT_IMPLEMENTED(dtype != kBool, "a range cannot be of Bool");
  const double first = start.toDouble();
  const double stride = step.toDouble();
  TORCH_CHECK(std::isfinite(first) && std::isfinite(end.toDouble()), "the range from ", start,
              " to ", end, " is not finite");
  TORCH_CHECK((stride > 0 && end.toDouble() >= first) || (stride < 0 && end.toDouble() <= first),
              "steps of ", step, " do not lead from ", start, " to ", end);

  // A long double holds every 64-bit integer on x86 and on Linux for Arm; a double does not.
  const long double count =
      all_whole
          ? std::ceil((static_cast<long double>(end.toLong()) - start.toLong()) / step.toLong())
          : std::ceil((end.toDouble() - first) / stride);
  TORCH_CHECK(count < 0x1p63L, "the range from ", start, " to ", end, " in steps of ", step,
              " is too long");
  if (isFloatingType(dtype)) {
    return tabulate(static_cast<int64_t>(count), dtype, options.device(),
                    [&](int64_t i) { return first + stride * static_cast<double>(i); });
  }
  const auto [whole_first, whole_stride] =
      std::pair<uint64_t, uint64_t>(start.toLong(), step.toLong());
  return tabulate(static_cast<int64_t>(count), dtype, options.device(),
                  [=](int64_t i) { return static_cast<int64_t>(whole_first + whole_stride * i); });
}

Tensor linspace(const Scalar& start, const Scalar& end, int64_t steps, TensorOptions options) {
  const bool is_whole = !isFloatingType(options.dtype().toScalarType());
  return evenly_spaced(start, end, steps, options, is_whole, [](double x) { return x; });
}

Tensor logspace(const Scalar& start, const Scalar& end, int64_t steps, double base,
                TensorOptions options) {
  const bool is_whole = !isFloatingType(options.dtype().toScalarType());
  return evenly_spaced(start, end, steps, options, is_whole,
                       [base](double x) { return std::pow(base, x); });
}

Tensor linspace(const Tensor& start, const Tensor& end, int64_t steps, TensorOptions options) {
  return native::linspace(end_of_range(start), end_of_range(end), steps,
                          on_device_of(start, options));
}

Tensor linspace(const Tensor& start, const Scalar& end, int64_t steps, TensorOptions options) {
  return native::linspace(end_of_range(start), end, steps, on_device_of(start, options));
}

Tensor linspace(const Scalar& start, const Tensor& end, int64_t steps, TensorOptions options) {
  return native::linspace(start, end_of_range(end), steps, on_device_of(end, options));
}

Tensor logspace(const Tensor& start, const Tensor& end, int64_t steps, double base,
                TensorOptions options) {
  return native::logspace(end_of_range(start), end_of_range(end), steps, base,
                          on_device_of(start, options));
}

Tensor logspace(const Tensor& start, const Scalar& end, int64_t steps, double base,
                TensorOptions options) {
  return native::logspace(end_of_range(start), end, steps, base, on_device_of(start, options));
}

Tensor logspace(const Scalar& start, const Tensor& end, int64_t steps, double base,
                TensorOptions options) {
  return native::logspace(start, end_of_range(end), steps, base, on_device_of(end, options));
}

Tensor eye(int64_t n, TensorOptions options) { return native::eye(n, n, options); }

Tensor eye(int64_t n, int64_t m, TensorOptions options) {
  Tensor result = native::zeros({n, m}, options);
  result.diagonal().fill_(1);
  return result;
}

}  // namespace at::native
