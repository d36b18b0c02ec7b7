// The programs of the chapter "A tour of TensorBody.h".
#include "book.h"

namespace {

void questions() {
  // [questions]
  const torch::Tensor x = torch::ones({2, 3});
  print("Device       ", x.device());
  print("Layout       ", x.layout());
  print("MemoryFormat ", x.suggest_memory_format());
  print("ScalarType   ", x.scalar_type());
  print("TypeMeta     ", x.dtype());
  print("Scalar       ", x.sum().item());
  print("Storage      ", x.storage().nbytes(), "bytes");
  print("IntArrayRef  ", x.sizes());
  print("intrusive_ptr", x.use_count(), "owner");
  // [questions]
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
  return run_parts({{"questions", questions}, {"borrowed", borrowed}, {"widths", widths}});
}
