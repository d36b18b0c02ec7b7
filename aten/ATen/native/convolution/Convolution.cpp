// Convolution and its transpose. See Note [One convolution, three unknowns].
#include <ATen/native/Operands.h>
#include <ATen/native/convolution/Volumes.h>
#include <ATen/native/convolution/WindowGeometry.h>
#include <ATen/ops/convolution.h>
#include <ATen/ops/convolution_native.h>
#include <ATen/ops/rearrange.h>

#include <algorithm>
#include <climits>

namespace at::native {
namespace {

using Unknown = ConvolutionUnknown;

AxisPair image_sizes(const Tensor& tensor) {
  return {tensor.dim() == 4 ? tensor.size(2) : 1, tensor.size(-1)};
}

void check_operands(const Tensor& input, const Tensor& weight, bool transposed, int64_t groups) {
  TORCH_CHECK(
      weight.dim() >= 3 && weight.dim() <= 5 && input.dim() == weight.dim(),
      "the input and the weight should both have 3, 4 or 5 dimensions, but their sizes are ",
      input.sizes(), " and ", weight.sizes());
  TORCH_CHECK(groups > 0, "`groups` should be positive, not ", groups);
  TORCH_CHECK(weight.size(0) > 0 && weight.size(0) % groups == 0,
              "the first of the weight's sizes ", weight.sizes(),
              " should be a positive multiple of the ", groups, " groups");
  const int64_t channels = transposed ? weight.size(0) : product_of({weight.size(1), groups});
  TORCH_CHECK(input.size(1) == channels, "a weight with sizes ", weight.sizes(), " in ", groups,
              groups == 1 ? " group" : " groups", " takes ", channels,
              " channels, but the input's sizes are ", input.sizes());
  TORCH_CHECK(input.numel() > 0 || input.size(0) == 0 || channels == 0,
              "only the batch or the channels may be empty, but the input's sizes are ",
              input.sizes());
  check_alike(input, weight, "weight");
  check_domain(Domain::Numbers, input.scalar_type());
}

// The checked arguments that forward and backward share.
class Convolution {
 public:
  Convolution(const Tensor& input, const Tensor& weight, IntArrayRef stride, IntArrayRef padding,
              IntArrayRef dilation, bool transposed, IntArrayRef output_padding, int64_t groups)
      : dtype_(input.scalar_type()), device_(input.device()), groups_(groups) {
    check_operands(input, weight, transposed, groups);
    const int64_t axes = input.dim() - 2;
    const WindowShape window{per_axis(weight.sizes().slice(2), axes, 1, "kernel_size"),
                             per_axis(stride, axes, 1, "stride"),
                             per_axis(padding, axes, 0, "padding"),
                             per_axis(dilation, axes, 1, "dilation")};
    AxisPair result{};
    if (transposed) {
      result =
          window.image_for(image_sizes(input), per_axis(output_padding, axes, 0, "output_padding"));
      windows_ = window.at(result, image_sizes(input));
    } else {
      windows_ = window.over(image_sizes(input));
      result = {windows_.rows.positions, windows_.columns.positions};
    }
    result_channels = transposed ? product_of({weight.size(1), groups}) : weight.size(0);
    result_sizes = with_last(input.sizes(), IntArrayRef(result).slice(2 - axes));
    // As in PyTorch, no channels in means none out.
    result_sizes[1] = input.size(1) == 0 ? 0 : result_channels;
    if (input.suggest_memory_format() == MemoryFormat::ChannelsLast ||
        weight.suggest_memory_format() == MemoryFormat::ChannelsLast) {
      order_ = MemoryFormat::ChannelsLast;
    }
  }

  // An image, or the filters, as the kernel takes them.
  Tensor prepared(const Tensor& tensor) const {
    return dense_as(tensor, working_dtype(), kernel_order());
  }

  // cuDNN takes the 16-bit dtypes as they are.
  ScalarType working_dtype() const {
    return device_.is_cuda() && isFloatingType(dtype_) ? dtype_ : kernel_dtype(dtype_);
  }

  // Works out the one of the three arrays that has these sizes. The other two have been through
  // prepared(); the place of the unknown is left undefined.
  Tensor solve(Unknown unknown, IntArrayRef sizes, Tensor images, Tensor filters, Tensor responses,
               const Tensor& bias = {}) const {
    Tensor& result = unknown == Unknown::Images    ? images
                     : unknown == Unknown::Filters ? filters
                                                   : responses;
    result = detail::empty(sizes, working_dtype(), device_, kernel_order());
    if (images.numel() == 0 || responses.numel() == 0) {
      result.zero_();
    } else if (!device_.is_meta()) {
      TORCH_CHECK(std::max({windows_.pixels(), windows_.positions(), filters.size(0),
                            filters.numel() / filters.size(0)}) <= INT_MAX,
                  "images with sizes ", images.sizes(), " and filters with sizes ", filters.sizes(),
                  " are too large: a plane or a filter may have at most ", INT_MAX,
                  " elements, and there may be as many filters");
      convolution_stub(
          device_, unknown,
          {result.scalar_type(), windows_, images.size(0), groups_, filters.size(1),
           filters.size(0) / groups_, images.data_ptr(), filters.data_ptr(), responses.data_ptr(),
           data_or_null(bias), kernel_order() == MemoryFormat::ChannelsLast});
    }
    return dense_as(result, dtype_, order_);
  }

  int64_t result_channels = 0;
  DimVector result_sizes;

 private:
  MemoryFormat kernel_order() const {
    return isFloatingType(dtype_) ? order_ : MemoryFormat::Contiguous;
  }

  ScalarType dtype_;
  Device device_;
  int64_t groups_;
  Windows windows_{};
  MemoryFormat order_ = MemoryFormat::Contiguous;
};

// Runs `convolve` on a batch, making one of a single example if need be.
template <class Convolve>
Tensor as_batch(const Tensor& input, int64_t axes, Convolve convolve) {
  check_spatial_rank(input, axes);
  return input.dim() == axes + 2 ? convolve(input) : convolve(input.unsqueeze(0)).squeeze(0);
}

Tensor convolve(int64_t axes, const Tensor& input, const Tensor& weight,
                const std::optional<Tensor>& bias, IntArrayRef stride, IntArrayRef padding,
                IntArrayRef dilation, int64_t groups, OptionalIntArrayRef output_padding = {}) {
  const DimVector zeros(axes, 0);
  return as_batch(input, axes, [&](const Tensor& batch) {
    return at::convolution(batch, weight, bias, stride, padding, dilation,
                           output_padding.has_value(), output_padding.value_or(zeros), groups);
  });
}

Tensor convolve_with_named_padding(int64_t axes, const Tensor& input, const Tensor& weight,
                                   const std::optional<Tensor>& bias, IntArrayRef stride,
                                   std::string_view padding, IntArrayRef dilation, int64_t groups) {
  DimVector both_sides(axes, 0);
  if (padding == "valid") {
    return convolve(axes, input, weight, bias, stride, both_sides, dilation, groups);
  }
  TORCH_CHECK(padding == "same", "the padding should be 'valid', 'same' or numbers, not '", padding,
              "'");
  check_rank(weight, axes + 2, "weight");
  TORCH_CHECK(std::ranges::count(stride, 1) == std::ssize(stride),
              "the padding 'same' needs a stride of 1, not ", stride);
  per_axis(weight.sizes().slice(2), axes, 1, "kernel_size");
  per_axis(dilation, axes, 1, "dilation");

  // A convolution pads both sides alike, so an odd element is put at the end beforehand.
  DimVector ends(2 * axes, 0);
  for (int64_t from_last = 0; from_last < axes; ++from_last) {
    const int64_t spacing = dilation[dilation.size() == 1 ? 0 : axes - 1 - from_last];
    const int64_t total = (weight.size(-1 - from_last) - 1) * spacing;
    both_sides[axes - 1 - from_last] = total / 2;
    ends[2 * from_last + 1] = total % 2;
  }
  const bool is_even = ends == DimVector(2 * axes, 0);
  return as_batch(input, axes, [&](const Tensor& batch) {
    return convolve(axes, is_even ? batch : at::constant_pad_nd(batch, ends), weight, bias, stride,
                    both_sides, dilation, groups);
  });
}

}  // namespace

Tensor convolution(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias,
                   IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation, bool transposed,
                   IntArrayRef output_padding, int64_t groups) {
  if (input.dim() == 5) {
    check_operands(input, weight, transposed, groups);
    return VolumeConvolution{stride, padding, dilation, transposed, output_padding, groups}.forward(
        input, weight, bias);
  }
  const Convolution relation(input, weight, stride, padding, dilation, transposed, output_padding,
                             groups);
  if (bias && bias->defined()) {
    check_alike(input, *bias, "bias");
    check_sizes(*bias, relation.result_channels, "bias");
  }
  const Tensor known = relation.prepared(input);
  const Tensor filters = relation.prepared(weight);
  const Tensor offsets =
      bias && bias->defined() ? dense_as(*bias, relation.working_dtype()) : Tensor();
  const IntArrayRef sizes = relation.result_sizes;
  return transposed ? relation.solve(Unknown::Images, sizes, {}, filters, known, offsets)
                    : relation.solve(Unknown::Responses, sizes, known, filters, {}, offsets);
}

std::tuple<Tensor, Tensor, Tensor> convolution_backward(const Tensor& grad_output,
                                                        const Tensor& input, const Tensor& weight,
                                                        OptionalIntArrayRef /*bias_sizes*/,
                                                        IntArrayRef stride, IntArrayRef padding,
                                                        IntArrayRef dilation, bool transposed,
                                                        IntArrayRef output_padding, int64_t groups,
                                                        std::array<bool, 3> output_mask) {
  if (input.dim() == 5) {
    check_operands(input, weight, transposed, groups);
    return VolumeConvolution{stride, padding, dilation, transposed, output_padding, groups}
        .backward(grad_output, input, weight, output_mask);
  }
  const Convolution relation(input, weight, stride, padding, dilation, transposed, output_padding,
                             groups);
  check_gradient(grad_output, input, relation.result_sizes);
  const Tensor grad = relation.prepared(grad_output);

  Tensor grad_input;
  Tensor grad_weight;
  Tensor grad_bias;
  if (output_mask[0]) {
    const Tensor filters = relation.prepared(weight);
    grad_input = transposed ? relation.solve(Unknown::Responses, input.sizes(), grad, filters, {})
                            : relation.solve(Unknown::Images, input.sizes(), {}, filters, grad);
  }
  if (output_mask[1]) {
    const Tensor known = relation.prepared(input);
    grad_weight = relation.solve(Unknown::Filters, weight.sizes(), transposed ? grad : known, {},
                                 transposed ? known : grad);
  }
  if (output_mask[2]) {
    grad_bias = grad.numel() == 0
                    ? input.new_zeros(relation.result_channels)
                    : as_dtype(grad.dim() == 4 ? grad.sum({0, 2, 3}) : grad.sum({0, 2}),
                               input.scalar_type());
  }
  return {grad_input, grad_weight, grad_bias};
}

Tensor conv1d(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias,
              IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation, int64_t groups) {
  return convolve(1, input, weight, bias, stride, padding, dilation, groups);
}

Tensor conv2d(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias,
              IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation, int64_t groups) {
  return convolve(2, input, weight, bias, stride, padding, dilation, groups);
}

Tensor conv1d(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias,
              IntArrayRef stride, std::string_view padding, IntArrayRef dilation, int64_t groups) {
  return convolve_with_named_padding(1, input, weight, bias, stride, padding, dilation, groups);
}

Tensor conv2d(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias,
              IntArrayRef stride, std::string_view padding, IntArrayRef dilation, int64_t groups) {
  return convolve_with_named_padding(2, input, weight, bias, stride, padding, dilation, groups);
}

Tensor conv_transpose1d(const Tensor& input, const Tensor& weight,
                        const std::optional<Tensor>& bias, IntArrayRef stride, IntArrayRef padding,
                        IntArrayRef output_padding, int64_t groups, IntArrayRef dilation) {
  return convolve(1, input, weight, bias, stride, padding, dilation, groups, output_padding);
}

Tensor conv_transpose2d(const Tensor& input, const Tensor& weight,
                        const std::optional<Tensor>& bias, IntArrayRef stride, IntArrayRef padding,
                        IntArrayRef output_padding, int64_t groups, IntArrayRef dilation) {
  return convolve(2, input, weight, bias, stride, padding, dilation, groups, output_padding);
}

Tensor conv3d(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias,
              IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation, int64_t groups) {
  return convolve(3, input, weight, bias, stride, padding, dilation, groups);
}

Tensor conv3d(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias,
              IntArrayRef stride, std::string_view padding, IntArrayRef dilation, int64_t groups) {
  return convolve_with_named_padding(3, input, weight, bias, stride, padding, dilation, groups);
}

Tensor conv_transpose3d(const Tensor& input, const Tensor& weight,
                        const std::optional<Tensor>& bias, IntArrayRef stride, IntArrayRef padding,
                        IntArrayRef output_padding, int64_t groups, IntArrayRef dilation) {
  return convolve(3, input, weight, bias, stride, padding, dilation, groups, output_padding);
}

}  // namespace at::native
