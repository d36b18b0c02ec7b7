// Softmax and its gradient, each in one launch. See Note [Jobs].
//
// In PyTorch: ATen/native/cuda/SoftMax.cu.
#include <ATen/native/cuda/Kernels.h>

#include <ATen/native/cuda/Elements.cuh>
#include <ATen/native/cuda/Fold.cuh>
#include <cmath>

namespace at::native::cuda {
namespace {

// The way round a problem's arrays. `out` holds Out, and the other two hold In.
template <class In, class Out, class T = Computed<In>>
struct SoftmaxArrays {
  SoftmaxProblem p;
  Divisor inner;

  __device__ int64_t locate(int64_t line) const {
    const int64_t column = inner.take_from(line);
    return line * p.length * p.inner + column;
  }
  __device__ T read(const RealArray& array, int64_t start, int64_t i) const {
    return cast<T>(static_cast<const In*>(array.data)[start + i * p.inner]);
  }
  __device__ void store(int64_t start, int64_t i, T value) const {
    static_cast<Out*>(p.out.data)[start + i * p.inner] = cast<Out>(value);
  }
};

// One pass finds both the largest element, and the sum of exponentials measured from it.
template <class In, class Out, class T = Computed<In>>
struct SoftmaxJob : SoftmaxArrays<In, Out> {
  using SoftmaxArrays<In, Out>::p;
  struct Total {
    T largest;
    T sum;
  };

  __device__ Total identity() const { return {-std::numeric_limits<T>::infinity(), 0}; }
  // [softmax]
  __device__ Total lift(int64_t /*start*/, int64_t /*i*/, T x) const { return {x, 1}; }
  __device__ Total merge(Total a, Total b) const {
    const Total high = a.largest > b.largest ? a : b;
    const Total low = a.largest > b.largest ? b : a;
    // Two masked elements are both -inf, and have no difference.
    const T shrink = low.largest == high.largest ? 1 : std::exp(low.largest - high.largest);
    return {high.largest, high.sum + low.sum * shrink};
  }
  // [softmax]
  __device__ T load(int64_t start, int64_t i) const { return this->read(p.in, start, i); }
  // The sum becomes what each element needs of it.
  __device__ Total settle(Total total) const {
    const T sum = std::isfinite(total.largest) ? total.sum : std::numeric_limits<T>::quiet_NaN();
    return {total.largest, p.logarithm ? std::log(sum) : 1 / sum};
  }
  __device__ void finish(int64_t /*line*/, int64_t /*start*/, Total /*settled*/) const {}
  __device__ void write(int64_t start, int64_t i, T x, Total settled) const {
    const T shifted = x - settled.largest;
    this->store(start, i, p.logarithm ? shifted - settled.sum : std::exp(shifted) * settled.sum);
  }
};

template <class In, class Out, class T = Computed<In>>
struct SoftmaxBackwardJob : SoftmaxArrays<In, Out> {
  using SoftmaxArrays<In, Out>::p;
  using Total = T;
  struct Loaded {
    T grad;
    T y;
  };

  __device__ T identity() const { return 0; }
  __device__ T merge(T a, T b) const { return a + b; }
  __device__ Loaded load(int64_t start, int64_t i) const {
    return {this->read(p.grad, start, i), this->read(p.in, start, i)};
  }
  __device__ T lift(int64_t /*start*/, int64_t /*i*/, Loaded at) const {
    return p.logarithm ? at.grad : at.grad * at.y;
  }
  __device__ T settle(T total) const { return total; }
  __device__ void finish(int64_t /*line*/, int64_t /*start*/, T /*total*/) const {}
  __device__ void write(int64_t start, int64_t i, Loaded at, T total) const {
    this->store(start, i,
                p.logarithm ? at.grad - std::exp(at.y) * total : at.y * (at.grad - total));
  }
};

template <class Scores, class Probabilities>
void launch_softmax(const SoftmaxProblem& p) {
  const FoldShape shape = (p.inner == 1 ? along_rows : down_columns)(p.outer * p.inner, p.length);
  if (p.grad) {
    fold_and_map("softmax backward", SoftmaxBackwardJob<Probabilities, Scores>{{p, p.inner}},
                 shape);
  } else {
    fold_and_map("softmax", SoftmaxJob<Scores, Probabilities>{{p, p.inner}}, shape);
  }
}

}  // namespace

void softmax(const SoftmaxProblem& p) {
  const ScalarType scores = p.grad ? p.out.dtype : p.in.dtype;
  visit_among<float, double, Half, BFloat16>(scores, [&]<class S>() {
    (p.in.dtype == p.out.dtype ? launch_softmax<S, S> : launch_softmax<S, Computed<S>>)(p);
  });
}

}  // namespace at::native::cuda
