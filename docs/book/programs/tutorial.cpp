// The programs of the chapter "First steps". tutorial.py has the same, and prints the same.
#include <cstdio>

#include "book.h"

namespace {

void make() {
  // [make]
  const torch::Tensor x = torch::ones({2, 3});
  print(x);
  print(x.dim(), x.size(0), x.size(1), x.numel());
  print(torch::arange(4));
  // [make]
}

void arithmetic() {
  // [arithmetic]
  const torch::Tensor prices = torch::tensor({2.0, 0.5, 4.0});
  const torch::Tensor counts = torch::tensor({3.0, 10.0, 1.0});
  print(prices * counts);
  print((prices * counts).sum());
  print(prices > 1);
  // [arithmetic]
}

void rows_and_columns() {
  // [table]
  const torch::Tensor table = torch::arange(6.0).reshape({2, 3});
  print(table);
  print(table[1]);
  print(table.index({torch::indexing::Slice(), 2}));
  print(table.sum(0));
  print(table.sum(1));
  // [table]
}

void products() {
  const torch::Tensor prices = torch::tensor({2.0, 0.5, 4.0});
  const torch::Tensor table = torch::arange(6.0).reshape({2, 3});
  // [products]
  print(table * prices);
  print(table.matmul(prices));
  // [products]
}

void sharing() {
  // [sharing]
  const torch::Tensor grid = torch::zeros({2, 3});
  grid[0].add_(1);
  grid[1].add(1);
  print(grid);
  // [sharing]
}

void gradient() {
  // [gradient]
  const torch::Tensor t = torch::tensor(3.0, torch::requires_grad());
  const torch::Tensor height = t * t + 2 * t;
  height.backward();
  print(t.grad());
  // [gradient]
}

std::pair<torch::Tensor, torch::Tensor> make_data() {
  // [data]
  torch::manual_seed(0);
  torch::Tensor x = torch::randn({100, 2});
  torch::Tensor y = x.matmul(torch::tensor({2.0, -3.0})) + 0.5 + 0.1 * torch::randn({100});
  // [data]
  return {x, y};
}

void fit() {
  const auto [x, y] = make_data();
  // [fit]
  const torch::Tensor w = torch::zeros({2}, torch::requires_grad());
  const torch::Tensor b = torch::zeros({1}, torch::requires_grad());
  for (int step = 0; step < 51; ++step) {
    const torch::Tensor loss = (x.matmul(w) + b - y).pow(2).mean();
    loss.backward();
    {
      const torch::NoGradGuard no_grad;
      for (const torch::Tensor& p : {w, b}) {
        p.sub_(0.1 * p.grad());
        p.grad().zero_();
      }
    }
    if (step % 10 == 0) std::printf("step %d loss %.3f\n", step, loss.item<double>());
  }
  print(w.detach(), b.detach());
  // [fit]
}

void library() {
  const auto [x, y] = make_data();
  // [library]
  torch::nn::Linear model(2, 1);
  torch::optim::SGD optimizer(model->parameters(), torch::optim::SGDOptions(0.1));
  for (int step = 0; step < 51; ++step) {
    optimizer.zero_grad();
    torch::mse_loss(model(x), y.unsqueeze(1)).backward();
    optimizer.step();
  }
  print(model->weight.detach(), model->bias.detach());
  // [library]
}

void centre() {
  const torch::Tensor table = torch::arange(6.0).reshape({2, 3});
  // [centre]
  print(table - table.mean(1, /*keepdim=*/true));
  // [centre]
}

void twice() {
  // [twice]
  const torch::Tensor t = torch::tensor(3.0, torch::requires_grad());
  (t * t).backward();
  (t * t).backward();
  print(t.grad());
  // [twice]
}

}  // namespace

int main() {
  return run_parts({{"make", make},
                    {"arithmetic", arithmetic},
                    {"table", rows_and_columns},
                    {"products", products},
                    {"sharing", sharing},
                    {"gradient", gradient},
                    {"fit", fit},
                    {"library", library},
                    {"centre", centre},
                    {"twice", twice}});
}
