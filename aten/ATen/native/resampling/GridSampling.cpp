// Reading images and volumes at any points. It is all gathers and arithmetic, so autograd can give
// the gradient of the points too.
#include <ATen/native/Operands.h>
#include <ATen/native/resampling/Taps.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/pointwise.h>
#include <ATen/ops/rearrange.h>
#include <ATen/ops/resampling_native.h>
#include <ATen/ops/views.h>

namespace at::native {
namespace {

enum Interpolation : uint8_t { kLinear, kNearest, kCubic };
enum Outside : uint8_t { kZeros, kBorder, kReflection };

struct Sampler {
  // Brings places that are outside an axis back into it, unless zeros are to be read there.
  Tensor brought_inside(Tensor places, int64_t size) const {
    if (outside == kZeros) return places;
    if (outside == kReflection && size > 1) {
      const double margin = on_corners ? 0 : 0.5;
      const double span = static_cast<double>(size - 1) + 2 * margin;
      const Tensor phase = (places + margin).abs().fmod(2 * span);
      places = at::where(phase > span, 2 * span - phase, phase) - margin;
    }
    return at::where((places > 0) & (places < size - 1), places,
                     places.detach().clamp(0, size - 1));
  }

  // For coordinates that run from -1 to 1.
  std::vector<Tap> taps(const Tensor& coordinates, int64_t size) const {
    const Tensor given =
        on_corners ? (coordinates + 1) / 2 * (size - 1) : ((coordinates + 1) * size - 1) / 2;
    if (interpolation == kCubic) {
      std::vector<Tap> result = cubic_taps(given);
      for (Tap& tap : result) tap.element = brought_inside(tap.element, size);
      return result;
    }
    const Tensor places = brought_inside(given, size);
    // The weight is 1, in a form that gives the points a gradient, of zero.
    if (interpolation == kNearest) return {{places.detach().round(), places.pow(0)}};
    const Tensor before = places.detach().floor();
    return {{before, 1 - (places - before)}, {before + 1, places - before}};
  }

  int64_t interpolation;
  int64_t outside;
  bool on_corners;
};

// A tap along all the axes so far.
struct Corner {
  Tensor offset;
  Tensor weight;
  Tensor is_inside;
};

}  // namespace

std::vector<Tap> cubic_taps(const Tensor& places) {
  constexpr double kSlope = -0.75;
  const Tensor before = places.detach().floor();
  const Tensor t = places - before;
  const Tensor u = 1 - t;
  // Of a neighbour that is `x` away, and of the next one beyond it.
  const auto near = [](const Tensor& x) { return ((kSlope + 2) * x - (kSlope + 3)) * x * x + 1; };
  const auto far = [](const Tensor& x) { return kSlope * x * (1 - x).square(); };
  return {{before - 1, far(t)}, {before, near(t)}, {before + 1, near(u)}, {before + 2, far(u)}};
}

Tensor grid_sampler(const Tensor& input, const Tensor& grid, int64_t interpolation_mode,
                    int64_t padding_mode, bool align_corners) {
  const int64_t axes = input.dim() - 2;
  TORCH_CHECK(
      (axes == 2 || axes == 3) && grid.dim() == input.dim() && grid.size(-1) == axes &&
          grid.size(0) == input.size(0),
      "this takes images or volumes, and for each a grid of points with 2 or 3 coordinates, "
      "but the sizes are ",
      input.sizes(), " and ", grid.sizes());
  TORCH_CHECK(product_of(input.sizes().slice(2)) > 0, "the sizes ", input.sizes(),
              " have nothing to read");
  TORCH_CHECK(
      interpolation_mode >= kLinear && interpolation_mode <= (axes == 2 ? kCubic : kNearest),
      "there is no interpolation mode ", interpolation_mode, " for ", axes, " axes");
  TORCH_CHECK(padding_mode >= kZeros && padding_mode <= kReflection, "there is no padding mode ",
              padding_mode);
  check_domain(Domain::Reals, input.scalar_type());
  check_alike(input, grid, "grid");

  // The coordinates of a point start with the last axis.
  const Sampler sampler{interpolation_mode, padding_mode, align_corners};
  const Tensor points = in_full_precision(grid).flatten(1, -2).unsqueeze(1);
  std::vector<Corner> corners{
      {grid.new_zeros({}, kLong), points.new_ones({}), grid.new_ones({}, kBool)}};
  for (int64_t axis = 0; axis < axes; ++axis) {
    const int64_t size = input.size(2 + axis);
    const std::vector<Corner> earlier = std::exchange(corners, {});
    for (const Tap& tap : sampler.taps(points.select(-1, axes - 1 - axis), size)) {
      const Tensor is_inside = (tap.element >= 0) & (tap.element < size);
      const Tensor element = at::where(is_inside, tap.element, 0).to(kLong);
      const Tensor weight = at::where(is_inside, tap.weight, 0);
      for (const Corner& corner : earlier) {
        corners.push_back(
            {corner.offset * size + element, corner.weight * weight, corner.is_inside & is_inside});
      }
    }
  }

  const Tensor flat = in_full_precision(input).flatten(2);
  Tensor sum = flat.new_zeros({});
  for (const Corner& corner : corners) {
    const Tensor values = flat.gather(2, corner.offset.expand({-1, input.size(1), -1}));
    sum = sum.addcmul(at::where(corner.is_inside, values, 0), corner.weight);
  }
  return as_dtype(sum, input.scalar_type()).contiguous().unflatten(2, grid.sizes().slice(1, axes));
}

Tensor affine_grid_generator(const Tensor& theta, IntArrayRef size, bool align_corners) {
  const int64_t axes = std::ssize(size) - 2;
  TORCH_CHECK(axes == 2 || axes == 3, "`size` should be that of images or volumes, not ", size);
  check_sizes(theta, {size[0], axes, axes + 1}, "theta");
  std::vector<Tensor> lines;
  for (const int64_t count : size.slice(2)) {
    const double reach = count > 1 ? (align_corners ? 1 : 1 - 1 / static_cast<double>(count)) : 0;
    lines.push_back(at::linspace(-reach, reach, count, theta.options()));
  }
  const std::vector<Tensor> mesh = at::meshgrid(lines, "ij");
  std::vector<Tensor> coordinates(mesh.rbegin(), mesh.rend());
  coordinates.push_back(at::ones_like(mesh[0]));
  return at::stack(coordinates, -1)
      .flatten(0, -2)
      .matmul(theta.mT())
      .contiguous()
      .unflatten(1, size.slice(2));
}

}  // namespace at::native
