#include <ATen/ops/rearrange.h>
#include <torch/data/transforms/stack.h>

namespace torch::data::transforms {
namespace {

template <class Item>
Tensor stack_field(std::vector<Item>& items, Tensor Item::* field) {
  std::vector<Tensor> layers;
  layers.reserve(items.size());
  for (Item& item : items) layers.push_back(std::move(item.*field));
  return at::stack(layers);
}

}  // namespace

Example<> Stack<Example<>>::apply_batch(std::vector<Example<>> items) {
  return {stack_field(items, &Example<>::data), stack_field(items, &Example<>::target)};
}

TensorExample Stack<TensorExample>::apply_batch(std::vector<TensorExample> items) {
  return stack_field(items, &TensorExample::data);
}

}  // namespace torch::data::transforms
