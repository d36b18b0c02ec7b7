// Those examples of first_change.py that C++ can show too. The site has a tab for each.
#include "book.h"

namespace {

void agree() {
  // [agree]
  for (const torch::Device device : {torch::kCPU, torch::kMeta}) {
    const torch::Tensor y = torch::softshrink(torch::ones({2, 3}, device).t());
    std::cout << device << ' ' << y.sizes() << ' ' << y.strides() << ' ' << y.scalar_type() << ' ';
    try {
      torch::softshrink(y, /*lambd=*/-1.0);
    } catch (const c10::Error&) {
      print("and refuses a negative lambd");
    }
  }
  // [agree]
}

}  // namespace

int main() { return run_parts({{"agree", agree}}); }
