#include <ATen/native/Operands.h>
#include <ATen/native/resampling/Resampling.h>
#include <ATen/ops/resampling_native.h>

namespace at::native {
namespace {

enum class Direction : uint8_t { Forward, Backward };

std::vector<Blend> table_of(const AxisMap& axis, int64_t source_size) {
  std::vector<Blend> table(axis.size);
  for (int64_t i = 0; i < axis.size; ++i) {
    const Blend& blend = table[i] = axis.blend(i);
    TORCH_INTERNAL_ASSERT(blend.first >= 0 && blend.count > 0 &&
                          blend.first + blend.count <= source_size);
  }
  return table;
}

// Gives the dimensions of `known` from `dim` on the sizes `made`, through one or two `axes`. Those
// are the sizes of the result if we go forward, and of the input if we go backward.
Tensor run(const Tensor& known, int64_t dim, IntArrayRef made, ArrayRef<AxisMap> axes,
           MemoryFormat order, Direction direction) {
  DimVector sizes(known.sizes());
  std::copy(made.begin(), made.end(), sizes.begin() + dim);
  Tensor unknown = detail::empty(sizes, known.scalar_type(), known.device(), order);
  if (known.is_meta() || unknown.numel() == 0) return unknown;
  if (known.numel() == 0) return unknown.zero_();

  const bool is_forward = direction == Direction::Forward;
  const Tensor& source = is_forward ? known : unknown;
  const Tensor& result = is_forward ? unknown : known;
  const bool has_rows = axes.size() == 2;
  const int64_t height = has_rows ? source.size(dim) : 1;
  const int64_t width = source.size(has_rows ? dim + 1 : dim);
  const int64_t inner = order == MemoryFormat::ChannelsLast
                            ? source.size(1)
                            : product_of(source.sizes().slice(dim + axes.size()));
  (is_forward ? resample_stub : resample_backward_stub)(
      known.device(), {known.scalar_type(), source.numel() / (height * width * inner), height,
                       width, inner, table_of(has_rows ? axes[0] : unchanged_axis(1), height),
                       table_of(axes.back(), width), source.data_ptr(), result.data_ptr()});
  return unknown;
}

// The kernel does two axes, so a third takes a pass of its own. Their order makes no difference.
Tensor run_all(const Tensor& tensor, IntArrayRef made, ArrayRef<AxisMap> axes, MemoryFormat order,
               Direction direction) {
  const int64_t dim = tensor.dim() - std::ssize(axes);
  if (axes.size() < 3) {
    return as_dtype(run(for_kernel(tensor, order), dim, made, axes, order, direction),
                    tensor.scalar_type());
  }
  constexpr MemoryFormat kPlain = MemoryFormat::Contiguous;
  const Tensor planes =
      run(for_kernel(tensor), dim + 1, made.slice(1), axes.slice(1), kPlain, direction);
  return dense_as(run(planes, dim, made[0], axes[0], kPlain, direction), tensor.scalar_type(),
                  order);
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

Tensor resample(const Tensor& self, const std::vector<AxisMap>& axes) {
  return run_all(self, sizes_of(axes), axes, spatial_order(self, axes.size()), Direction::Forward);
}

Tensor resample_gradient(const Tensor& grad, IntArrayRef input_sizes, MemoryFormat order,
                         const std::vector<AxisMap>& axes) {
  check_domain(Domain::Reals, grad.scalar_type());
  check_sizes(grad, with_last(input_sizes, sizes_of(axes)), "grad_output");
  return run_all(grad, input_sizes.slice(input_sizes.size() - axes.size()), axes, order,
                 Direction::Backward);
}

}  // namespace at::native
