// The losses that compare each element with its own target.
//
// One kernel computes a loss and reduces it, with no tensor of terms in between. It works in Float
// for 16-bit inputs, so neither a square nor a long sum overflows. The kernel sees flat arrays, and
// an operand that is broadcast or strided is first copied, in its own dtype, to lie as the input
// does.
//
// The arithmetic is in functors/Losses.h, and the kernels are cpu/LossKernels.cpp and
// cuda/Losses.cu. In PyTorch: ATen/native/Loss.cpp.
#include <ATen/ExpandUtils.h>
#include <ATen/TensorIterator.h>
#include <ATen/native/RealArrays.h>
#include <ATen/native/losses/ElementLossPlan.h>
#include <ATen/native/losses/Losses.h>
#include <ATen/ops/losses_native.h>
#include <c10/core/impl/Strides.h>

namespace at::native {
namespace {

// A 0-dim tensor on the CPU counts as a number, and may join tensors on any device.
bool is_host_number(const Tensor& tensor) { return tensor.dim() == 0 && tensor.is_cpu(); }

bool lies_as_planned(const ElementLossPlan& plan, const Tensor& tensor) {
  if (tensor.sizes() != plan.sizes) return false;
  for (int64_t d = 0; d < tensor.dim(); ++d) {
    if (plan.sizes[d] > 1 && tensor.stride(d) != plan.strides[d]) return false;
  }
  return true;
}

Tensor as_operand(const ElementLossPlan& plan, const Tensor& tensor) {
  if (!tensor.defined()) return tensor;
  const Tensor& result = *plan.result;
  const bool is_real = tensor.is_floating_point();
  if (is_real && tensor.device() == result.device() && lies_as_planned(plan, tensor)) return tensor;
  const ScalarType dtype = is_real ? tensor.scalar_type() : result.scalar_type();
  return detail::empty_strided(plan.sizes, plan.strides, dtype, result.device()).copy_(tensor);
}

}  // namespace

void run_element_loss(const ElementLossPlan& plan) {
  const Tensor& result = *plan.result;
  if (result.numel() == 0) return;
  const bool has_one_grad = plan.grad.defined() && plan.grad.numel() == 1 &&
                            plan.grad.is_floating_point() && plan.grad.device() == result.device();
  const Tensor input = as_operand(plan, plan.input);
  const Tensor target = as_operand(plan, plan.target);
  const Tensor weight = as_operand(plan, plan.weight);
  const Tensor pos_weight = as_operand(plan, plan.pos_weight);
  const Tensor grad = has_one_grad ? plan.grad : as_operand(plan, plan.grad);
  const bool has_doubles = input.scalar_type() == kDouble || target.scalar_type() == kDouble;
  (grad.defined() ? element_loss_backward_stub : element_loss_stub)(
      result.device(), plan.kind,
      {has_doubles ? kDouble : kFloat, input.numel(), plan.reduction, plan.knee, plan.divisor,
       real_array(input), real_array(target), real_array(weight), real_array(pos_weight),
       real_array(grad), has_one_grad, real_array(result)});
}

}  // namespace at::native

namespace at::meta {
namespace {

using Optional = std::optional<Tensor>;

// Broadcasts the operands, and describes a result of `dtype`: a loss, or else a gradient.
ElementLossPlan describe_loss(ElementLossPlan plan, ScalarType dtype, Output& result) {
  check_reduction(plan.reduction);
  check_domain(Domain::Reals, dtype);
  const Tensor& placed = is_host_number(plan.input) ? plan.target : plan.input;
  const auto include = [&](const Tensor& tensor, const char* name) {
    if (!tensor.defined()) return;
    if (!is_host_number(tensor)) check_same_device(placed, tensor, name);
    if (tensor.sizes() != plan.sizes) plan.sizes = infer_size_dimvector(plan.sizes, tensor.sizes());
  };
  plan.sizes = DimVector(plan.input.sizes());
  include(plan.target, "target");
  include(plan.weight, "weight");
  include(plan.pos_weight, "pos_weight");
  include(plan.grad, "grad_output");

  // Elements are visited in the order in which the input has them.
  const Tensor& model = plan.input.sizes() == plan.sizes ? plan.input : plan.target;
  plan.strides = model.sizes() == plan.sizes && !model.is_contiguous()
                     ? impl::dense_strides_like(model)
                     : c10::impl::strides_for(plan.sizes, MemoryFormat::Contiguous);
  if (plan.reduction == Reduction::None || plan.grad.defined()) {
    result.set_strided(plan.sizes, plan.strides, dtype, placed.device());
  } else {
    result.set({}, dtype, placed.device());
  }
  plan.result = &result.tensor();
  return plan;
}

ElementLossPlan describe_promoted(ElementLossPlan plan, Output& result) {
  const ScalarType dtype = common_dtype({plan.input, plan.target});
  return describe_loss(std::move(plan), dtype, result);
}

// The gradient may have one element, or one for each loss, whatever the reduction.
ElementLossPlan describe_gradient(ElementLossPlan plan, const Tensor& grad_output,
                                  Output& grad_input) {
  plan.grad = grad_output;
  return describe_promoted(std::move(plan), grad_input);
}

Tensor checked_weight(const Tensor& self, const Optional& weight, const char* name) {
  if (!is_given(weight)) return {};
  check_is_constant(weight, name);
  TORCH_CHECK(is_expandable_to(weight->sizes(), self.sizes()), "`", name, "` has sizes ",
              weight->sizes(), ", which do not broadcast to the input's ", self.sizes());
  return *weight;
}

ElementLossPlan smooth_l1_plan(const Tensor& self, const Tensor& target, int64_t reduction,
                               double beta) {
  TORCH_CHECK(beta >= 0, "`beta` may not be negative, but it is ", beta);
  return {ElementLoss::Huber, reduction, self, target, {}, {}, /*knee=*/beta, /*divisor=*/beta};
}

ElementLossPlan huber_plan(const Tensor& self, const Tensor& target, int64_t reduction,
                           double delta) {
  TORCH_CHECK(delta > 0, "`delta` should be positive, not ", delta);
  return {ElementLoss::Huber, reduction, self, target, {}, {}, /*knee=*/delta};
}

// The two may differ in dimensions of size 1, as a column of probabilities and a vector do. They
// are then paired element by element, and are not broadcast.
ElementLossPlan binary_plan(const Tensor& self, const Tensor& target, const Optional& weight,
                            int64_t reduction) {
  check_domain(Domain::Reals, self.scalar_type());
  check_alike(self, target, "target");
  const bool pairs_up =
      target.sizes() != self.sizes() && target.squeeze().sizes() == self.squeeze().sizes();
  const Tensor paired = pairs_up ? target.view(self.sizes()) : target;
  check_sizes(paired, self.sizes(), "target");
  return {ElementLoss::Binary, reduction, self, paired, checked_weight(self, weight, "weight")};
}

}  // namespace

ElementLossPlan mse_loss(const Tensor& self, const Tensor& target, int64_t reduction,
                         Output& result) {
  return describe_promoted({ElementLoss::Squared, reduction, self, target}, result);
}

ElementLossPlan mse_loss_backward(const Tensor& grad_output, const Tensor& self,
                                  const Tensor& target, int64_t reduction, Output& grad_input) {
  return describe_gradient({ElementLoss::Squared, reduction, self, target}, grad_output,
                           grad_input);
}

ElementLossPlan smooth_l1_loss(const Tensor& self, const Tensor& target, int64_t reduction,
                               double beta, Output& result) {
  return describe_promoted(smooth_l1_plan(self, target, reduction, beta), result);
}

ElementLossPlan smooth_l1_loss_backward(const Tensor& grad_output, const Tensor& self,
                                        const Tensor& target, int64_t reduction, double beta,
                                        Output& grad_input) {
  return describe_gradient(smooth_l1_plan(self, target, reduction, beta), grad_output, grad_input);
}

ElementLossPlan huber_loss(const Tensor& self, const Tensor& target, int64_t reduction,
                           double delta, Output& result) {
  return describe_loss(huber_plan(self, target, reduction, delta), self.scalar_type(), result);
}

ElementLossPlan huber_loss_backward(const Tensor& grad_output, const Tensor& self,
                                    const Tensor& target, int64_t reduction, double delta,
                                    Output& grad_input) {
  return describe_gradient(huber_plan(self, target, reduction, delta), grad_output, grad_input);
}

ElementLossPlan binary_cross_entropy(const Tensor& self, const Tensor& target,
                                     const Optional& weight, int64_t reduction, Output& result) {
  return describe_promoted(binary_plan(self, target, weight, reduction), result);
}

ElementLossPlan binary_cross_entropy_backward(const Tensor& grad_output, const Tensor& self,
                                              const Tensor& target, const Optional& weight,
                                              int64_t reduction, Output& grad_input) {
  return describe_gradient(binary_plan(self, target, weight, reduction), grad_output, grad_input);
}

ElementLossPlan binary_cross_entropy_with_logits(const Tensor& self, const Tensor& target,
                                                 const Optional& weight, const Optional& pos_weight,
                                                 int64_t reduction, Output& result) {
  TORCH_CHECK(target.is_floating_point(), "`target` should be real, not ", target.scalar_type(),
              "; convert it with to()");
  check_domain(Domain::Reals, self.scalar_type());
  check_sizes(target, self.sizes(), "target");
  return describe_loss(
      {ElementLoss::BinaryWithLogits, reduction, self, target,
       checked_weight(self, weight, "weight"), checked_weight(self, pos_weight, "pos_weight")},
      target.scalar_type(), result);
}

ElementLossPlan soft_margin_loss(const Tensor& self, const Tensor& target, int64_t reduction,
                                 Output& result) {
  TORCH_CHECK(is_expandable_to(target.sizes(), self.sizes()), "`target` has sizes ", target.sizes(),
              ", which do not broadcast to the input's ", self.sizes());
  return describe_loss({ElementLoss::SoftMargin, reduction, self, target}, self.scalar_type(),
                       result);
}

ElementLossPlan soft_margin_loss_backward(const Tensor& grad_output, const Tensor& self,
                                          const Tensor& target, int64_t reduction,
                                          Output& grad_input) {
  return describe_gradient({ElementLoss::SoftMargin, reduction, self, target}, grad_output,
                           grad_input);
}

}  // namespace at::meta
