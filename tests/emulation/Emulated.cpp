#include <ATen/native/cpu/Kernels.h>
#include <ATen/native/cuda/Kernels.h>
#include <tests/emulation/Emulated.h>
#include <tests/emulation/device/Emulator.h>

namespace torch::test {

Emulated::Emulated() {
  emulation::launches.clear();
  at::native::cuda::register_kernels(kCPU);
}

Emulated::~Emulated() {
  at::native::cpu::register_kernels();
  at::native::join_stub.set_kernel(kCPU, nullptr);
  at::native::sample_stub.set_kernel(kCPU, nullptr);
  at::native::range_stub.set_kernel(kCPU, nullptr);
}

void Emulated::synchronize() { emulation::synchronize(); }

Strings Emulated::launches() {
  Strings names;
  for (const emulation::Launch& launch : emulation::launches) names.push_back(launch.name);
  return names;
}

std::string departure(double roundings, function_ref<Tensors()> compute) {
  // The emulation goes first, or its results might get memory that holds the right answers already.
  Tensors actual;
  {
    const Emulated emulated;
    actual = compute();
    Emulated::synchronize();
  }
  if (emulation::launches.empty()) return "no kernel was launched";
  const Tensors expected = compute();
  for (size_t i = 0; i < expected.size(); ++i) {
    const double tolerance = roundings * epsilon_of(expected[i].scalar_type());
    const std::string problem = difference(actual[i], expected[i], tolerance);
    if (!problem.empty()) return str("result ", i, ": ", problem);
    // Doubles cannot tell large integers apart.
    if (expected[i].scalar_type() == kLong && !actual[i].equal(expected[i]))
      return str("result ", i, " differs in its low bits");
  }
  return "";
}

Tensor sample(IntArrayRef sizes, ScalarType dtype) {
  static const at::Generator generator = at::detail::createCPUGenerator(1);
  const Tensor reals = torch::randn(sizes, generator, kDouble);
  if (dtype == kBool) return reals > 0;
  if (isFloatingType(dtype)) return reals.to(dtype);
  const Tensor integers = (reals.abs() * 3 + 1).to(kLong);
  return (dtype == kByte ? integers : integers.where(reals > 0, -integers)).to(dtype);
}

Tensors with_gradients(const Tensors& inputs, function_ref<Tensor(const Tensors&)> forward) {
  Tensors leaves;
  for (const Tensor& input : inputs) leaves.push_back(input.detach().requires_grad_());
  const Tensor output = forward(leaves);
  const Tensor uneven = torch::empty(output.sizes(), output.options());
  Values values(uneven.numel());
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(i * 5 % 7) / 4 - 0.75;
  assign(uneven, values);
  output.backward(uneven);
  Tensors results{output.detach()};
  for (const Tensor& leaf : leaves) results.push_back(leaf.grad());
  return results;
}

}  // namespace torch::test
