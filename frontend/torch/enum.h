/// \file
/// The choices that Python gives as strings: `torch::kMean` for "mean", and so on.
///
/// Each has a type of its own, and a setting is a `std::variant` of those that it allows. So a
/// choice that makes no sense there does not compile.
#pragma once

#include <string>
#include <variant>

namespace torch {

/// The types of the choices.
namespace enumtype {

/// Any one of those types.
template <class T>
concept Choice = requires { T::kName; };

/// The name of the choice that a setting holds, such as "kMean".
template <class Variant>
std::string get_enum_name(const Variant& setting) {
  return std::visit([](auto choice) { return choice.kName; }, setting);
}

}  // namespace enumtype

/// \cond
#define TORCH_CHOICE(name)                      \
  namespace enumtype {                          \
  struct name {                                 \
    static constexpr const char* kName = #name; \
  };                                            \
  }                                             \
  inline constexpr enumtype::name name

TORCH_CHOICE(kLinear);
TORCH_CHOICE(kConv1D);
TORCH_CHOICE(kConv2D);
TORCH_CHOICE(kConv3D);
TORCH_CHOICE(kConvTranspose1D);
TORCH_CHOICE(kConvTranspose2D);
TORCH_CHOICE(kConvTranspose3D);
TORCH_CHOICE(kSigmoid);
TORCH_CHOICE(kTanh);
TORCH_CHOICE(kReLU);
TORCH_CHOICE(kGELU);
TORCH_CHOICE(kSiLU);
TORCH_CHOICE(kMish);
TORCH_CHOICE(kLeakyReLU);
TORCH_CHOICE(kFanIn);
TORCH_CHOICE(kFanOut);
TORCH_CHOICE(kZeros);
TORCH_CHOICE(kConstant);
TORCH_CHOICE(kReflect);
TORCH_CHOICE(kReplicate);
TORCH_CHOICE(kCircular);
TORCH_CHOICE(kBorder);
TORCH_CHOICE(kReflection);
TORCH_CHOICE(kValid);
TORCH_CHOICE(kSame);
TORCH_CHOICE(kNearest);
TORCH_CHOICE(kNearestExact);
TORCH_CHOICE(kBilinear);
TORCH_CHOICE(kBicubic);
TORCH_CHOICE(kTrilinear);
TORCH_CHOICE(kArea);
TORCH_CHOICE(kNone);
TORCH_CHOICE(kSum);
TORCH_CHOICE(kMean);
TORCH_CHOICE(kMax);
TORCH_CHOICE(kBatchMean);
TORCH_CHOICE(kLSTM);
TORCH_CHOICE(kGRU);
TORCH_CHOICE(kRNN_TANH);
TORCH_CHOICE(kRNN_RELU);

#undef TORCH_CHOICE
/// \endcond

}  // namespace torch
