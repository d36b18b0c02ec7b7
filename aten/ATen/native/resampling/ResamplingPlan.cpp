// Turns the maps of a plan into tables, and launches the kernel, once or twice. The kernels are in
// cpu/simd/ResampleRows.cpp and cuda/Resample.cu.
//
// PyTorch has a kernel for each operator and number of axes: see ATen/native/UpSample.h, Pool.h and
// Padding.h.
#include <ATen/native/ByParts.h>
#include <ATen/native/Operands.h>
#include <ATen/native/resampling/ResamplingPlan.h>

namespace at::native {
namespace {

std::vector<Blend> table_of(const AxisMap& axis, int64_t source_size) {
  std::vector<Blend> table(axis.size);
  for (int64_t i = 0; i < axis.size; ++i) {
    const Blend& blend = table[i] = axis.blend(i);
    TORCH_INTERNAL_ASSERT(blend.first >= 0 && blend.count > 0 &&
                          blend.first + blend.count <= source_size);
  }
  return table;
}

std::vector<Blend> single_element() { return {Blend{}}; }

// The arrays of one launch, which are dense in the plan's order.
struct Pass {
  Pass(const ResamplingPlan& plan, const Tensor& known, const Tensor& unknown)
      : source(plan.is_gradient ? unknown : known),
        result(plan.is_gradient ? known : unknown),
        stub(plan.is_gradient ? resample_backward_stub : resample_stub),
        channels_within(plan.order == MemoryFormat::Contiguous ? 1 : known.size(1)) {}

  // The last dimension, and with two `axes` the one before it.
  void in_planes(ArrayRef<AxisMap> axes) const {
    const int64_t height = axes.size() == 2 ? source.size(-2) : 1;
    const int64_t width = source.size(-1);
    launch(height, width, channels_within,
           axes.size() == 2 ? table_of(axes[0], height) : single_element(),
           table_of(axes.back(), width));
  }

  // The depth of volumes, as the rows of images that have one column, of a whole plane.
  void in_depth(const AxisMap& axis) const {
    const int64_t depth = source.size(-3);
    launch(depth, 1, source.size(-2) * source.size(-1) * channels_within, table_of(axis, depth),
           single_element());
  }

  void launch(int64_t height, int64_t width, int64_t inner, std::vector<Blend> rows,
              std::vector<Blend> columns) const {
    stub(source.device(),
         {source.scalar_type(), result.scalar_type(), source.numel() / (height * width * inner),
          height, width, inner, std::move(rows), std::move(columns), source.data_ptr(),
          result.data_ptr()});
  }

  const Tensor& source;
  const Tensor& result;
  const DispatchStub<const ResampleProblem&>& stub;
  int64_t channels_within;  // The channels, if they come last; else 1.
};

bool only_copies(const AxisMap& axis) {
  bool copies = true;
  for (int64_t i = 0; copies && i < axis.size; ++i) copies = axis.blend(i).is_copy();
  return copies;
}

DimVector sizes_of(const std::vector<AxisMap>& axes) {
  DimVector sizes;
  for (const AxisMap& axis : axes) sizes.push_back(axis.size);
  return sizes;
}

}  // namespace

AxisMap unchanged_axis(int64_t size) {
  return {size, [](int64_t index) { return Blend{.first = index}; }};
}

MemoryFormat spatial_order(const Tensor& self, size_t axes) {
  return self.sizes().size() == axes + 2 ? self.suggest_memory_format() : MemoryFormat::Contiguous;
}

ResamplingPlan resampling(const Tensor& self, std::vector<AxisMap> axes, Output& result) {
  const MemoryFormat order = spatial_order(self, axes.size());
  result.set(with_last(self.sizes(), sizes_of(axes)), self, order);
  return {self, result.tensor(), std::move(axes), order, /*is_gradient=*/false};
}

ResamplingPlan resampling_gradient(const Tensor& grad, IntArrayRef input_sizes, MemoryFormat order,
                                   std::vector<AxisMap> axes, Output& result) {
  check_domain(Domain::Reals, toRealValueType(grad.scalar_type()));
  check_sizes(grad, with_last(input_sizes, sizes_of(axes)), "grad_output");
  result.set(input_sizes, grad, order);
  return {grad, result.tensor(), std::move(axes), order, /*is_gradient=*/true};
}

void run_resampling(const ResamplingPlan& plan) {
  const Tensor& unknown = plan.unknown;
  if (unknown.numel() == 0) return;
  if (plan.known.numel() == 0) return void(unknown.zero_());
  if (unknown.is_complex()) {
    return run_by_parts(plan.known, unknown, [&](const Tensor& part, const Tensor& result) {
      run_resampling({part, result, plan.axes, plan.order, plan.is_gradient});
    });
  }
  const Tensor known = plan.known.contiguous(plan.order);
  if (plan.axes.size() < 3) return Pass(plan, known, unknown).in_planes(plan.axes);

  // The kernel does two axes, so a third takes a pass of its own. What lies between the two passes
  // may be partial sums, which are not rounded to 16 bits.
  const bool has_sums =
      plan.is_gradient || !only_copies(plan.axes[1]) || !only_copies(plan.axes[2]);
  const ScalarType dtype = known.scalar_type();
  const Tensor planes = detail::empty(
      with_last(known.sizes(), {unknown.size(-2), unknown.size(-1)}),
      has_sums && isReducedFloatingType(dtype) ? kFloat : dtype, known.device(), plan.order);
  Pass(plan, known, planes).in_planes({&plan.axes[1], 2});
  Pass(plan, planes, unknown).in_depth(plan.axes[0]);
}

}  // namespace at::native
