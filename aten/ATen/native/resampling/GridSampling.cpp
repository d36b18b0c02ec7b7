// Reading images and volumes at any points, and the grids of points that affine maps give.
//
// The points are data, so no table can be made for each axis as in Interpolation.cpp. The kernels
// find the neighbours of each point as they come to it: see functors/GridSample.h.
//
// In PyTorch: ATen/native/GridSampler.h and AffineGridGenerator.cpp.
#include <ATen/native/Operands.h>
#include <ATen/native/resampling/GridSampling.h>
#include <ATen/native/stubs/GridSample.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/rearrange.h>
#include <ATen/ops/resampling.h>
#include <ATen/ops/resampling_native.h>
#include <ATen/ops/views.h>

namespace at::native {
namespace {

// The arguments of a launch, contiguous.
struct Sampling {
  void solve(GridUnknown unknown, const Tensor& result) const {
    if (input.numel() == 0 || grid.numel() == 0) return void(result.zero_());
    const int64_t axes = grid.size(-1);
    grid_sample_stub(input.device(), unknown,
                     {.dtype = input.scalar_type(),
                      .interpolation = static_cast<GridInterpolation>(interpolation_mode),
                      .padding = static_cast<GridPadding>(padding_mode),
                      .on_corners = align_corners,
                      .axes = static_cast<int>(axes),
                      .sizes = {input.size(-1), input.size(-2), axes == 3 ? input.size(-3) : 1},
                      .batch = input.size(0),
                      .channels = input.size(1),
                      .pixels = product_of(input.sizes().slice(2)),
                      .count = product_of(grid.sizes().slice(1, axes)),
                      .images = input.data_ptr(),
                      .points = grid.data_ptr(),
                      .grad = data_or_null(grad),
                      .unknown = result.data_ptr()});
  }

  Tensor input;
  Tensor grid;
  Tensor grad;
  int64_t interpolation_mode;
  int64_t padding_mode;
  bool align_corners;
};

// A row (x, y, 1) or (x, y, z, 1) for the centre of each element of an image with these sizes.
Tensor homogeneous_points(IntArrayRef size, bool align_corners, const TensorOptions& options) {
  std::vector<Tensor> lines;
  for (const int64_t count : size.slice(2)) {
    const double reach = count > 1 ? (align_corners ? 1 : 1 - 1 / static_cast<double>(count)) : 0;
    lines.push_back(at::linspace(-reach, reach, count, options));
  }
  const std::vector<Tensor> mesh = at::meshgrid(lines, "ij");
  std::vector<Tensor> coordinates(mesh.rbegin(), mesh.rend());
  coordinates.push_back(at::ones_like(mesh[0]));
  return at::stack(coordinates, -1).flatten(0, -2);
}

int64_t axes_of(IntArrayRef size) {
  TORCH_CHECK(size.size() == 4 || size.size() == 5,
              "`size` should be that of images or volumes, not ", size);
  return std::ssize(size) - 2;
}

}  // namespace

DimVector check_grid_sampling(int64_t axes, const Tensor& input, const Tensor& grid,
                              int64_t interpolation_mode, int64_t padding_mode) {
  TORCH_CHECK(input.dim() == axes + 2 && grid.dim() == input.dim() && grid.size(-1) == axes &&
                  grid.size(0) == input.size(0),
              "this takes ", axes == 2 ? "images" : "volumes",
              ", and for each a grid of points with ", axes, " coordinates, but the sizes are ",
              input.sizes(), " and ", grid.sizes());
  TORCH_CHECK(product_of(input.sizes().slice(2)) > 0, "the sizes ", input.sizes(),
              " have nothing to read");
  const auto last = axes == 2 ? GridInterpolation::Cubic : GridInterpolation::Nearest;
  TORCH_CHECK(interpolation_mode >= 0 && interpolation_mode <= static_cast<int64_t>(last),
              "there is no interpolation mode ", interpolation_mode, " for ", axes, " axes");
  TORCH_CHECK(padding_mode >= 0 && padding_mode <= static_cast<int64_t>(GridPadding::Reflection),
              "there is no padding mode ", padding_mode);
  check_domain(Domain::Reals, input.scalar_type());
  check_alike(input, grid, "grid");
  return with_last(input.sizes(), grid.sizes().slice(1, axes));
}

Tensor grid_sampler(const Tensor& input, const Tensor& grid, int64_t interpolation_mode,
                    int64_t padding_mode, bool align_corners) {
  return (input.dim() == 5 ? at::grid_sampler_3d : at::grid_sampler_2d)(
      input, grid, interpolation_mode, padding_mode, align_corners);
}

void grid_sampler_out(const Tensor& input, const Tensor& grid, int64_t interpolation_mode,
                      int64_t padding_mode, bool align_corners, const Tensor& result) {
  Sampling{input.contiguous(), grid.contiguous(), {},
           interpolation_mode, padding_mode,      align_corners}
      .solve(GridUnknown::Samples, result);
}

// As in PyTorch, the gradient of the grid is returned whatever the mask says.
void grid_sampler_backward_out(const Tensor& grad_output, const Tensor& input, const Tensor& grid,
                               int64_t interpolation_mode, int64_t padding_mode, bool align_corners,
                               std::array<bool, 2> output_mask, const Tensor& grad_input,
                               const Tensor& grad_grid) {
  const Sampling sampling{input.contiguous(), grid.contiguous(), grad_output.contiguous(),
                          interpolation_mode, padding_mode,      align_corners};
  if (output_mask[0]) sampling.solve(GridUnknown::Images, grad_input);
  sampling.solve(GridUnknown::Points, grad_grid);
}

// Each example's grid is P θᵀ, where P has the homogeneous points for rows.
Tensor affine_grid_generator(const Tensor& theta, IntArrayRef size, bool align_corners) {
  const int64_t axes = axes_of(size);
  check_sizes(theta, {size[0], axes, axes + 1}, "theta");
  return homogeneous_points(size, align_corners, theta.options())
      .matmul(theta.mT())
      .contiguous()
      .unflatten(1, size.slice(2));
}

Tensor affine_grid_generator_backward(const Tensor& grad, IntArrayRef size, bool align_corners) {
  const int64_t axes = axes_of(size);
  DimVector sizes{size[0]};
  for (const int64_t count : size.slice(2)) sizes.push_back(count);
  sizes.push_back(axes);
  check_sizes(grad, sizes, "grad");
  return grad.flatten(1, -2).mT().matmul(homogeneous_points(size, align_corners, grad.options()));
}

}  // namespace at::native

namespace at::meta {

void grid_sampler_2d(const Tensor& input, const Tensor& grid, int64_t interpolation_mode,
                     int64_t padding_mode, bool /*align_corners*/, Output& result) {
  result.set(check_grid_sampling(2, input, grid, interpolation_mode, padding_mode), input);
}

void grid_sampler_2d_backward(const Tensor& grad_output, const Tensor& input, const Tensor& grid,
                              int64_t interpolation_mode, int64_t padding_mode,
                              bool /*align_corners*/, std::array<bool, 2> output_mask,
                              Output& grad_input, Output& grad_grid) {
  check_gradient(grad_output, input,
                 check_grid_sampling(2, input, grid, interpolation_mode, padding_mode));
  if (output_mask[0]) grad_input.set(input.sizes(), input);
  grad_grid.set(grid.sizes(), grid);
}

void grid_sampler_3d(const Tensor& input, const Tensor& grid, int64_t interpolation_mode,
                     int64_t padding_mode, bool /*align_corners*/, Output& result) {
  result.set(check_grid_sampling(3, input, grid, interpolation_mode, padding_mode), input);
}

void grid_sampler_3d_backward(const Tensor& grad_output, const Tensor& input, const Tensor& grid,
                              int64_t interpolation_mode, int64_t padding_mode,
                              bool /*align_corners*/, std::array<bool, 2> output_mask,
                              Output& grad_input, Output& grad_grid) {
  check_gradient(grad_output, input,
                 check_grid_sampling(3, input, grid, interpolation_mode, padding_mode));
  if (output_mask[0]) grad_input.set(input.sizes(), input);
  grad_grid.set(grid.sizes(), grid);
}

}  // namespace at::meta
