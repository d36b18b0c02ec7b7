// Those examples of checkpoints.py that C++ can show too. The site has a tab for each.
#include <glass/Formats.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "book.h"

namespace {

// [setup]
std::vector<char> saved(const c10::IValue& value) { return torch::pickle_save(value); }
// [setup]

void sharing() {
  // [sharing]
  const torch::Tensor whole = torch::zeros({4});
  const std::vector<torch::Tensor> views = {whole.slice(0, 0, 2), whole.slice(0, 1, 4, 2)};
  const std::vector<torch::Tensor> loaded = torch::pickle_load(saved(views)).toTensorVector();
  const torch::Tensor &left = loaded[0], &odd = loaded[1];
  left.add_(1);
  print(odd);
  // [sharing]
}

void safetensors() {
  const std::string path =
      std::filesystem::temp_directory_path() / c10::str("book_", getpid(), ".safetensors");
  // [safetensors]
  glass::save_safetensors({{"w", torch::ones({2, 3})}, {"b", torch::ones({2})}}, path);
  std::ifstream file(path, std::ios::binary);
  int64_t length = 0;
  file.read(reinterpret_cast<char*>(&length), 8);
  std::string header(length, ' ');
  file.read(header.data(), length);
  print(header);
  // [safetensors]
  std::filesystem::remove(path);
}

void expanded() {
  // [expanded]
  const torch::Tensor one = torch::ones({1}), big = torch::zeros({1000, 1000});
  for (const torch::Tensor& tensor : {one.expand({1000}), one.repeat({1000}), big[7].clone()}) {
    print(torch::pickle_load(saved(tensor)).toTensor().storage().nbytes());
  }
  // [expanded]
}

void apart() {
  const torch::Tensor whole = torch::zeros({4});
  // [apart]
  const torch::Tensor left = torch::pickle_load(saved(whole.slice(0, 0, 2))).toTensor();
  const torch::Tensor odd = torch::pickle_load(saved(whole.slice(0, 1, 4, 2))).toTensor();
  left.add_(1);
  print(odd, odd.storage().nbytes());
  // [apart]
}

void history() {
  // [history]
  torch::Tensor x = torch::ones({2}, torch::requires_grad());
  torch::Tensor y = x * 2;
  y.sum().backward();
  x = torch::pickle_load(saved(x)).toTensor();
  y = torch::pickle_load(saved(y)).toTensor();
  print(x.grad().defined(), y.requires_grad(), y.grad_fn() != nullptr);
  // [history]
}

}  // namespace

int main() {
  return run_parts({{"sharing", sharing},
                    {"safetensors", safetensors},
                    {"expanded", expanded},
                    {"apart", apart},
                    {"history", history}});
}
