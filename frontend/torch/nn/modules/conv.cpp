#include <ATen/ops/convolution.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/resampling.h>
#include <torch/nn/impl/Printer.h>
#include <torch/nn/impl/TracedCall.h>
#include <torch/nn/impl/Weights.h>
#include <torch/nn/modules/conv.h>

namespace torch::nn {
namespace {

template <size_t D>
bool all_are(const ExpandingArray<D>& array, int64_t value) {
  return *array == *ExpandingArray<D>(value);
}

template <size_t D>
const char* name_of(const detail::conv_padding_t<D>& padding) {
  return std::holds_alternative<enumtype::kSame>(padding) ? "same" : "valid";
}

// `options` may be a module's or a function's.
template <size_t D, class Options>
Tensor convolve(const Tensor& input, const Tensor& weight, const Tensor& bias,
                const Options& options, const detail::conv_padding_t<D>& padding) {
  const auto with = [&](auto sides) {
    const IntArrayRef stride = options.stride(), dilation = options.dilation();
    if (D == 1) return at::conv1d(input, weight, bias, stride, sides, dilation, options.groups());
    if (D == 2) return at::conv2d(input, weight, bias, stride, sides, dilation, options.groups());
    return at::conv3d(input, weight, bias, stride, sides, dilation, options.groups());
  };
  const auto* numbers = std::get_if<ExpandingArray<D>>(&padding);
  return numbers != nullptr ? with(IntArrayRef(*numbers))
                            : with(std::string_view(name_of<D>(padding)));
}

// The padding as pad() takes it: before and after each axis, the last axis first.
template <size_t D>
DimVector sides_of(const ConvOptions<D>& options) {
  const auto* numbers = std::get_if<ExpandingArray<D>>(&options.padding());
  DimVector sides;
  for (size_t axis = D; axis-- > 0;) {
    int64_t total = numbers != nullptr ? 2 * (**numbers)[axis] : 0;
    if (std::holds_alternative<enumtype::kSame>(options.padding())) {
      total = (*options.dilation())[axis] * ((*options.kernel_size())[axis] - 1);
    }
    sides.push_back(total / 2);
    sides.push_back(total - total / 2);
  }
  return sides;
}

template <size_t D>
ConvOptions<D> as_transposed(const ConvTransposeOptions<D>& given) {
  TORCH_CHECK(std::holds_alternative<enumtype::kZeros>(given.padding_mode()),
              "a transposed convolution can only pad with kZeros");
  return ConvOptions<D>(given.in_channels(), given.out_channels(), given.kernel_size())
      .stride(given.stride())
      .padding(given.padding())
      .dilation(given.dilation())
      .groups(given.groups())
      .bias(given.bias())
      .output_padding(given.output_padding())
      .transposed(true);
}

}  // namespace

namespace functional {

Tensor conv1d(const Tensor& input, const Tensor& weight, const Conv1dFuncOptions& options) {
  return convolve<1>(input, weight, options.bias(), options, options.padding());
}

Tensor conv2d(const Tensor& input, const Tensor& weight, const Conv2dFuncOptions& options) {
  return convolve<2>(input, weight, options.bias(), options, options.padding());
}

Tensor conv3d(const Tensor& input, const Tensor& weight, const Conv3dFuncOptions& options) {
  return convolve<3>(input, weight, options.bias(), options, options.padding());
}

Tensor conv_transpose1d(const Tensor& input, const Tensor& weight,
                        const ConvTranspose1dFuncOptions& options) {
  return at::conv_transpose1d(input, weight, options.bias(), options.stride(), options.padding(),
                              options.output_padding(), options.groups(), options.dilation());
}

Tensor conv_transpose2d(const Tensor& input, const Tensor& weight,
                        const ConvTranspose2dFuncOptions& options) {
  return at::conv_transpose2d(input, weight, options.bias(), options.stride(), options.padding(),
                              options.output_padding(), options.groups(), options.dilation());
}

Tensor conv_transpose3d(const Tensor& input, const Tensor& weight,
                        const ConvTranspose3dFuncOptions& options) {
  return at::conv_transpose3d(input, weight, options.bias(), options.stride(), options.padding(),
                              options.output_padding(), options.groups(), options.dilation());
}

}  // namespace functional

namespace impl {

template <size_t D>
Filters<D>::Filters(const ConvOptions<D>& settings) : options(settings) {
  Filters::reset();
}

template <size_t D>
void Filters<D>::reset() {
  const int64_t in = options.in_channels(), out = options.out_channels(), groups = options.groups();
  TORCH_CHECK(in > 0 && out > 0 && groups > 0 && in % groups == 0 && out % groups == 0,
              "a convolution from ", in, " channels to ", out, " cannot be cut into ", groups,
              " groups");
  TORCH_CHECK(
      !std::holds_alternative<enumtype::kSame>(options.padding()) || all_are(options.stride(), 1),
      "no padding keeps the size the same with a stride of ", options.stride());
  DimVector sizes =
      options.transposed() ? DimVector{in, out / groups} : DimVector{out, in / groups};
  for (const int64_t taps : *options.kernel_size()) sizes.push_back(taps);
  weight = register_parameter("weight", torch::empty(sizes));
  bias = register_parameter("bias", empty_if(options.bias(), out));
  reset_parameters();
}

template <size_t D>
void Filters<D>::reset_parameters() {
  draw_for_fan(std::get<0>(init::_calculate_fan_in_and_fan_out(weight)), {weight, bias});
}

template <size_t D>
void Filters<D>::pretty_print(std::ostream& out) const {
  Printer call(out, *this);
  call.add(options.in_channels()).add(options.out_channels());
  call.add("kernel_size", options.kernel_size()).add("stride", options.stride());
  if (const auto* numbers = std::get_if<ExpandingArray<D>>(&options.padding())) {
    call.add_if(!all_are(*numbers, 0), "padding", *numbers);
  } else {
    call.add("padding", str('\'', name_of<D>(options.padding()), '\''));
  }
  call.add_if(!all_are(options.dilation(), 1), "dilation", options.dilation())
      .add_if(!all_are(options.output_padding(), 0), "output_padding", options.output_padding())
      .add_if(options.groups() != 1, "groups", options.groups())
      .add_if(!options.bias(), "bias", false)
      .add_if(options.padding_mode().index() != 0, "padding_mode",
              enumtype::get_enum_name(options.padding_mode()));
}

template <size_t D>
Conv<D>::Conv(int64_t in_channels, int64_t out_channels, ExpandingArray<D> kernel_size)
    : Conv(ConvOptions<D>(in_channels, out_channels, kernel_size)) {}

template <size_t D>
Conv<D>::Conv(ConvOptions<D> settings) : Filters<D>(settings.transposed(false).output_padding(0)) {}

template <size_t D>
Tensor Conv<D>::forward(const Tensor& input) {
  const impl::TracedCall call(*this);
  return _conv_forward(input, this->weight);
}

template <size_t D>
Tensor Conv<D>::_conv_forward(const Tensor& input, const Tensor& filters) {
  const ConvOptions<D>& settings = this->options;
  const size_t mode = settings.padding_mode().index();
  if (mode == 0) return convolve<D>(input, filters, this->bias, settings, settings.padding());
  // The kernel pads with zeros only, so anything else is done first.
  constexpr const char* kModes[] = {"constant", "reflect", "replicate", "circular"};
  return convolve<D>(at::pad(input, sides_of(settings), kModes[mode]), filters, this->bias,
                     settings, ExpandingArray<D>(0));
}

template <size_t D>
ConvTranspose<D>::ConvTranspose(int64_t in_channels, int64_t out_channels,
                                ExpandingArray<D> kernel_size)
    : ConvTranspose(ConvTransposeOptions<D>(in_channels, out_channels, kernel_size)) {}

template <size_t D>
ConvTranspose<D>::ConvTranspose(const ConvTransposeOptions<D>& settings)
    : Filters<D>(as_transposed(settings)) {}

template <size_t D>
Tensor ConvTranspose<D>::forward(const Tensor& input,
                                 const std::optional<IntArrayRef>& output_size) {
  const impl::TracedCall call(*this);
  const ConvOptions<D>& settings = this->options;
  const auto* padding = std::get_if<ExpandingArray<D>>(&settings.padding());
  TORCH_CHECK(padding != nullptr, "a transposed convolution needs its padding in numbers");
  ExpandingArray<D> extra = settings.output_padding();
  for (size_t axis = 0; output_size && axis < D; ++axis) {
    TORCH_CHECK(output_size->size() == D || output_size->size() == input.sizes().size(),
                "`output_size` should have a size for each axis or each dimension, not ",
                *output_size);
    const int64_t stride = (*settings.stride())[axis];
    const int64_t reach = (*settings.dilation())[axis] * ((*settings.kernel_size())[axis] - 1) + 1;
    const int64_t length = input.size(static_cast<int64_t>(axis) - static_cast<int64_t>(D));
    const int64_t least = (length - 1) * stride + reach - 2 * (**padding)[axis];
    const int64_t wanted = output_size->at(output_size->size() - D + axis);
    TORCH_CHECK(wanted >= least && wanted < least + stride, "axis ", axis,
                " of the result can have a size from ", least, " to ", least + stride - 1, ", not ",
                wanted);
    (*extra)[axis] = wanted - least;
  }
  constexpr std::array kByAxes{at::conv_transpose1d, at::conv_transpose2d, at::conv_transpose3d};
  return kByAxes[D - 1](input, this->weight, this->bias, settings.stride(), *padding, extra,
                        settings.groups(), settings.dilation());
}

template <size_t D>
Module::ForwardDefaults ConvTranspose<D>::forward_defaults() const {
  return {{1, AnyValue(std::optional<IntArrayRef>())}};
}

template class Filters<1>;
template class Filters<2>;
template class Filters<3>;
template class Conv<1>;
template class Conv<2>;
template class Conv<3>;
template class ConvTranspose<1>;
template class ConvTranspose<2>;
template class ConvTranspose<3>;

}  // namespace impl
}  // namespace torch::nn
