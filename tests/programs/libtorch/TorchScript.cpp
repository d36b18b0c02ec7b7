// This must not compile, and each error must name the manual's page.
#include <torch/script.h>

int main() {
  torch::jit::script::Module module;
  auto loaded = torch::jit::load("model.pt");
}
