#include <tests/gpu/OnGpu.h>

namespace torch::test {
namespace {

std::vector<Tensor> result_and_gradients(
    const std::function<Tensor(const std::vector<Tensor>&)>& compute, std::vector<Tensor> inputs,
    Device device) {
  std::vector<Tensor> leaves;
  for (Tensor& input : inputs) {
    const bool is_real = input.is_floating_point();
    input =
        input.to(device, is_real && device.is_cpu() ? kDouble : input.scalar_type(), false, true);
    if (is_real) leaves.push_back(input.requires_grad_());
  }
  const Tensor result = compute(inputs);
  EXPECT_EQ(result.device().type(), device.type());
  std::vector<Tensor> all{result.detach()};
  if (!result.requires_grad()) return all;
  // Every dtype holds these exactly.
  const Tensor weights = (counting(result.sizes()).remainder(5) - 2).to(result) / 4;
  for (const Tensor& gradient : autograd::grad({result}, leaves, {weights}))
    all.push_back(gradient);
  return all;
}

}  // namespace

void expect_as_on_cpu(const std::function<Tensor(const std::vector<Tensor>&)>& compute,
                      const std::vector<Tensor>& inputs) {
  const std::vector<Tensor> actual = result_and_gradients(compute, inputs, kCUDA);
  const std::vector<Tensor> expected = result_and_gradients(compute, inputs, kCPU);
  const ScalarType dtype = inputs[0].scalar_type();
  const double tolerance = epsilon_of(dtype) * (isReducedFloatingType(dtype) ? 8 : 1000);
  ASSERT_EQ(actual.size(), expected.size());
  for (size_t i = 0; i < actual.size(); ++i) {
    SCOPED_TRACE(i == 0 ? "the result" : str("gradient ", i - 1));
    EXPECT_EQ(actual[i].sizes(), expected[i].sizes());
    EXPECT_SAME(values_of(actual[i]), values_of(expected[i]), tolerance);
  }
}

}  // namespace torch::test
