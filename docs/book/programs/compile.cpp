// Those examples of compile.py that C++ can show too. The site has a tab for each.
#include <glass/Compile.h>

#include <cstdlib>

#include "book.h"

namespace {

// [segments]
template <class Body>
void show_segments(const Body& body) {
  const glass::Trace trace(glass::TraceOptions{.layers = {"kernel"}});
  body();
  for (const glass::Event& event : trace.events()) {
    if (event.kind != "segment") continue;
    for (const glass::Value& each : event["operators"].items()) {
      const std::string name = each.text().substr(std::strlen("aten::"));
      std::cout << name.substr(0, name.find('.')) << ' ';
    }
    print("--", event["reason"].text(), event["needed_by"].text());
  }
}
// [segments]

void ends() {
  // [ends]
  const auto step = [](const torch::Tensor& x, const torch::Tensor& w) {
    const torch::Tensor gate = torch::sigmoid(x * 2);
    torch::Tensor y = (gate * x.matmul(w)).matmul(w);
    if ((y.abs().sum() > 0).item<bool>()) y = y.t().relu() + 1;
    return y;
  };
  show_segments([&] { glass::compile(step)(torch::ones({256, 256}), torch::ones({256, 256})); });
  // [ends]
}

void state() {
  // [state]
  std::vector<int> scales = {2};
  const auto scaled =
      glass::compile([&](const torch::Tensor& x) { return (x * scales.back() + 1).mean(); });
  for (const int64_t size : {50'000, 70'000}) {
    print(scaled(torch::ones({size})));
    scales.push_back(10);
  }
  // [state]
}

void backward() {
  // [backward]
  const torch::Tensor x = torch::ones({256, 256}, torch::requires_grad());
  const torch::Tensor y = torch::ones({256, 256}, torch::requires_grad());
  const torch::Tensor seed = torch::ones({256, 256});
  show_segments([&] {
    const torch::Tensor out = glass::compile([&] { return torch::silu(x) * y; })();
    out.backward(seed);
  });
  // [backward]
}

}  // namespace

int main() {
  // What the chapter shows does not depend on the kernels, so it need not wait for a C++ compiler.
  setenv("TENSORGLASS_FUSE", "none", /*overwrite=*/1);
  return run_parts({{"ends", ends}, {"state", state}, {"backward", backward}});
}
