// The CPU's kernels. All but the matrix product are one call of loop().
#include <tiny/Loop.h>
#include <tiny/Scalar.h>

namespace tiny::native {
namespace {

// An example. The function is a template's argument, so that the compiler inlines it in the loop.
template <float (*function)(float)>
Tensor unary(const Tensor& self) {
  const Tensor result = empty(self.sizes());
  loop(self.sizes(), {result, self}, [](float* const* data, const int64_t* steps, int64_t count) {
    for (int64_t i = 0; i < count; ++i) data[0][i * steps[0]] = function(data[1][i * steps[1]]);
  });
  return result;
}

// Task 5. The same for two operands, which broadcast.
template <float (*function)(float, float)>
Tensor binary(const Tensor& self, const Tensor& other) {
  // BEGIN SOLUTION
  const Tensor result = empty(broadcast_sizes(self.sizes(), other.sizes()));
  loop(result.sizes(), {result, self, other},
       [](float* const* data, const int64_t* steps, int64_t count) {
         for (int64_t i = 0; i < count; ++i) {
           data[0][i * steps[0]] = function(data[1][i * steps[1]], data[2][i * steps[2]]);
         }
       });
  return result;
  // END SOLUTION
}

// Task 6. Combine the elements along `dim`, starting from `identity`. The result keeps that
// dimension, with size 1. Loop over the sizes of `self`, and let the result be what broadcasts.
template <float (*combine)(float, float)>
Tensor reduce(const Tensor& self, int64_t dim, float identity) {
  require(dim >= 0 && dim < self.dim(), "sizes ", self.sizes(), " have no dimension ", dim);
  // BEGIN SOLUTION
  Sizes sizes = self.sizes();
  sizes[dim] = 1;
  const Tensor result = full(sizes, identity);
  loop(self.sizes(), {result, self}, [](float* const* data, const int64_t* steps, int64_t count) {
    for (int64_t i = 0; i < count; ++i) {
      float& total = data[0][i * steps[0]];
      total = combine(total, data[1][i * steps[1]]);
    }
  });
  return result;
  // END SOLUTION
}

float larger(float a, float b) { return std::max(a, b); }

}  // namespace

// Task 7. [m, k] times [k, n]. Either may have any strides; contiguous() gives you plain rows.
Tensor matmul(const Tensor& self, const Tensor& other) {
  require_matrices(self, other);
  // BEGIN SOLUTION
  const int64_t m = self.sizes()[0], k = self.sizes()[1], n = other.sizes()[1];
  const Tensor left = contiguous(self), right = contiguous(other), result = full({m, n}, 0);
  const float *a = left.data(), *b = right.data();
  float* c = result.data();
  // With j innermost, the loop walks along rows of b and c, and the compiler vectorizes it.
  for (int64_t i = 0; i < m; ++i) {
    for (int64_t p = 0; p < k; ++p) {
      const float factor = a[i * k + p];
      for (int64_t j = 0; j < n; ++j) c[i * n + j] += factor * b[p * n + j];
    }
  }
  return result;
  // END SOLUTION
}

Tensor add(const Tensor& self, const Tensor& other) { return binary<op_add>(self, other); }
Tensor sub(const Tensor& self, const Tensor& other) { return binary<op_sub>(self, other); }
Tensor mul(const Tensor& self, const Tensor& other) { return binary<op_mul>(self, other); }
Tensor div(const Tensor& self, const Tensor& other) { return binary<op_div>(self, other); }
Tensor neg(const Tensor& self) { return unary<op_neg>(self); }
Tensor exp(const Tensor& self) { return unary<op_exp>(self); }
Tensor log(const Tensor& self) { return unary<op_log>(self); }
Tensor relu(const Tensor& self) { return unary<op_relu>(self); }
Tensor step(const Tensor& self) { return unary<op_step>(self); }
Tensor sum(const Tensor& self, int64_t dim) { return reduce<op_add>(self, dim, 0); }
Tensor amax(const Tensor& self, int64_t dim) { return reduce<larger>(self, dim, -INFINITY); }
Tensor reshape(const Tensor& self, const Sizes& sizes) { return view(contiguous(self), sizes); }

}  // namespace tiny::native
