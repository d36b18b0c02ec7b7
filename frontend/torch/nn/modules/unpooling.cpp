#include <ATen/ops/pooling.h>
#include <torch/nn/impl/Printer.h>
#include <torch/nn/impl/TracedCall.h>
#include <torch/nn/modules/unpooling.h>

namespace torch::nn {
namespace {

template <size_t D>
Tensor unpool(const Tensor& input, const Tensor& indices, const MaxUnpoolOptions<D>& options) {
  const int64_t leading = input.dim() - static_cast<int64_t>(D);
  TORCH_CHECK(leading == 1 || leading == 2, "max_unpool: the input should have channels and ", D,
              " more axes, but its sizes are ", input.sizes());
  TORCH_CHECK(indices.sizes() == input.sizes(), "max_unpool: the input has sizes ", input.sizes(),
              " but the indices ", indices.sizes());
  const std::optional<std::vector<int64_t>>& wanted = options.output_size();
  TORCH_CHECK(!wanted || wanted->size() == D || wanted->size() == input.sizes().size(),
              "max_unpool: `output_size` should have a size for each axis or each dimension, not ",
              IntArrayRef(*wanted));
  DimVector sizes(input.sizes().begin(), input.sizes().end());
  for (size_t axis = 0; axis < D; ++axis) {
    int64_t& size = sizes[leading + axis];
    const int64_t stride = (*options.stride())[axis];
    const int64_t usual =
        (size - 1) * stride + (*options.kernel_size())[axis] - 2 * (*options.padding())[axis];
    size = wanted ? (*wanted)[wanted->size() - D + axis] : usual;
    TORCH_CHECK(size > usual - stride && size < usual + stride, "max_unpool: axis ", axis,
                " can have a size from ", usual - stride + 1, " to ", usual + stride - 1, ", not ",
                size);
  }
  const IntArrayRef axes = IntArrayRef(sizes).slice(leading);
  if constexpr (D == 1) {
    return at::max_unpool2d(input.unsqueeze(-1), indices.unsqueeze(-1), {axes[0], 1}).squeeze(-1);
  } else if constexpr (D == 2) {
    return at::max_unpool2d(input, indices, axes);
  } else {
    return at::max_unpool3d(input, indices, axes, options.stride(), options.padding());
  }
}

}  // namespace

namespace functional {

Tensor max_unpool1d(const Tensor& input, const Tensor& indices,
                    const MaxUnpool1dFuncOptions& options) {
  return unpool(input, indices, options);
}

Tensor max_unpool2d(const Tensor& input, const Tensor& indices,
                    const MaxUnpool2dFuncOptions& options) {
  return unpool(input, indices, options);
}

Tensor max_unpool3d(const Tensor& input, const Tensor& indices,
                    const MaxUnpool3dFuncOptions& options) {
  return unpool(input, indices, options);
}

}  // namespace functional

namespace impl {

template <size_t D>
MaxUnpool<D>::MaxUnpool(ExpandingArray<D> kernel_size)
    : MaxUnpool(MaxUnpoolOptions<D>(kernel_size)) {}

template <size_t D>
MaxUnpool<D>::MaxUnpool(MaxUnpoolOptions<D> settings)
    : Configured<MaxUnpoolOptions<D>>(std::move(settings)) {}

template <size_t D>
Tensor MaxUnpool<D>::forward(const Tensor& input, const Tensor& indices,
                             const std::optional<std::vector<int64_t>>& output_size) {
  const impl::TracedCall call(*this);
  MaxUnpoolOptions<D> settings = this->options;
  if (output_size) settings.output_size(output_size);
  return unpool(input, indices, settings);
}

template <size_t D>
void MaxUnpool<D>::pretty_print(std::ostream& out) const {
  Printer(out, *this)
      .add("kernel_size", this->options.kernel_size())
      .add("stride", this->options.stride())
      .add("padding", this->options.padding());
}

template <size_t D>
Module::ForwardDefaults MaxUnpool<D>::forward_defaults() const {
  return {{2, AnyValue(std::optional<std::vector<int64_t>>())}};
}

template class MaxUnpool<1>;
template class MaxUnpool<2>;
template class MaxUnpool<3>;

}  // namespace impl
}  // namespace torch::nn
