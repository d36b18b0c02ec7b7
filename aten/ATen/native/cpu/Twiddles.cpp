// A sine for each element would cost more than the FFT. So each factor is a product of a few from
// small tables, which also keeps its error to a few roundings.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/Twiddles.h>
#include <ATen/native/cpu/simd/ComplexRows.h>

#include <bit>
#include <complex>
#include <numbers>

namespace at::native::cpu {
namespace {

// The n-th roots of unity, from a table for the high bits of the exponent and one for the low.
class Roots {
 public:
  Roots(int64_t n, bool forward) : bits_(std::bit_width(static_cast<uint64_t>(n)) / 2) {
    const double angle = (forward ? -2 : 2) * std::numbers::pi / static_cast<double>(n);
    const auto root = [&](int64_t m) { return std::polar(1.0, angle * static_cast<double>(m)); };
    for (int64_t m = 0; m < int64_t{1} << bits_; ++m) low_.push_back(root(m));
    for (int64_t m = 0; m < n; m += int64_t{1} << bits_) high_.push_back(root(m));
  }

  // Writes those of the exponents 0, step, 2 * step and so on.
  template <class T>
  void list(std::complex<T>* out, int64_t step, int64_t count) const {
    for (int64_t k = 0, m = 0; k < count; ++k, m += step)
      out[k] = std::complex<T>(high_[m >> bits_] * low_[m & (low_.size() - 1)]);
  }

 private:
  uint64_t bits_;
  std::vector<std::complex<double>> low_;
  std::vector<std::complex<double>> high_;
};

// The factors of row 16a + b are those of row 16a times those of row b.
template <class T>
void apply(std::complex<T>* matrix, int64_t rows, int64_t columns, bool forward) {
  constexpr int64_t kBand = 16;
  const Roots roots(rows * columns, forward);
  std::vector<std::complex<T>> first_band(kBand * columns);
  for (int64_t b = 0; b < std::min(kBand, rows); ++b)
    roots.list(&first_band[b * columns], b, columns);
  const simd::RowFunction multiply =
      simd::complex_row(Pointwise::Mul, toComplexType(c10::impl::dtype_of<T>)).function;
  parallel_for(0, divup(rows, kBand), 1, [&](int64_t begin, int64_t end) {
    std::vector<std::complex<T>> top(columns);
    for (int64_t row = begin * kBand; row < std::min(rows, end * kBand); ++row) {
      if (row % kBand == 0) roots.list(top.data(), row, columns);
      for (const std::complex<T>* factors : {top.data(), &first_band[row % kBand * columns]}) {
        const void* inputs[] = {matrix + row * columns, factors};
        multiply(matrix + row * columns, inputs, columns, nullptr);
      }
    }
  });
}

}  // namespace

void apply_twiddles(void* matrix, ScalarType dtype, int64_t rows, int64_t columns, bool forward) {
  if (dtype == kFloat)
    return apply(static_cast<std::complex<float>*>(matrix), rows, columns, forward);
  apply(static_cast<std::complex<double>*>(matrix), rows, columns, forward);
}

}  // namespace at::native::cpu
