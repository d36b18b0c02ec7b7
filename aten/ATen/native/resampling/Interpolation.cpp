// Resizing signals, images and volumes, by the nearest element or by a linear or cubic blend.
//
// A caller's scale factor is passed down beside the size that it gave. The size has been rounded,
// so the ratio of the sizes would place the samples a little differently.
#include <ATen/native/Operands.h>
#include <ATen/native/convolution/WindowGeometry.h>
#include <ATen/native/resampling/Resampling.h>
#include <ATen/native/resampling/Taps.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/resampling.h>
#include <ATen/ops/resampling_native.h>

#include <climits>
#include <cmath>

namespace at::native {
namespace {

using Scale = std::optional<double>;
using Factors = std::optional<ArrayRef<double>>;

// The greatest sum of the height and the width of what PyTorch treats as a small result.
constexpr int64_t kSmallImage = 128;

enum class Sampling : uint8_t { Nearest, NearestExact, Linear, LinearOnCorners };

Sampling linear_sampling(bool align_corners) {
  return align_corners ? Sampling::LinearOnCorners : Sampling::Linear;
}

// How far apart in the input two neighbours in the result are.
double step_of(int64_t from, int64_t to, Scale scale) {
  return scale && *scale > 0 ? 1 / *scale : static_cast<double>(from) / static_cast<double>(to);
}

// The element in which `place` lies. What is past the end, or NaN, is in the last.
int64_t element_at(double place, int64_t size) {
  return place < static_cast<double>(size) ? static_cast<int64_t>(place) : size - 1;
}

AxisMap nearest_axis(int64_t from, int64_t to, Scale scale, float offset) {
  // Rounding decides between two elements here, so it is done in floats, as PyTorch does it.
  const auto step = static_cast<float>(step_of(from, to, scale));
  return {to, [=](int64_t index) {
            return Blend{.first = element_at((static_cast<float>(index) + offset) * step, from)};
          }};
}

AxisMap linear_axis(int64_t from, int64_t to, Scale scale, bool on_corners) {
  if (from == to) return unchanged_axis(to);
  const double step = on_corners ? step_of(from - 1, std::max<int64_t>(to - 1, 1), std::nullopt)
                                 : step_of(from, to, scale);
  const double offset = on_corners ? 0 : 0.5;
  return {to, [=](int64_t index) {
            const double place =
                std::max((static_cast<double>(index) + offset) * step - offset, 0.0);
            const int64_t first = element_at(place, from);
            if (first == from - 1) return Blend{.first = first};
            const double beyond = place - static_cast<double>(first);
            return Blend{
                .first = first, .count = 2, .first_weight = 1 - beyond, .later_weight = beyond};
          }};
}

// There are as many axes as `scales`.
std::vector<AxisMap> sampling_maps(Sampling sampling, IntArrayRef input_size,
                                   IntArrayRef output_size, ArrayRef<Scale> scales) {
  const size_t axes = scales.size();
  TORCH_CHECK(input_size.size() == axes + 2 && output_size.size() == axes,
              "this takes an input of ", axes + 2, " dimensions and an output size of ", axes,
              ", not ", input_size, " and ", output_size);
  TORCH_CHECK(input_size[1] > 0, "an input with sizes ", input_size, " has no channels");
  std::vector<AxisMap> maps;
  for (size_t axis = 0; axis < axes; ++axis) {
    const int64_t from = input_size[axis + 2];
    const int64_t to = output_size[axis];
    TORCH_CHECK(from > 0 && to > 0, "the sizes should be positive, but they go from ",
                input_size.slice(2), " to ", output_size);
    check_axis_size(std::max(from, to));
    if (sampling == Sampling::Nearest) {
      // In small images, PyTorch disregards the scale where the size stays or doubles.
      const bool is_whole =
          axes == 2 && output_size[1 - axis] <= kSmallImage - to && (to == from || to == 2 * from);
      maps.push_back(nearest_axis(from, to, is_whole ? std::nullopt : scales[axis], 0));
    } else if (sampling == Sampling::NearestExact) {
      maps.push_back(nearest_axis(from, to, scales[axis], 0.5));
    } else {
      maps.push_back(linear_axis(from, to, scales[axis], sampling == Sampling::LinearOnCorners));
    }
  }
  return maps;
}

// `axis` with its weights rounded to multiples of a power of two, the smallest at which all still
// fit in 15 bits.
AxisMap in_fixed_point(const AxisMap& axis) {
  double largest = 0;
  for (int64_t i = 0; i < axis.size; ++i) {
    const Blend blend = axis.blend(i);
    largest = std::max({largest, blend.first_weight, blend.weight(blend.count - 1)});
  }
  const double unit = std::round(largest * 0x1p15) < 0x1p15 ? 0x1p-15 : 0x1p-14;
  return {axis.size, [=](int64_t index) {
            Blend blend = axis.blend(index);
            blend.first_weight = std::round(blend.first_weight / unit) * unit;
            blend.later_weight = std::round(blend.later_weight / unit) * unit;
            return blend;
          }};
}

// Pictures of bytes are resized as image libraries do it: in fixed point, first along the rows and
// then along the columns, and rounded to bytes after each.
Tensor blended_bytes(const Tensor& self, const std::vector<AxisMap>& axes) {
  const auto pass = [](const Tensor& bytes, const AxisMap& rows, const AxisMap& columns) {
    return resample(bytes.to(kFloat), {rows, columns}).add_(0.5).clamp_max_(255).to(kByte);
  };
  const Tensor wide = pass(self, unchanged_axis(self.size(2)), in_fixed_point(axes[1]));
  return pass(wide, in_fixed_point(axes[0]), unchanged_axis(axes[1].size))
      .contiguous(self.suggest_memory_format());
}

Tensor resized(Sampling sampling, const Tensor& self, IntArrayRef output_size,
               ArrayRef<Scale> scales) {
  const std::vector<AxisMap> axes = sampling_maps(sampling, self.sizes(), output_size, scales);
  const bool blends = sampling == Sampling::Linear || sampling == Sampling::LinearOnCorners;
  if (self.scalar_type() != kByte || (blends && axes.size() != 2)) {
    check_domain(Domain::Reals, self.scalar_type());
  } else if (blends && !self.is_meta()) {
    return blended_bytes(self, axes);
  }
  return resample(self, axes);
}

Tensor resizing_gradient(Sampling sampling, const Tensor& grad, IntArrayRef output_size,
                         IntArrayRef input_size, ArrayRef<Scale> scales) {
  return resample_gradient(grad, input_size, spatial_order(grad, scales.size()),
                           sampling_maps(sampling, input_size, output_size, scales));
}

// Takes `known` from the input's size along a dimension to the result's, or for a gradient, back.
// Four weights are more than a Blend holds, so this goes by indexing.
Tensor cubic_pass(const Tensor& known, int64_t dim, int64_t from, int64_t to, Scale scale,
                  bool on_corners, bool is_gradient) {
  const double step = on_corners ? step_of(from - 1, std::max<int64_t>(to - 1, 1), std::nullopt)
                                 : step_of(from, to, scale);
  const double offset = on_corners ? 0 : 0.5;
  const Tensor places = (at::arange(to, known.options().dtype(kDouble)) + offset) * step - offset;
  DimVector sizes(known.sizes());
  sizes[dim] = is_gradient ? from : to;
  Tensor sum = known.new_zeros(sizes);
  for (const Tap& tap : cubic_taps(places)) {
    const Tensor elements = tap.element.clamp(0, from - 1).to(kLong);
    const Tensor weights =
        (dim == 2 ? tap.weight.unsqueeze(1) : tap.weight).to(known.scalar_type());
    if (is_gradient) {
      sum.index_add_(dim, elements, known * weights);
    } else {
      sum.addcmul_(known.index_select(dim, elements), weights);
    }
  }
  return sum;
}

Tensor cubic_passes(const Tensor& known, IntArrayRef input_size, IntArrayRef output_size,
                    ArrayRef<Scale> scales, bool on_corners, bool is_gradient) {
  sampling_maps(Sampling::Linear, input_size, output_size, scales);  // For its checks.
  const bool has_bytes = known.scalar_type() == kByte && !is_gradient;
  if (!has_bytes) check_domain(Domain::Reals, known.scalar_type());
  if (is_gradient) check_sizes(known, with_last(input_size, output_size), "grad_output");
  Tensor result = has_bytes ? known.to(kFloat) : in_full_precision(known);
  for (const int64_t dim : {3, 2}) {
    result = cubic_pass(result, dim, input_size[dim], output_size[dim - 2], scales[dim - 2],
                        on_corners, is_gradient);
    if (has_bytes) result.add_(0.5).floor_().clamp_(0, 255);
  }
  return dense_as(result, known.scalar_type(), known.suggest_memory_format());
}

DimVector size_from_either(const Tensor& input, size_t axes, OptionalIntArrayRef output_size,
                           Factors factors) {
  TORCH_CHECK(output_size.has_value() != factors.has_value(),
              "give either `output_size` or `scale_factors`");
  if (!factors) return DimVector(output_size.value_or(IntArrayRef()));
  check_rank(input, static_cast<int64_t>(axes) + 2, "input");
  TORCH_CHECK(factors->size() == axes, "there should be ", axes, " scale factors, not ", *factors);
  DimVector sizes;
  for (size_t axis = 0; axis < axes; ++axis) {
    const double size = static_cast<double>(input.sizes()[axis + 2]) * (*factors)[axis];
    TORCH_CHECK(size >= 1 && size <= INT_MAX, "the scale factors ", *factors, " give the sizes ",
                input.sizes(), " an axis of ", size, " elements");
    sizes.push_back(static_cast<int64_t>(size));
  }
  return sizes;
}

Scale factor_of(Factors factors, size_t axis) {
  return factors ? Scale((*factors)[axis]) : std::nullopt;
}

}  // namespace

Tensor upsample_nearest1d(const Tensor& input, OptionalIntArrayRef output_size,
                          Factors scale_factors) {
  const DimVector sizes = size_from_either(input, 1, output_size, scale_factors);
  return at::upsample_nearest1d(input, IntArrayRef(sizes), factor_of(scale_factors, 0));
}

Tensor upsample_nearest1d(const Tensor& self, IntArrayRef output_size, Scale scales) {
  return resized(Sampling::Nearest, self, output_size, scales);
}

Tensor upsample_nearest1d_backward(const Tensor& grad_output, IntArrayRef output_size,
                                   IntArrayRef input_size, Scale scales) {
  return resizing_gradient(Sampling::Nearest, grad_output, output_size, input_size, scales);
}

Tensor upsample_nearest2d(const Tensor& input, OptionalIntArrayRef output_size,
                          Factors scale_factors) {
  const DimVector sizes = size_from_either(input, 2, output_size, scale_factors);
  return at::upsample_nearest2d(input, IntArrayRef(sizes), factor_of(scale_factors, 0),
                                factor_of(scale_factors, 1));
}

Tensor upsample_nearest2d(const Tensor& self, IntArrayRef output_size, Scale scales_h,
                          Scale scales_w) {
  return resized(Sampling::Nearest, self, output_size, {scales_h, scales_w});
}

Tensor upsample_nearest2d_backward(const Tensor& grad_output, IntArrayRef output_size,
                                   IntArrayRef input_size, Scale scales_h, Scale scales_w) {
  return resizing_gradient(Sampling::Nearest, grad_output, output_size, input_size,
                           {scales_h, scales_w});
}

Tensor _upsample_nearest_exact1d(const Tensor& input, OptionalIntArrayRef output_size,
                                 Factors scale_factors) {
  const DimVector sizes = size_from_either(input, 1, output_size, scale_factors);
  return at::_upsample_nearest_exact1d(input, IntArrayRef(sizes), factor_of(scale_factors, 0));
}

Tensor _upsample_nearest_exact1d(const Tensor& self, IntArrayRef output_size, Scale scales) {
  return resized(Sampling::NearestExact, self, output_size, scales);
}

Tensor _upsample_nearest_exact1d_backward(const Tensor& grad_output, IntArrayRef output_size,
                                          IntArrayRef input_size, Scale scales) {
  return resizing_gradient(Sampling::NearestExact, grad_output, output_size, input_size, scales);
}

Tensor _upsample_nearest_exact2d(const Tensor& input, OptionalIntArrayRef output_size,
                                 Factors scale_factors) {
  const DimVector sizes = size_from_either(input, 2, output_size, scale_factors);
  return at::_upsample_nearest_exact2d(input, IntArrayRef(sizes), factor_of(scale_factors, 0),
                                       factor_of(scale_factors, 1));
}

Tensor _upsample_nearest_exact2d(const Tensor& self, IntArrayRef output_size, Scale scales_h,
                                 Scale scales_w) {
  return resized(Sampling::NearestExact, self, output_size, {scales_h, scales_w});
}

Tensor _upsample_nearest_exact2d_backward(const Tensor& grad_output, IntArrayRef output_size,
                                          IntArrayRef input_size, Scale scales_h, Scale scales_w) {
  return resizing_gradient(Sampling::NearestExact, grad_output, output_size, input_size,
                           {scales_h, scales_w});
}

Tensor upsample_linear1d(const Tensor& input, OptionalIntArrayRef output_size, bool align_corners,
                         Factors scale_factors) {
  const DimVector sizes = size_from_either(input, 1, output_size, scale_factors);
  return at::upsample_linear1d(input, IntArrayRef(sizes), align_corners,
                               factor_of(scale_factors, 0));
}

Tensor upsample_linear1d(const Tensor& self, IntArrayRef output_size, bool align_corners,
                         Scale scales) {
  return resized(linear_sampling(align_corners), self, output_size, scales);
}

Tensor upsample_linear1d_backward(const Tensor& grad_output, IntArrayRef output_size,
                                  IntArrayRef input_size, bool align_corners, Scale scales) {
  return resizing_gradient(linear_sampling(align_corners), grad_output, output_size, input_size,
                           scales);
}

Tensor upsample_bilinear2d(const Tensor& input, OptionalIntArrayRef output_size, bool align_corners,
                           Factors scale_factors) {
  const DimVector sizes = size_from_either(input, 2, output_size, scale_factors);
  return at::upsample_bilinear2d(input, IntArrayRef(sizes), align_corners,
                                 factor_of(scale_factors, 0), factor_of(scale_factors, 1));
}

Tensor upsample_bilinear2d(const Tensor& self, IntArrayRef output_size, bool align_corners,
                           Scale scales_h, Scale scales_w) {
  return resized(linear_sampling(align_corners), self, output_size, {scales_h, scales_w});
}

Tensor upsample_bilinear2d_backward(const Tensor& grad_output, IntArrayRef output_size,
                                    IntArrayRef input_size, bool align_corners, Scale scales_h,
                                    Scale scales_w) {
  return resizing_gradient(linear_sampling(align_corners), grad_output, output_size, input_size,
                           {scales_h, scales_w});
}

Tensor upsample_bicubic2d(const Tensor& input, OptionalIntArrayRef output_size, bool align_corners,
                          Factors scale_factors) {
  const DimVector sizes = size_from_either(input, 2, output_size, scale_factors);
  return at::upsample_bicubic2d(input, IntArrayRef(sizes), align_corners,
                                factor_of(scale_factors, 0), factor_of(scale_factors, 1));
}

Tensor upsample_bicubic2d(const Tensor& self, IntArrayRef output_size, bool align_corners,
                          Scale scales_h, Scale scales_w) {
  return cubic_passes(self, self.sizes(), output_size, {scales_h, scales_w}, align_corners,
                      /*is_gradient=*/false);
}

Tensor upsample_bicubic2d_backward(const Tensor& grad_output, IntArrayRef output_size,
                                   IntArrayRef input_size, bool align_corners, Scale scales_h,
                                   Scale scales_w) {
  return cubic_passes(grad_output, input_size, output_size, {scales_h, scales_w}, align_corners,
                      /*is_gradient=*/true);
}

Tensor upsample_nearest3d(const Tensor& input, OptionalIntArrayRef output_size,
                          Factors scale_factors) {
  const DimVector sizes = size_from_either(input, 3, output_size, scale_factors);
  return at::upsample_nearest3d(input, IntArrayRef(sizes), factor_of(scale_factors, 0),
                                factor_of(scale_factors, 1), factor_of(scale_factors, 2));
}

Tensor upsample_nearest3d(const Tensor& self, IntArrayRef output_size, Scale scales_d,
                          Scale scales_h, Scale scales_w) {
  return resized(Sampling::Nearest, self, output_size, {scales_d, scales_h, scales_w});
}

Tensor upsample_nearest3d_backward(const Tensor& grad_output, IntArrayRef output_size,
                                   IntArrayRef input_size, Scale scales_d, Scale scales_h,
                                   Scale scales_w) {
  return resizing_gradient(Sampling::Nearest, grad_output, output_size, input_size,
                           {scales_d, scales_h, scales_w});
}

Tensor upsample_trilinear3d(const Tensor& input, OptionalIntArrayRef output_size,
                            bool align_corners, Factors scale_factors) {
  const DimVector sizes = size_from_either(input, 3, output_size, scale_factors);
  return at::upsample_trilinear3d(input, IntArrayRef(sizes), align_corners,
                                  factor_of(scale_factors, 0), factor_of(scale_factors, 1),
                                  factor_of(scale_factors, 2));
}

Tensor upsample_trilinear3d(const Tensor& self, IntArrayRef output_size, bool align_corners,
                            Scale scales_d, Scale scales_h, Scale scales_w) {
  return resized(linear_sampling(align_corners), self, output_size, {scales_d, scales_h, scales_w});
}

Tensor upsample_trilinear3d_backward(const Tensor& grad_output, IntArrayRef output_size,
                                     IntArrayRef input_size, bool align_corners, Scale scales_d,
                                     Scale scales_h, Scale scales_w) {
  return resizing_gradient(linear_sampling(align_corners), grad_output, output_size, input_size,
                           {scales_d, scales_h, scales_w});
}

}  // namespace at::native
