// Each pair of basic dtypes has a vector loop. A loop for every other pair would be four times as
// much code, so an extended dtype goes by way of a wide type that holds it exactly.
#include <ATen/native/cpu/ConvertRun.h>
#include <ATen/native/cpu/simd/Simd.h>

#include <algorithm>
#include <cstring>

namespace at::native::cpu {
namespace {

template <class T>
constexpr auto widen(T value) {
  if constexpr (std::is_same_v<T, c10::complex<Half>>) {
    return convert<c10::complex<float>>(value);
  } else if constexpr (NarrowFloat<T> || ByteFloat<T>) {
    return float{value};
  } else if constexpr (std::is_integral_v<T> && sizeof(T) < sizeof(int64_t)) {
    return static_cast<int64_t>(value);
  } else {
    return value;
  }
}

// By memcpy, for complex numbers that are aligned only as their parts are.
template <class To, class From>
void convert_elements(char* out, const char* in, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    From element;
    std::memcpy(&element, in + i * sizeof(From), sizeof(From));
    const To converted = convert<To>(element);
    if constexpr (ComplexNumber<To>) {  // Compilers vectorise the parts, and not the whole.
      auto* parts = reinterpret_cast<typename To::value_type*>(out);
      parts[2 * i] = converted.real();
      parts[2 * i + 1] = converted.imag();
    } else {
      std::memcpy(out + i * sizeof(To), &converted, sizeof(To));
    }
  }
}

template <class From>
void convert_by_wide(char* out, ScalarType to, const char* in, int64_t count) {
  using Wide = decltype(widen(From()));
  if constexpr (std::is_same_v<Wide, From>) {
    c10::impl::visit_any_dtype(to, []<class To>() { return &convert_elements<To, From>; })(out, in,
                                                                                           count);
  } else {
    constexpr int64_t kChunk = 512;
    alignas(Wide) char wide[kChunk * sizeof(Wide)];
    for (int64_t done = 0; done < count; done += kChunk) {
      const int64_t run = std::min(kChunk, count - done);
      if constexpr (NarrowFloat<From>) {
        convert_run(wide, kFloat, in + done * sizeof(From), c10::impl::dtype_of<From>, run);
      } else {
        convert_elements<Wide, From>(wide, in + done * sizeof(From), run);
      }
      convert_run(out + done * elementSize(to), to, wide, c10::impl::dtype_of<Wide>, run);
    }
  }
}

}  // namespace

void convert_run(void* out, ScalarType to, const void* in, ScalarType from, int64_t count) {
  if (c10::impl::is_basic(to) && c10::impl::is_basic(from))
    return simd::converter(to, from)(out, &in, count, nullptr);
  if (to == from) return void(std::memmove(out, in, count * elementSize(to)));
  if (isComplexType(to) && isComplexType(from))
    return convert_run(out, toRealValueType(to), in, toRealValueType(from), 2 * count);
  c10::impl::visit_any_dtype(from, []<class From>() { return &convert_by_wide<From>; })(
      static_cast<char*>(out), to, static_cast<const char*>(in), count);
}

}  // namespace at::native::cpu
