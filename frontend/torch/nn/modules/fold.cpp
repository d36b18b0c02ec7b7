#include <ATen/ops/convolution.h>
#include <ATen/ops/resampling.h>
#include <torch/nn/impl/Printer.h>
#include <torch/nn/modules/fold.h>

namespace torch::nn {
namespace {

template <class Options>
void print_windows(impl::Printer& call, const Options& options) {
  call.add("kernel_size", options.kernel_size()).add("dilation", options.dilation());
  call.add("padding", options.padding()).add("stride", options.stride());
}

}  // namespace

Tensor functional::unfold(const Tensor& input, const UnfoldFuncOptions& options) {
  return at::im2col(input, options.kernel_size(), options.dilation(), options.padding(),
                    options.stride());
}

Tensor functional::fold(const Tensor& input, const FoldFuncOptions& options) {
  return at::col2im(input, options.output_size(), options.kernel_size(), options.dilation(),
                    options.padding(), options.stride());
}

Tensor functional::pixel_shuffle(const Tensor& input, const PixelShuffleFuncOptions& options) {
  return at::pixel_shuffle(input, options.upscale_factor());
}

Tensor functional::pixel_unshuffle(const Tensor& input, const PixelUnshuffleFuncOptions& options) {
  return at::pixel_unshuffle(input, options.downscale_factor());
}

UnfoldImpl::UnfoldImpl(ExpandingArray<2> kernel_size) : Cloneable(UnfoldOptions(kernel_size)) {}

FoldImpl::FoldImpl(ExpandingArray<2> output_size, ExpandingArray<2> kernel_size)
    : Cloneable(FoldOptions(output_size, kernel_size)) {}

void UnfoldImpl::pretty_print(std::ostream& out) const {
  impl::Printer call(out, *this);
  print_windows(call, options);
}

void FoldImpl::pretty_print(std::ostream& out) const {
  print_windows(impl::Printer(out, *this).add("output_size", options.output_size()), options);
}

void PixelShuffleImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this).add("upscale_factor", options.upscale_factor());
}

void PixelUnshuffleImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this).add("downscale_factor", options.downscale_factor());
}

}  // namespace torch::nn
