#include <ATen/ops/factories.h>
#include <ATen/ops/products.h>
#include <torch/nn/impl/Printer.h>
#include <torch/nn/impl/TracedCall.h>
#include <torch/nn/impl/Weights.h>
#include <torch/nn/modules/linear.h>

namespace torch::nn {

Tensor functional::linear(const Tensor& input, const Tensor& weight, const Tensor& bias) {
  return at::linear(input, weight, bias);
}

Tensor functional::bilinear(const Tensor& input1, const Tensor& input2, const Tensor& weight,
                            const Tensor& bias) {
  return at::bilinear(input1, input2, weight, bias);
}

LinearImpl::LinearImpl(int64_t in_features, int64_t out_features)
    : LinearImpl(LinearOptions(in_features, out_features)) {}

// [linear]
LinearImpl::LinearImpl(const LinearOptions& settings) : options(settings) { LinearImpl::reset(); }

void LinearImpl::reset() {
  weight =
      register_parameter("weight", torch::empty({options.out_features(), options.in_features()}));
  bias = register_parameter("bias", impl::empty_if(options.bias(), options.out_features()));
  reset_parameters();
}

void LinearImpl::reset_parameters() { impl::draw_for_fan(options.in_features(), {weight, bias}); }

Tensor LinearImpl::forward(const Tensor& input) {
  const impl::TracedCall call(*this);
  return at::linear(input, weight, bias);
}
// [linear]

void LinearImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this)
      .add("in_features", options.in_features())
      .add("out_features", options.out_features())
      .add("bias", options.bias());
}

BilinearImpl::BilinearImpl(int64_t in1_features, int64_t in2_features, int64_t out_features)
    : BilinearImpl(BilinearOptions(in1_features, in2_features, out_features)) {}

BilinearImpl::BilinearImpl(const BilinearOptions& settings) : options(settings) {
  BilinearImpl::reset();
}

void BilinearImpl::reset() {
  weight = register_parameter(
      "weight",
      torch::empty({options.out_features(), options.in1_features(), options.in2_features()}));
  bias = register_parameter("bias", impl::empty_if(options.bias(), options.out_features()));
  reset_parameters();
}

void BilinearImpl::reset_parameters() {
  impl::draw_for_fan(options.in1_features(), {weight, bias});
}

Tensor BilinearImpl::forward(const Tensor& input1, const Tensor& input2) {
  const impl::TracedCall call(*this);
  return at::bilinear(input1, input2, weight, bias);
}

void BilinearImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this)
      .add("in1_features", options.in1_features())
      .add("in2_features", options.in2_features())
      .add("out_features", options.out_features())
      .add("bias", options.bias());
}

Tensor IdentityImpl::forward(const Tensor& input) {
  const impl::TracedCall call(*this);
  return input;
}

Tensor FlattenImpl::forward(const Tensor& input) {
  const impl::TracedCall call(*this);
  return input.flatten(options.start_dim(), options.end_dim());
}

void FlattenImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this).add("start_dim", options.start_dim()).add("end_dim", options.end_dim());
}

UnflattenImpl::UnflattenImpl(int64_t dim, std::vector<int64_t> sizes)
    : Cloneable(UnflattenOptions(dim, std::move(sizes))) {}

Tensor UnflattenImpl::forward(const Tensor& input) {
  const impl::TracedCall call(*this);
  return input.unflatten(options.dim(), options.sizes());
}

void UnflattenImpl::pretty_print(std::ostream& out) const {
  std::string sizes = str(IntArrayRef(options.sizes()));
  sizes.front() = '{';
  sizes.back() = '}';
  impl::Printer(out, *this).add("dim", options.dim()).add("unflattened_size", sizes);
}

}  // namespace torch::nn
