// A program that knows nothing of tracing, for the tests of environment variables to start.
#include <ATen/ATen.h>

#include <cstdio>

int main() {
  const at::Tensor x = at::ones({3}).requires_grad_();
  (x * x).sum().backward();
  std::printf("gradient %g, threads %d, target %s\n", x.grad()[0].item<double>(),
              at::get_num_threads(), at::get_cpu_capability().c_str());
}
