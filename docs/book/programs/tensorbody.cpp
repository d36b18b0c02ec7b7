// The programs of the chapter "Tensor, from top to bottom".
#include "book.h"

namespace {

void questions() {
  // [questions]
  const torch::Tensor x = torch::ones({2, 3}).t();
  print("handle:  ", x.defined(), x.use_count());
  print("geometry:", x.sizes(), x.strides(), x.storage_offset(), x.is_contiguous());
  print("options: ", x.scalar_type(), x.device(), x.layout());
  print("memory:  ", x.storage().nbytes(), x.data_ptr() == x.storage().data());
  print("autograd:", x.requires_grad(), x.is_view(), x._version());
  // [questions]
}

void elements() {
  // [elements]
  const torch::Tensor x = torch::arange(6.0).view({2, 3}).t();
  const float* first = x.data_ptr<float>();
  const auto grid = x.accessor<float, 2>();
  print(x[0][1].item<float>(), grid[0][1], first[1]);
  // [elements]
}

void indexing() {
  using namespace torch::indexing;
  // [indexing]
  const torch::Tensor x = torch::zeros({4, 5});
  print(x.index({Slice(1, 3), None, 2}).is_alias_of(x));   // x[1:3, None, 2]
  print(x.index({torch::tensor({1, 2})}).is_alias_of(x));  // x[[1, 2]]
  // [indexing]
}

void whole() {
  // [whole]
  const torch::Tensor w = torch::ones({2}, torch::requires_grad());
  const torch::Tensor y = w * 3;
  y[0].mul_(2);
  print(y.grad_fn()->name(), y._version());
  y.sum().backward();
  print(w.grad());
  // [whole]
}

void borrowed() {
  // [borrowed]
  const torch::Tensor x = torch::ones({2, 3});
  const c10::MaybeOwned<torch::Tensor> borrowed = x.expect_contiguous();
  print(borrowed->is_same(x), x.use_count());
  const torch::Tensor owned = x.contiguous();
  print(owned.is_same(x), x.use_count());
  // [borrowed]
}

void widths() {
  // [widths]
  print(sizeof(at::TensorBase), sizeof(at::Tensor), sizeof(void*));
  // [widths]
}

}  // namespace

int main() {
  return run_parts({{"questions", questions},
                    {"elements", elements},
                    {"indexing", indexing},
                    {"whole", whole},
                    {"borrowed", borrowed},
                    {"widths", widths}});
}
