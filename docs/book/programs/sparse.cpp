// Those examples of sparse.py that C++ can show too. The site has a tab for each.
#include "book.h"

namespace {

void gradient() {
  // [gradient]
  torch::nn::Embedding table(torch::nn::EmbeddingOptions(1'000'000, 2).sparse(true));
  table(torch::tensor({7, 3, 7})).sum().backward();
  print(table->weight.grad());
  print(table->weight.grad().coalesce());
  // [gradient]
}

void keys() {
  // [keys]
  const torch::Tensor s = torch::eye(2).to_sparse();
  print(s.key_set());
  print_error([&] { return s.exp(); });
  // [keys]
}

void repeats() {
  // [repeats]
  const torch::Tensor indices = torch::tensor({{0, 0}});
  const torch::Tensor s = torch::sparse_coo_tensor(indices, torch::tensor({9.0, 16.0}), {2});
  print(s._values().sqrt().sum().item<float>(), s.sqrt().to_dense()[0].item<float>());
  // [repeats]
}

void masked() {
  // [masked]
  const torch::Tensor features = torch::tensor({{1.0}, {2.0}});
  for (const bool masks : {false, true}) {
    const torch::Tensor graph = torch::eye(2).to_sparse().requires_grad_();
    (masks ? torch::_sparse_mm(graph, features) : torch::mm(graph, features)).sum().backward();
    print(graph.grad().layout(), graph.grad().to_dense().flatten());
  }
  // [masked]
}

}  // namespace

int main() {
  return run_parts(
      {{"gradient", gradient}, {"keys", keys}, {"repeats", repeats}, {"masked", masked}});
}
