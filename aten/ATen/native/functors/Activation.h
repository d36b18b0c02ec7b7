/// \file
/// The arithmetic of activation functions and their gradients. See Note [Functors].
#pragma once

#include <ATen/native/functors/Unary.h>

namespace at::native::functors {

template <class T>
struct Relu {
  C10_HOST_DEVICE T operator()(T x) const { return x < T{0} ? T{0} : x; }
};

template <class T>
struct ThresholdBackward {
  T threshold;
  C10_HOST_DEVICE T operator()(T x, T grad) const { return x <= threshold ? T{0} : grad; }
};

template <class T>
struct Sigmoid {
  C10_HOST_DEVICE T operator()(T x) const { return 1 / (1 + std::exp(-x)); }
};

template <class T>
struct SigmoidBackward {
  C10_HOST_DEVICE T operator()(T grad, T y) const { return grad * (1 - y) * y; }
};

template <class T>
struct TanhBackward {
  C10_HOST_DEVICE T operator()(T grad, T y) const { return grad * (1 - y * y); }
};

}  // namespace at::native::functors
