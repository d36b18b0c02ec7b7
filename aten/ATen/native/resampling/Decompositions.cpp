// Grid sampling and its gradients, as gathers and arithmetic.
//
// These follow the steps of functors/GridSample.h, with a tensor for all the points in place of a
// number for one. Autograd can differentiate them, so they also give the higher derivatives.
//
// In PyTorch: `grid_sampler_2d` in torch/_decomp/decompositions.py.
#include <ATen/native/Operands.h>
#include <ATen/native/functors/Cubic.h>
#include <ATen/native/resampling/GridSampling.h>
#include <ATen/native/stubs/GridSample.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/pointwise.h>
#include <ATen/ops/rearrange.h>
#include <ATen/ops/resampling_native.h>

namespace at::decomp {
namespace {

using namespace native;

// For each point, one of the elements around it along one axis, and how much that counts.
struct Tap {
  Tensor element;  // Whole numbers in the dtype of the places. They may lie outside the axis.
  Tensor weight;
  Tensor slope;  // The derivative of the weight with respect to the coordinate.
};

// A tap along all the axes so far. Each tensor is [batch, 1, points].
struct Corner {
  Tensor offset;
  Tensor is_inside;
  Tensor weight;
  std::vector<Tensor> slopes;
};

class Sampler {
 public:
  Sampler(int64_t axes, const Tensor& input, const Tensor& grid, int64_t interpolation_mode,
          int64_t padding_mode, bool align_corners)
      : sizes_(check_grid_sampling(axes, input, grid, interpolation_mode, padding_mode)),
        input_(input),
        grid_(grid),
        interpolation_(static_cast<GridInterpolation>(interpolation_mode)),
        padding_(static_cast<GridPadding>(padding_mode)),
        on_corners_(align_corners) {}

  Tensor samples() const {
    const Tensor planes = input_.flatten(2);
    Tensor sum = planes.new_zeros({});
    for (const Corner& corner : corners(/*has_slopes=*/false)) {
      sum = sum + values_at(corner, planes) * corner.weight;
    }
    return as_dtype(sum, input_.scalar_type()).contiguous().view(sizes_);
  }

  std::tuple<Tensor, Tensor> gradients(const Tensor& grad_output, bool of_input) const {
    check_gradient(grad_output, input_, sizes_);
    const Tensor planes = input_.flatten(2);
    const Tensor grad = grad_output.flatten(2);
    const std::vector<Corner> all = corners(/*has_slopes=*/true);
    const Tensor zero = at::zeros({}, all[0].weight.options());

    Tensor for_planes = zero.expand(planes.sizes());
    std::vector<Tensor> for_axes(grid_.size(-1), zero);
    for (const Corner& corner : all) {
      if (of_input) {
        const Tensor share = at::where(corner.is_inside, grad * corner.weight, 0);
        for_planes = for_planes.scatter_add(2, corner.offset.expand(grad.sizes()), share);
      }
      const Tensor values = values_at(corner, planes);
      for (size_t axis = 0; axis < for_axes.size(); ++axis) {
        for_axes[axis] = for_axes[axis] + (values * corner.slopes[axis] * grad).sum(1);
      }
    }
    const auto like = [](const Tensor& sums, const Tensor& model) {
      return as_dtype(sums, model.scalar_type()).contiguous().view(model.sizes());
    };
    return {of_input ? like(for_planes, input_) : Tensor(), like(at::stack(for_axes, -1), grid_)};
  }

 private:
  static Tensor values_at(const Corner& corner, const Tensor& planes) {
    const Tensor values = planes.gather(2, corner.offset.expand({-1, planes.size(1), -1}));
    return at::where(corner.is_inside, values, 0);
  }

  std::vector<Corner> corners(bool has_slopes) const {
    // 16 bits cannot tell the places in a large image apart. The weights then widen the sums too.
    const Tensor points =
        as_dtype(grid_, promoteTypes(grid_.scalar_type(), kFloat)).flatten(1, -2).unsqueeze(1);
    std::vector<Corner> result{
        {grid_.new_zeros({}, kLong), grid_.new_ones({}, kBool), points.new_ones({}), {}}};
    int64_t stride = 1;
    for (int64_t axis = 0; axis < grid_.size(-1); ++axis) {
      const int64_t size = input_.size(-1 - axis);
      const std::vector<Corner> earlier = std::exchange(result, {});
      for (const Tap& tap : taps(points.select(-1, axis), size)) {
        const Tensor is_inside = (tap.element >= 0) & (tap.element < size);
        const Tensor offset = at::where(is_inside, tap.element, 0).to(kLong) * stride;
        const Tensor weight = at::where(is_inside, tap.weight, 0);
        for (const Corner& corner : earlier) {
          Corner next{
              corner.offset + offset, corner.is_inside & is_inside, corner.weight * weight, {}};
          for (const Tensor& slope : corner.slopes) next.slopes.push_back(slope * weight);
          if (has_slopes) next.slopes.push_back(corner.weight * at::where(is_inside, tap.slope, 0));
          result.push_back(std::move(next));
        }
      }
      stride *= size;
    }
    return result;
  }

  std::vector<Tap> taps(const Tensor& coordinates, int64_t size) const {
    const Tensor given =
        on_corners_ ? (coordinates + 1) / 2 * (size - 1) : ((coordinates + 1) * size - 1) / 2;
    const Tensor rate =
        at::full_like(given, static_cast<double>(on_corners_ ? size - 1 : size) / 2);
    if (interpolation_ == GridInterpolation::Cubic) {
      const Tensor before = given.detach().floor();
      const Tensor beyond = given - before;
      std::vector<Tap> result;
      result.reserve(4);
      for (int k = 0; k < 4; ++k) {
        result.push_back({brought_inside(before + (k - 1), rate, size).first,
                          functors::cubic_weight(k, beyond),
                          functors::cubic_slope(k, beyond) * rate});
      }
      return result;
    }
    const auto [places, slope] = brought_inside(given, rate, size);
    // The weight is 1, in a form that gives the points a gradient, of zero.
    if (interpolation_ == GridInterpolation::Nearest)
      return {{places.detach().round(), places.pow(0), slope * 0}};
    const Tensor before = places.detach().floor();
    return {{before, 1 - (places - before), -slope}, {before + 1, places - before, slope}};
  }

  // Applies the padding to places, and its derivative to their rates.
  std::pair<Tensor, Tensor> brought_inside(Tensor places, Tensor rate, int64_t size) const {
    if (padding_ == GridPadding::Zeros) return {places, rate};
    if (padding_ == GridPadding::Reflection && size > 1) {
      const double margin = on_corners_ ? 0 : 0.5;
      const double span = static_cast<double>(size - 1) + 2 * margin;
      const Tensor phase = (places + margin).abs().fmod(2 * span);
      rate = at::where((places + margin < 0) != (phase > span), -rate, rate);
      places = at::where(phase > span, 2 * span - phase, phase) - margin;
    }
    const Tensor is_free = (places > 0) & (places < size - 1);
    return {at::where(is_free, places, places.detach().clamp(0, size - 1)),
            at::where(is_free, rate, 0)};
  }

  DimVector sizes_;  // Of the samples.
  const Tensor& input_;
  const Tensor& grid_;
  GridInterpolation interpolation_;
  GridPadding padding_;
  bool on_corners_;
};

}  // namespace

Tensor grid_sampler_2d(const Tensor& input, const Tensor& grid, int64_t interpolation_mode,
                       int64_t padding_mode, bool align_corners) {
  return Sampler(2, input, grid, interpolation_mode, padding_mode, align_corners).samples();
}

std::tuple<Tensor, Tensor> grid_sampler_2d_backward(const Tensor& grad_output, const Tensor& input,
                                                    const Tensor& grid, int64_t interpolation_mode,
                                                    int64_t padding_mode, bool align_corners,
                                                    std::array<bool, 2> output_mask) {
  return Sampler(2, input, grid, interpolation_mode, padding_mode, align_corners)
      .gradients(grad_output, output_mask[0]);
}

Tensor grid_sampler_3d(const Tensor& input, const Tensor& grid, int64_t interpolation_mode,
                       int64_t padding_mode, bool align_corners) {
  return Sampler(3, input, grid, interpolation_mode, padding_mode, align_corners).samples();
}

std::tuple<Tensor, Tensor> grid_sampler_3d_backward(const Tensor& grad_output, const Tensor& input,
                                                    const Tensor& grid, int64_t interpolation_mode,
                                                    int64_t padding_mode, bool align_corners,
                                                    std::array<bool, 2> output_mask) {
  return Sampler(3, input, grid, interpolation_mode, padding_mode, align_corners)
      .gradients(grad_output, output_mask[0]);
}

}  // namespace at::decomp
