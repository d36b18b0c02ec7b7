/// \file
/// Padding. Its amounts come in pairs, before and after, and the last axis comes first.
#pragma once

#include <torch/nn/impl/Stateless.h>

namespace torch::nn {

/// The settings of padding with zeros over `D` axes.
template <size_t D>
struct ZeroPadOptions {
  /// With this setting.
  ZeroPadOptions(ExpandingArray<D * 2> padding) : padding_(padding) {}

  /// The amounts.
  TORCH_ARG(ExpandingArray<D * 2>, padding);
};

/// The settings of padding with one value over `D` axes.
template <size_t D>
struct ConstantPadOptions {
  /// With these settings.
  ConstantPadOptions(ExpandingArray<D * 2> padding, double value)
      : padding_(padding), value_(value) {}

  /// The amounts.
  TORCH_ARG(ExpandingArray<D * 2>, padding);
  /// The value.
  TORCH_ARG(double, value);
};

/// \name The settings, by the kind of padding and the number of axes
/// @{
template <size_t D>
using ReflectionPadOptions = ZeroPadOptions<D>;
template <size_t D>
using ReplicationPadOptions = ZeroPadOptions<D>;
using ReflectionPad1dOptions = ReflectionPadOptions<1>;
using ReflectionPad2dOptions = ReflectionPadOptions<2>;
using ReflectionPad3dOptions = ReflectionPadOptions<3>;
using ReplicationPad1dOptions = ReplicationPadOptions<1>;
using ReplicationPad2dOptions = ReplicationPadOptions<2>;
using ReplicationPad3dOptions = ReplicationPadOptions<3>;
using ZeroPad1dOptions = ZeroPadOptions<1>;
using ZeroPad2dOptions = ZeroPadOptions<2>;
using ZeroPad3dOptions = ZeroPadOptions<3>;
using ConstantPad1dOptions = ConstantPadOptions<1>;
using ConstantPad2dOptions = ConstantPadOptions<2>;
using ConstantPad3dOptions = ConstantPadOptions<3>;
/// @}

namespace functional {

/// The settings of pad().
struct PadFuncOptions {
  /// What padding may be filled with.
  using mode_t = std::variant<enumtype::kConstant, enumtype::kReflect, enumtype::kReplicate,
                              enumtype::kCircular>;

  /// With these amounts.
  PadFuncOptions(std::vector<int64_t> pad);

  /// The amounts. One that is negative crops.
  TORCH_ARG(std::vector<int64_t>, pad);
  /// What the padding is filled with.
  TORCH_ARG(mode_t, mode);
  /// The value, for kConstant.
  TORCH_ARG(double, value) = 0;
};

/// Pads the last axes of `input`.
Tensor pad(const Tensor& input, const PadFuncOptions& options);

}  // namespace functional

namespace impl {

template <size_t D, class Mode>
class Pad : public Empty {
 public:
  Pad(ExpandingArray<D * 2> padding);
  explicit Pad(const ZeroPadOptions<D>& settings);

  Tensor forward(const Tensor& input);
  void pretty_print(std::ostream& out) const override;

  ZeroPadOptions<D> options;  ///< Its settings.
};

template <size_t D>
class ConstantPad : public Empty {
 public:
  ConstantPad(ExpandingArray<D * 2> padding, double value);
  explicit ConstantPad(const ConstantPadOptions<D>& settings);

  Tensor forward(const Tensor& input);
  void pretty_print(std::ostream& out) const override;

  ConstantPadOptions<D> options;  ///< Its settings.
};

}  // namespace impl

/// Pads the last axis of a tensor with its mirror image.
struct ReflectionPad1dImpl : Cloneable<ReflectionPad1dImpl, impl::Pad<1, enumtype::kReflect>> {
  using Cloneable::Cloneable;
};
using ReflectionPad1d = ModuleHolder<ReflectionPad1dImpl>;  ///< Its holder.

/// Pads the last two axes of a tensor with its mirror image.
struct ReflectionPad2dImpl : Cloneable<ReflectionPad2dImpl, impl::Pad<2, enumtype::kReflect>> {
  using Cloneable::Cloneable;
};
using ReflectionPad2d = ModuleHolder<ReflectionPad2dImpl>;  ///< Its holder.

/// Pads the last three axes of a tensor with its mirror image.
struct ReflectionPad3dImpl : Cloneable<ReflectionPad3dImpl, impl::Pad<3, enumtype::kReflect>> {
  using Cloneable::Cloneable;
};
using ReflectionPad3d = ModuleHolder<ReflectionPad3dImpl>;  ///< Its holder.

/// Pads the last axis of a tensor with copies of its edge.
struct ReplicationPad1dImpl : Cloneable<ReplicationPad1dImpl, impl::Pad<1, enumtype::kReplicate>> {
  using Cloneable::Cloneable;
};
using ReplicationPad1d = ModuleHolder<ReplicationPad1dImpl>;  ///< Its holder.

/// Pads the last two axes of a tensor with copies of its edge.
struct ReplicationPad2dImpl : Cloneable<ReplicationPad2dImpl, impl::Pad<2, enumtype::kReplicate>> {
  using Cloneable::Cloneable;
};
using ReplicationPad2d = ModuleHolder<ReplicationPad2dImpl>;  ///< Its holder.

/// Pads the last three axes of a tensor with copies of its edge.
struct ReplicationPad3dImpl : Cloneable<ReplicationPad3dImpl, impl::Pad<3, enumtype::kReplicate>> {
  using Cloneable::Cloneable;
};
using ReplicationPad3d = ModuleHolder<ReplicationPad3dImpl>;  ///< Its holder.

/// Pads the last axis of a tensor with zeros.
struct ZeroPad1dImpl : Cloneable<ZeroPad1dImpl, impl::Pad<1, enumtype::kConstant>> {
  using Cloneable::Cloneable;
};
using ZeroPad1d = ModuleHolder<ZeroPad1dImpl>;  ///< Its holder.

/// Pads the last two axes of a tensor with zeros.
struct ZeroPad2dImpl : Cloneable<ZeroPad2dImpl, impl::Pad<2, enumtype::kConstant>> {
  using Cloneable::Cloneable;
};
using ZeroPad2d = ModuleHolder<ZeroPad2dImpl>;  ///< Its holder.

/// Pads the last three axes of a tensor with zeros.
struct ZeroPad3dImpl : Cloneable<ZeroPad3dImpl, impl::Pad<3, enumtype::kConstant>> {
  using Cloneable::Cloneable;
};
using ZeroPad3d = ModuleHolder<ZeroPad3dImpl>;  ///< Its holder.

/// Pads the last axis of a tensor with one value.
struct ConstantPad1dImpl : Cloneable<ConstantPad1dImpl, impl::ConstantPad<1>> {
  using Cloneable::Cloneable;
};
using ConstantPad1d = ModuleHolder<ConstantPad1dImpl>;  ///< Its holder.

/// Pads the last two axes of a tensor with one value.
struct ConstantPad2dImpl : Cloneable<ConstantPad2dImpl, impl::ConstantPad<2>> {
  using Cloneable::Cloneable;
};
using ConstantPad2d = ModuleHolder<ConstantPad2dImpl>;  ///< Its holder.

/// Pads the last three axes of a tensor with one value.
struct ConstantPad3dImpl : Cloneable<ConstantPad3dImpl, impl::ConstantPad<3>> {
  using Cloneable::Cloneable;
};
using ConstantPad3d = ModuleHolder<ConstantPad3dImpl>;  ///< Its holder.

}  // namespace torch::nn
