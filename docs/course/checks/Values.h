// Compares tensors. It reads them by its own arithmetic, so that a fault in yours cannot hide.
#pragma once

#include <checks/Check.h>
#include <tiny/Tensor.h>

namespace tiny {

// The elements, row after row.
inline std::vector<float> values_of(const Tensor& self) {
  if (!self.defined())
    fail("a result", "a tensor", "an undefined one", "Return, or set, a tensor.");
  expect("the number of strides", self.strides().size(), self.sizes().size(),
         "A tensor has one stride for each size.");
  std::vector<float> values;
  for (int64_t number = 0; number < self.numel(); ++number) {
    int64_t place = self.offset(), rest = number;
    for (int64_t d = self.dim() - 1; d >= 0; rest /= self.sizes()[d--]) {
      place += rest % self.sizes()[d] * self.strides()[d];
    }
    if (place < 0 || place >= self.storage()->size) {
      fail(str("where sizes ", self.sizes(), ", strides ", self.strides(), " and offset ",
               self.offset(), " lead"),
           str("a place below ", self.storage()->size), str(place),
           "This view runs past its storage.");
    }
    values.push_back(self.storage()->data[place]);
  }
  return values;
}

inline void expect_values(const std::string& what, const Tensor& got, const Sizes& sizes,
                          const std::vector<float>& expected, const std::string& hint,
                          float tolerance = 1e-4F) {
  if (!got.defined()) fail(what, str("sizes ", sizes), "an undefined tensor", hint);
  expect("the sizes of " + what, got.sizes(), sizes, hint);
  const std::vector<float> values = values_of(got);
  for (size_t i = 0; i < values.size(); ++i) {
    if (std::abs(values[i] - expected[i]) <= tolerance * (1 + std::abs(expected[i]))) continue;
    const std::string more = std::isnan(values[i]) ? " Memory that nobody wrote reads as nan." : "";
    if (values.size() <= 12) fail(what, str(expected), str(values), hint + more);
    fail(str("element ", i, " of ", what), str(expected[i]), str(values[i]), hint + more);
  }
}

// 0, 1, 2, ... in these sizes.
inline Tensor counting(const Sizes& sizes) {
  const Tensor result = empty(sizes);
  for (int64_t i = 0; i < result.numel(); ++i) result.data()[i] = i;
  return result;
}

inline std::vector<float> product_of(const Tensor& a, const Tensor& b) {
  const int64_t m = a.sizes()[0], k = a.sizes()[1], n = b.sizes()[1];
  const std::vector<float> left = values_of(a), right = values_of(b);
  std::vector<float> result(m * n);
  for (int64_t i = 0; i < m * n; ++i) {
    for (int64_t p = 0; p < k; ++p) result[i] += left[i / n * k + p] * right[p * n + i % n];
  }
  return result;
}

// How `function` changes with each element of `x`, by central differences.
inline std::vector<float> slopes(const std::function<double()>& function, const Tensor& x) {
  constexpr float kNudge = 0.01F;
  std::vector<float> result;
  for (float* place = x.data(); place < x.data() + x.numel(); ++place) {
    const float before = std::exchange(*place, *place + kNudge);
    const double above = function();
    *place = before - kNudge;
    result.push_back((above - function()) / (2 * kNudge));
    *place = before;
  }
  return result;
}

}  // namespace tiny
