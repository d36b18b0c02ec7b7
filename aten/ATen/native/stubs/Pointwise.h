/// \file
/// The list of pointwise functors, and the stubs that run them and plain copies.
///
/// Note [Functors]
/// A functor says what happens to one element, and a backend decides how to loop over it. It is a
/// template over the type `T` that it computes in: float, double, int32_t, int64_t or uint8_t.
/// Other dtypes are converted to one of those and back. Its data members, all of type `T`, are the
/// operator's numeric parameters in order. It may also declare:
///
/// - `kTakesExactNumbers`: a plain number reaches it unrounded, even among Half tensors.
/// - `kScales`: on the CPU, so does a second operand that is one element, such as a loss scale.
/// - `kDivides`: for integers, a zero in the second operand is an error.
#pragma once

#include <ATen/LoopPlan.h>
#include <ATen/native/Domain.h>
#include <ATen/native/stubs/DispatchStub.h>

#include <array>

// clang-format off
/// Calls `_` with each functor and its Domain.
#define AT_FORALL_POINTWISE(_)                                                                   \
  _(Identity, All) _(Abs, Numbers) _(Neg, Numbers) _(Sign, All) _(Signbit, All)                  \
  _(Square, All) _(Cube, All) _(Reciprocal, ToReal) _(Sqrt, ToReal) _(Rsqrt, ToReal)             \
  _(Conj, Reals) _(Angle, ToReal)                                                                \
  _(Exp, ToReal) _(Exp2, ToReal) _(Expm1, ToReal)                                                \
  _(Log, ToReal) _(Log2, ToReal) _(Log10, ToReal) _(Log1p, ToReal)                               \
  _(Sin, ToReal) _(Cos, ToReal) _(Tan, ToReal) _(Asin, ToReal) _(Acos, ToReal) _(Atan, ToReal)   \
  _(Sinh, ToReal) _(Cosh, ToReal) _(Tanh, ToReal) _(Asinh, ToReal) _(Acosh, ToReal)              \
  _(Atanh, ToReal) _(Erf, ToReal) _(Erfc, ToReal) _(Erfinv, ToReal) _(Lgamma, ToReal)            \
  _(Polygamma, ToReal)                                                                           \
  _(Sinc, ToReal) _(Entr, ToReal) _(Erfcx, ToReal) _(LogNdtr, ToReal) _(Ndtri, ToReal)           \
  _(Xlog1py, ToReal) _(Igamma, Reals) _(Igammac, Reals) _(Logaddexp2, Reals) _(Ldexp, ToReal)    \
  _(Gcd, Integers) _(Lcm, Integers) _(Heaviside, All)                                            \
  _(Bessel, ToReal) _(Polynomial, ToReal) _(Zeta, ToReal) _(Nextafter, Reals) _(Frexp, Reals)    \
  _(Floor, Reals) _(Ceil, Reals) _(Trunc, Reals) _(Round, Reals) _(Frac, Reals)                  \
  _(BitwiseNot, Integers) _(LogicalNot, All) _(IsNan, All) _(IsInf, All)                         \
  _(Add, All) _(Mul, All) _(Div, ToReal) _(DivTrunc, Numbers) _(DivFloor, Numbers)               \
  _(DivTruncNarrow, Reals) _(Fmod, Numbers) _(Remainder, Numbers) _(Pow, Numbers)                \
  _(Maximum, All) _(Minimum, All) _(Clamp, Numbers) _(Addcmul, Numbers) _(Addcdiv, Reals)        \
  _(Where, All) _(ShiftLeft, Integers) _(ShiftRight, Integers)                                   \
  _(BitwiseAnd, Bits) _(BitwiseOr, Bits) _(BitwiseXor, Bits)                                     \
  _(LogicalAnd, All) _(LogicalOr, All) _(LogicalXor, All)                                        \
  _(Eq, All) _(Ne, All) _(Lt, All) _(Le, All) _(Gt, All) _(Ge, All)                              \
  _(Relu, Numbers) _(ThresholdBackward, Numbers) _(Sigmoid, ToReal) _(SigmoidBackward, Reals)    \
  _(TanhBackward, Reals) _(Logit, ToReal) _(NanToNum, Reals) _(RoundDecimals, Reals)             \
  _(Fmax, All) _(Fmin, All) _(Atan2, ToReal) _(Hypot, Reals) _(Copysign, ToReal)                 \
  _(Logaddexp, Reals) _(Xlogy, ToReal) _(Lerp, Reals) _(Threshold, Numbers)                      \
  _(Hardtanh, Numbers) _(HardtanhBackward, Reals) _(LeakyRelu, Reals) _(LeakyReluBackward, Reals)\
  _(Prelu, Reals) _(Hardshrink, Reals) _(Softshrink, Reals)                                      \
  _(Elu, Reals) _(EluBackward, Reals) _(EluBackwardFromResult, Reals) _(Glu, Reals)              \
  _(Gelu, Reals) _(GeluBackward, Reals) _(GeluTanh, Reals) _(GeluTanhBackward, Reals)            \
  _(Silu, Reals) _(SiluBackward, Reals) _(Mish, Reals) _(MishBackward, Reals)                    \
  _(Softplus, Reals) _(SoftplusBackward, Reals) _(LogSigmoid, Reals) _(LogSigmoidBackward, Reals)\
  _(Hardsigmoid, Reals) _(HardsigmoidBackward, Reals) _(Hardswish, Reals)                        \
  _(HardswishBackward, Reals) _(LogitBackward, Reals)
// clang-format on

namespace at::native {

enum class Pointwise : uint8_t {
#define AT_POINTWISE_ROW(Name, domain) Name,
  AT_FORALL_POINTWISE(AT_POINTWISE_ROW)
#undef AT_POINTWISE_ROW
};

const char* name_of(Pointwise functor);

/// The values of a functor's data members.
using FunctorParameters = std::array<Scalar, 3>;

inline constinit DispatchStub<Pointwise, const impl::LoopPlan&, const FunctorParameters&>
    pointwise_stub("pointwise");

/// Copies the second operand, which may be a constant, to the first, converting its dtype.
inline constinit DispatchStub<const impl::LoopPlan&> copy_stub("copy");

}  // namespace at::native
