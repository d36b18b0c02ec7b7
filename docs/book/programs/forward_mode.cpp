// Those examples of forward_mode.py that C++ can show too. The site has a tab for each.
#include <string>

#include "book.h"

namespace {

void slope() {
  // [slope]
  const uint64_t level = torch::autograd::forward_ad::enter_dual_level();
  const torch::Tensor t = torch::_make_dual(torch::tensor(2.0), torch::tensor(1.0), level);
  const auto [y, tangent] = torch::_unpack_dual(t.pow(torch::arange(4.0)), level);
  print(y, "with the tangent", tangent);
  torch::autograd::forward_ad::exit_dual_level(level);
  // [slope]
}

void rules() {
  // [rules]
  const uint64_t level = torch::autograd::forward_ad::enter_dual_level();
  const torch::Tensor x = torch::_make_dual(torch::ones({2, 2}), torch::eye(2), level);
  const glass::Trace trace;
  x.sin().mm(x).cumprod(0).sum();
  torch::autograd::forward_ad::exit_dual_level(level);

  std::istringstream lines(trace.text());
  for (std::string line; std::getline(lines >> std::ws, line);) {
    if (line.starts_with("tangent of")) print(line);
  }
  // [rules]
}

void views() {
  // [views]
  const uint64_t level = torch::autograd::forward_ad::enter_dual_level();
  const torch::Tensor table = torch::zeros({2, 3});
  const torch::Tensor column = table.select(1, 1);
  table[0] = torch::_make_dual(torch::ones({3}), torch::tensor({4.0, 5.0, 6.0}), level);
  print(std::get<1>(torch::_unpack_dual(column, level)));
  torch::autograd::forward_ad::exit_dual_level(level);
  // [views]
}

void hessian() {
  // [hessian]
  const torch::Tensor x = torch::tensor({1.0, 2.0}, torch::requires_grad());
  const uint64_t level = torch::autograd::forward_ad::enter_dual_level();
  const torch::Tensor dual = torch::_make_dual(x, torch::tensor({0.0, 1.0}), level);
  const torch::Tensor found = torch::autograd::grad({dual.pow(3).sum()}, {dual})[0];
  const auto [gradient, tangent] = torch::_unpack_dual(found, level);
  print(gradient, "with the tangent", tangent);
  torch::autograd::forward_ad::exit_dual_level(level);
  // [hessian]
}

}  // namespace

int main() {
  return run_parts({{"slope", slope}, {"rules", rules}, {"views", views}, {"hessian", hessian}});
}
