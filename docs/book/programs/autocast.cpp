// The programs of the chapter "Mixed precision".
#include <glass/Autocast.h>
#include <glass/GradScaler.h>

#include "book.h"

namespace {

void dtypes() {
  // [dtypes]
  const torch::Tensor w = torch::ones({2, 2}, torch::requires_grad());
  const torch::Tensor x = torch::ones({1, 2});
  torch::Tensor loss;
  {
    const glass::Autocast mixed(torch::kCPU, torch::kBFloat16);
    const torch::Tensor product = x.mm(w);
    const torch::Tensor hidden = product.relu();
    loss = torch::mse_loss(hidden, x);
    print("mm:", product.dtype(), " relu:", hidden.dtype(), " mse_loss:", loss.dtype());
  }
  loss.backward();
  print("w:", w.dtype(), " its gradient:", w.grad().dtype());
  // [dtypes]
}

void keys() {
  const torch::Tensor x = torch::ones({1, 2}, torch::kBFloat16);
  const torch::Tensor w = torch::ones({2, 2}, torch::requires_grad());
  const glass::Autocast mixed(torch::kCPU);
  for (int round = 0; round < 2; ++round) {
    const glass::Trace trace;
    x.mm(w);
    std::istringstream lines(trace.text());
    for (std::string line; std::getline(lines, line);) {
      const bool is_near_top = line.find_first_not_of(' ') <= 4 && !line.starts_with("free");
      if (is_near_top || line.find("record node") != std::string::npos) print(line);
    }
  }
}

void ranges() {
  // [ranges]
  const torch::Tensor numbers = torch::tensor({1e-8, 1.001, 1e5});
  print(numbers.to(torch::kHalf));
  print(numbers.to(torch::kBFloat16));
  // [ranges]
}

void scaling() {
  // [scaling]
  const torch::Tensor w = torch::ones({1, 1}, torch::requires_grad());
  torch::optim::SGD optimizer({w}, 0.1);
  const auto forward = [&] {
    const glass::Autocast mixed(torch::kCPU, torch::kHalf);
    return torch::ones({1, 1}).mm(w).to(torch::kFloat).sum() * 1e-8;
  };
  forward().backward();
  print("plain: ", w.grad().item<float>());

  glass::GradScaler scaler;
  optimizer.zero_grad();
  scaler.scale(forward()).backward();
  scaler.unscale_(optimizer);
  print("scaled:", w.grad().item<float>());
  // [scaling]
}

void search() {
  const torch::Tensor w = torch::ones({1, 1}, torch::requires_grad());
  torch::optim::SGD optimizer({w}, 0.1);
  const auto forward = [&] {
    const glass::Autocast mixed(torch::kCPU, torch::kHalf);
    return torch::ones({1, 1}).mm(w).to(torch::kFloat).sum() * 2;
  };
  // [search]
  glass::GradScaler scaler(glass::GradScalerOptions().growth_interval(3));
  for (int step = 0; step < 7; ++step) {
    optimizer.zero_grad();
    scaler.scale(forward()).backward();
    print("scale", scaler.get_scale(), scaler.step(optimizer) ? "stepped" : "skipped");
    scaler.update();
  }
  // [search]
}

void untouched() {
  // [untouched]
  const torch::Tensor a = torch::ones({2, 2});
  const torch::Tensor wide = a.to(torch::kDouble);
  torch::Tensor out = torch::empty({2, 2});
  const glass::Autocast mixed(torch::kCPU);
  print((a.mm(a) + a).dtype(), wide.mm(wide).dtype(), torch::mm_out(out, a, a).dtype());
  // [untouched]
}

void lost_update() {
  // [lost_update]
  for (const torch::Dtype dtype : {torch::kFloat, torch::kBFloat16}) {
    const torch::Tensor w = torch::ones({1}, dtype);
    w.mutable_grad() = torch::ones_like(w);
    torch::optim::SGD optimizer({w}, 0.001);
    for (int step = 0; step < 500; ++step) optimizer.step();
    print(w);
  }
  // [lost_update]
}

}  // namespace

int main() {
  return run_parts({{"dtypes", dtypes},
                    {"keys", keys},
                    {"ranges", ranges},
                    {"scaling", scaling},
                    {"search", search},
                    {"untouched", untouched},
                    {"lost_update", lost_update}});
}
