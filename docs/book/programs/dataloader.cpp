#include "book.h"

namespace {

namespace data = torch::data;

void threads() {
  // [threads]
  torch::manual_seed(0);
  auto numbers = data::datasets::TensorDataset(torch::arange(10))
                     .map(data::transforms::Stack<data::TensorExample>());
  auto loader = data::make_data_loader(numbers, data::DataLoaderOptions(4).workers(2));
  for (const data::TensorExample& batch : *loader) print(batch.data);
  // [threads]
}

}  // namespace

int main() { return run_parts({{"threads", threads}}); }
