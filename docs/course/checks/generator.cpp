// Runs what the generator wrote, once check_generator.py has passed its first five tasks.
#include <Operators.h>
#include <checks/Values.h>

namespace tiny {
namespace {

void generated_code() {
  const char* hint = "Read build/course/generated/Operators.cpp.";
  const Tensor x = counting({2, 3});
  expect_values("sum(x * x - x, 1)", sum(sub(mul(x, x), x), 1), {2, 1}, {2, 38}, hint);
  expect_values("a transpose, reshaped", reshape(transpose(x, 0, 1), {6}), {6}, {0, 3, 1, 4, 2, 5},
                hint);
  const Tensor gpu = copy_to(x, Device::CUDA);
  expect_values("-x on the GPU, by your fallback", neg(gpu), {2, 3}, {0, -1, -2, -3, -4, -5}, hint);
  expect("whether a transpose on the GPU is a view", transpose(gpu, 0, 1).data() == gpu.data(),
         true, "It has a kernel for CUDA, so it should not reach the fallback.");
  expect("whether exp, and not sum, is pointwise",
         operator_named("exp").is_pointwise && !operator_named("sum").is_pointwise, true, hint);
}

}  // namespace
}  // namespace tiny

int main() { return tiny::run_tasks({{"the generated operators", tiny::generated_code}}, 6); }
