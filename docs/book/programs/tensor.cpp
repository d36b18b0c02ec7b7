// The programs of the chapter "Tensor and intrusive_ptr".
// NOLINTBEGIN(performance-unnecessary-*): the copies are what these programs are about.
#include "book.h"

namespace {

void three_copies() {
  // [three_copies]
  const torch::Tensor a = torch::zeros({3});
  const torch::Tensor b = a;
  const torch::Tensor c = a.view({3});
  const torch::Tensor d = a.clone();

  a.add_(1);
  print("b:", b, " same tensor:", b.is_same(a), " same memory:", b.is_alias_of(a));
  print("c:", c, " same tensor:", c.is_same(a), "same memory:", c.is_alias_of(a));
  print("d:", d, " same tensor:", d.is_same(a), "same memory:", d.is_alias_of(a));
  print("a Tensor is", sizeof(torch::Tensor), "bytes");
  // [three_copies]
}

void lifetime() {
  // [lifetime]
  const glass::Trace trace;
  torch::Tensor a = torch::empty({1000});
  torch::Tensor b = a;
  print("owners:", b.use_count());
  a.reset();
  print("owners:", b.use_count());
  b.reset();
  std::cout << trace.text();
  // [lifetime]
}

void raw_pointer() {
  // [raw_pointer]
  const torch::Tensor a = torch::ones({2});
  c10::TensorImpl* raw = a.unsafeGetTensorImpl();

  using Pointer = c10::intrusive_ptr<c10::TensorImpl, c10::UndefinedTensorImpl>;
  const torch::Tensor b(Pointer::reclaim_copy(raw));
  print("same tensor:", b.is_same(a), " owners:", a.use_count());
  // [raw_pointer]
}

// [noisy]
struct Noisy : c10::intrusive_ptr_target {
  void release_resources() override { print("  release_resources()"); }
  ~Noisy() override { print("  destructor"); }
};
// [noisy]

void weak() {
  // [weak]
  auto owner = c10::make_intrusive<Noisy>();
  c10::weak_intrusive_ptr<Noisy> watcher(owner);

  print("the owner leaves");
  owner.reset();
  print("lock() finds it:", watcher.lock().defined());
  print("the watcher leaves");
  watcher.reset();
  // [weak]
}

void assignment() {
  // [assignment]
  const torch::Tensor x = torch::zeros({2, 2});
  torch::Tensor row = x[0];

  row = torch::ones({2});   // Points `row` at another tensor.
  x[1] = torch::ones({2});  // Writes into `x`.
  print(x);
  // [assignment]
}

void undefined() {
  // [undefined]
  const torch::Tensor nothing;
  const torch::Tensor no_elements = torch::empty({0});
  const torch::Tensor no_dimensions = torch::scalar_tensor(7);

  print("nothing:       defined", nothing.defined());
  print("no_elements:   defined", no_elements.defined(), " numel", no_elements.numel());
  print("no_dimensions: defined", no_dimensions.defined(), " numel", no_dimensions.numel());
  print_error([&] { return nothing + no_dimensions; });
  // [undefined]
}

// [by_value]
void bump(torch::Tensor t) {
  t += 1;
  t = t + 10;
  t += 100;
}
// [by_value]

void by_value() {
  const torch::Tensor x = torch::zeros({1});
  bump(x);
  print(x);
}

void counting() {
  // [counting]
  torch::Tensor a = torch::ones({2, 2});
  const torch::Tensor& b = a;
  const torch::Tensor c = a.contiguous();
  const torch::Tensor d = a + 1;
  const torch::Tensor e = std::move(a);
  print(e.use_count(), b.defined());
  // [counting]
}

}  // namespace

int main() {
  return run_parts({{"three_copies", three_copies},
                    {"lifetime", lifetime},
                    {"raw_pointer", raw_pointer},
                    {"weak", weak},
                    {"assignment", assignment},
                    {"undefined", undefined},
                    {"by_value", by_value},
                    {"counting", counting}});
}
// NOLINTEND(performance-unnecessary-*)
