// The kernels at the autocast keys. They are boxed, so one function serves every signature.
#include <ATen/autocast/Policies.h>
#include <ATen/autocast_mode.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/core/dispatch/Registry.h>

#include <algorithm>

namespace at::autocast::impl {
namespace {

// Float, unless every eligible tensor has the lower precision already.
ScalarType widest_among(std::span<const IValue> arguments, DeviceType device) {
  const ScalarType lower = get_autocast_dtype(device);
  ScalarType widest = lower;
  const auto consider = [&](const Tensor& tensor) {
    if (widest == kFloat || !is_eligible(tensor, device)) return;
    TORCH_CHECK(tensor.scalar_type() == kFloat || tensor.scalar_type() == lower,
                "autocast is set to ", lower, ", and cannot promote a ", tensor.scalar_type(),
                " tensor; cast it yourself");
    widest = tensor.scalar_type();
  };
  for (const IValue& argument : arguments) {
    if (argument.isTensor()) consider(argument.toTensor());
    if (argument.isTensorList()) std::ranges::for_each(argument.toTensorList(), consider);
  }
  return widest;
}

void cast_all(const OperatorHandle& op, std::span<IValue> arguments, ScalarType dtype,
              DeviceType device) {
  const std::string& name = op.schema().name();
  for (IValue& argument : arguments) {
    if (argument.isTensor()) {
      argument = cast_for(name, dtype, argument.toTensor(), device);
    } else if (argument.isTensorList()) {
      std::vector<Tensor> tensors = argument.toTensorVector();
      for (Tensor& tensor : tensors) tensor = cast_for(name, dtype, tensor, device);
      argument = std::move(tensors);
    }
  }
}

void ask_for_float(const OperatorHandle& op, std::span<IValue> arguments, DeviceType device) {
  if (!is_eligible(arguments[0].toTensor(), device)) return;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (op.schema().arguments()[i].name() == "dtype" && arguments[i].isNone())
      arguments[i] = kFloat;
  }
}

// [kernel]
void run(Policy policy, DeviceType device, const OperatorHandle& op, Stack* stack) {
  // From here down autocast is off, or the operators inside this one would be cast again.
  const c10::impl::ExcludeDispatchKeyGuard below(
      get_autocast_dispatch_key_from_device_type(device));
  const std::span<IValue> arguments = std::span(*stack).last(op.schema().arguments().size());
  switch (policy) {
    case Policy::Lower: cast_all(op, arguments, get_autocast_dtype(device), device); break;
    case Policy::Float: cast_all(op, arguments, kFloat, device); break;
    case Policy::Widest: cast_all(op, arguments, widest_among(arguments, device), device); break;
    case Policy::FloatResult: ask_for_float(op, arguments, device); break;
    case Policy::Refuse:
      AT_ERROR("under autocast its gradient can overflow 16 bits; take the sigmoid out of the ",
               "model, and use binary_cross_entropy_with_logits");
  }
  // The arguments are other tensors now, so the call starts afresh.
  op.callBoxed(stack);
}
// [kernel]

struct Choice {
  Policy policy;
  DeviceType device;
};

void register_rows(DeviceType device, std::span<const PolicyRow> rows) {
  using c10::impl::KernelFunction;
  const DispatchKey key = get_autocast_dispatch_key_from_device_type(device);
  for (auto [policy, names] : rows) {
    KernelFunction kernel;
    kernel.state = std::make_shared<Choice>(Choice{policy, device});
    kernel.boxed = [](const KernelFunction& self, const OperatorHandle& op, DispatchKeySet /*keys*/,
                      Stack* stack) {
      const Choice& choice = *static_cast<const Choice*>(self.state.get());
      run(choice.policy, choice.device, op, stack);
    };
    for (size_t begin = 0, end = 0; begin < names.size(); begin = end + 1) {
      end = std::min(names.find(' ', begin), names.size());
      const std::string name = std::string("aten::").append(names, begin, end - begin);
      c10::impl::Registry::get().add_kernel(name, key, kernel, {});
    }
  }
}

}  // namespace

void register_policies() {
  register_rows(kCPU, cpu_policies());
  register_rows(kCUDA, accelerator_policies());
  register_rows(kPrivateUse1, accelerator_policies());
}

}  // namespace at::autocast::impl
