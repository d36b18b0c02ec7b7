// The programs of the chapter "The dispatcher".
#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/library.h>

#include "book.h"

namespace {

void product() {
  // [product]
  const torch::Tensor a = torch::ones({2, 3}, torch::requires_grad());
  const torch::Tensor b = torch::ones({3, 4});
  print_trace([&] { return a.mm(b); });
  // [product]
}

void keys() {
  // [keys]
  print(torch::ones({2}).key_set());
  print(torch::ones({2}, torch::requires_grad()).key_set());
  print(torch::ones({2}, torch::kMeta).key_set());

  const c10::InferenceMode inference;
  print(torch::ones({2}).key_set());
  // [keys]
}

void tables() {
  // [tables]
  auto& dispatcher = c10::Dispatcher::singleton();
  std::cout << dispatcher.findSchemaOrThrow("aten::mm", "").dumpComputedTable();
  // [tables]
}

void composite() {
  // [composite]
  const torch::Tensor a = torch::ones({2, 3}, torch::requires_grad());
  const torch::Tensor b = torch::ones({3, 4});
  print_trace([&] { return a.matmul(b); });
  // [composite]
}

// [library]
torch::Tensor twice_cpu(const torch::Tensor& x) {
  print("twice_cpu runs");
  return x + x;
}

TORCH_LIBRARY(book, m) { m.def("twice(Tensor x) -> Tensor"); }
TORCH_LIBRARY_IMPL(book, CPU, m) { m.impl("twice", twice_cpu); }
// [library]

void own() {
  // [own]
  const auto op = c10::Dispatcher::singleton().findSchemaOrThrow("book::twice", "");
  const auto twice = op.typed<torch::Tensor(const torch::Tensor&)>();

  print(twice.call(torch::arange(3)));
  print_error([&] { return twice.call(torch::ones({3}, torch::kMeta)); });
  // [own]
}

// [logger]
void log_call(const c10::OperatorHandle& op, c10::DispatchKeySet keys, c10::Stack* stack) {
  print("calling", op.operator_name(), "with", op.schema().arguments().size(), "arguments");

  // Keep the calls that this one makes away from us, and pass it on.
  const c10::impl::ExcludeDispatchKeyGuard not_again(c10::DispatchKey::Python);
  op.redispatchBoxed(keys.remove(c10::DispatchKey::Python), stack);
}
// [logger]

void logged() {
  // [logged]
  const torch::Tensor w = torch::ones({4, 3});
  const torch::Tensor x = torch::ones({2, 3});
  const torch::Tensor bias = torch::ones({4});

  torch::Library library(torch::Library::IMPL, "_", c10::DispatchKey::Python, __FILE__, __LINE__);
  library.fallback(torch::CppFunction::makeFromBoxedFunction<log_call>());

  const c10::impl::IncludeDispatchKeyGuard logging(c10::DispatchKey::Python);
  torch::linear(x, w, bias).relu();
  // [logged]
}

void modes() {
  // [modes]
  const torch::Tensor a = torch::ones({2, 2}, torch::requires_grad());
  {
    const torch::NoGradGuard no_grad;
    print_trace([&] { return a.t(); });
  }
  {
    const c10::InferenceMode inference;
    print_trace([&] { return a.t(); });
  }
  // [modes]
}

void factory() {
  // [factory]
  print_trace([] { return at::empty({2}, at::kMeta); });
  // [factory]
}

}  // namespace

int main() {
  return run_parts({{"product", product},
                    {"keys", keys},
                    {"tables", tables},
                    {"composite", composite},
                    {"own", own},
                    {"logged", logged},
                    {"modes", modes},
                    {"factory", factory}});
}
