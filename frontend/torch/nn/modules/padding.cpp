#include <ATen/ops/rearrange.h>
#include <ATen/ops/resampling.h>
#include <torch/nn/impl/Printer.h>
#include <torch/nn/impl/TracedCall.h>
#include <torch/nn/modules/padding.h>

namespace torch::nn {
namespace functional {

PadFuncOptions::PadFuncOptions(std::vector<int64_t> pad) : pad_(std::move(pad)), mode_(kConstant) {}

Tensor pad(const Tensor& input, const PadFuncOptions& options) {
  constexpr const char* kModes[] = {"constant", "reflect", "replicate", "circular"};
  return at::pad(input, options.pad(), kModes[options.mode().index()], options.value());
}

}  // namespace functional

namespace impl {

template <size_t D, class Mode>
Pad<D, Mode>::Pad(ExpandingArray<D * 2> padding) : options(padding) {}

template <size_t D, class Mode>
Pad<D, Mode>::Pad(const ZeroPadOptions<D>& settings) : options(settings) {}

template <size_t D, class Mode>
Tensor Pad<D, Mode>::forward(const Tensor& input) {
  const impl::TracedCall call(*this);
  return functional::pad(
      input, functional::PadFuncOptions(IntArrayRef(options.padding()).vec()).mode(Mode()));
}

template <size_t D, class Mode>
void Pad<D, Mode>::pretty_print(std::ostream& out) const {
  Printer(out, *this).add("padding", options.padding());
}

template <size_t D>
ConstantPad<D>::ConstantPad(ExpandingArray<D * 2> padding, double value)
    : options(padding, value) {}

template <size_t D>
ConstantPad<D>::ConstantPad(const ConstantPadOptions<D>& settings) : options(settings) {}

template <size_t D>
Tensor ConstantPad<D>::forward(const Tensor& input) {
  const impl::TracedCall call(*this);
  return at::constant_pad_nd(input, options.padding(), options.value());
}

template <size_t D>
void ConstantPad<D>::pretty_print(std::ostream& out) const {
  Printer(out, *this).add("padding", options.padding()).add("value", options.value());
}

template class Pad<1, enumtype::kReflect>;
template class Pad<2, enumtype::kReflect>;
template class Pad<3, enumtype::kReflect>;
template class Pad<1, enumtype::kReplicate>;
template class Pad<2, enumtype::kReplicate>;
template class Pad<3, enumtype::kReplicate>;
template class Pad<1, enumtype::kConstant>;
template class Pad<2, enumtype::kConstant>;
template class Pad<3, enumtype::kConstant>;
template class ConstantPad<1>;
template class ConstantPad<2>;
template class ConstantPad<3>;

}  // namespace impl
}  // namespace torch::nn
