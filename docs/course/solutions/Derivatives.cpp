// The chain rule, one operator at a time. `grad` is the gradient of the loss by the call's result,
// and a formula returns that by the call's tensor number `input`. It may leave the gradient of a
// broadcast input at the result's sizes, since the engine sums it down.
#include <tiny/Autograd.h>

namespace tiny {
namespace {

// The two inputs, or the result, as the table at the end of this file says.
Tensor saved(const Node& node, size_t number) { return node.saved.at(number).unpack(); }

// Examples.
Tensor same_backward(const Node& node, const Tensor& grad, size_t input) { return grad; }
Tensor neg_backward(const Node& node, const Tensor& grad, size_t input) { return neg(grad); }

Tensor sub_backward(const Node& node, const Tensor& grad, size_t input) {
  return input == 0 ? grad : neg(grad);
}

// For y = a / b:  dy/da = 1 / b,  and dy/db = -a / b².
Tensor div_backward(const Node& node, const Tensor& grad, size_t input) {
  const Tensor a = saved(node, 0), b = saved(node, 1);
  return input == 0 ? div(grad, b) : neg(div(mul(grad, a), mul(b, b)));
}

Tensor reshape_backward(const Node& node, const Tensor& grad, size_t input) {
  return reshape(grad, node.next[0]->sizes);
}

// Task 4. The pointwise operators.
Tensor mul_backward(const Node& node, const Tensor& grad, size_t input) {
  // BEGIN SOLUTION
  return mul(grad, saved(node, 1 - input));
  // END SOLUTION
}

Tensor exp_backward(const Node& node, const Tensor& grad, size_t input) {
  // BEGIN SOLUTION
  return mul(grad, saved(node, 0));
  // END SOLUTION
}

Tensor log_backward(const Node& node, const Tensor& grad, size_t input) {
  // BEGIN SOLUTION
  return div(grad, saved(node, 0));
  // END SOLUTION
}

// The operator step() is 1 where its argument is positive, and 0 elsewhere.
Tensor relu_backward(const Node& node, const Tensor& grad, size_t input) {
  // BEGIN SOLUTION
  return mul(grad, step(saved(node, 0)));
  // END SOLUTION
}

// Task 5. Those that change sizes. `node.arguments` has the dimensions that the call was given.
Tensor sum_backward(const Node& node, const Tensor& grad, size_t input) {
  // BEGIN SOLUTION
  return expand(grad, node.next[0]->sizes);
  // END SOLUTION
}

Tensor transpose_backward(const Node& node, const Tensor& grad, size_t input) {
  // BEGIN SOLUTION
  return transpose(grad, node.arguments[1].integer, node.arguments[2].integer);
  // END SOLUTION
}

Tensor matmul_backward(const Node& node, const Tensor& grad, size_t input) {
  // BEGIN SOLUTION
  // For C = A B:  dA = dC Bᵀ,  and dB = Aᵀ dC.
  return input == 0 ? matmul(grad, transpose(saved(node, 1), 0, 1))
                    : matmul(transpose(saved(node, 0), 0, 1), grad);
  // END SOLUTION
}

}  // namespace

// detach, step and amax have no row, so their results need no gradient.
const Derivative* find_derivative(const std::string& name) {
  static const std::map<std::string, Derivative> table{
      {"add", {Saves::Nothing, same_backward}},
      {"sub", {Saves::Nothing, sub_backward}},
      {"mul", {Saves::Inputs, mul_backward}},
      {"div", {Saves::Inputs, div_backward}},
      {"neg", {Saves::Nothing, neg_backward}},
      {"exp", {Saves::Result, exp_backward}},
      {"log", {Saves::Inputs, log_backward}},
      {"relu", {Saves::Result, relu_backward}},
      {"sum", {Saves::Nothing, sum_backward}},
      {"matmul", {Saves::Inputs, matmul_backward}},
      {"transpose", {Saves::Nothing, transpose_backward}},
      {"expand", {Saves::Nothing, same_backward}},
      {"reshape", {Saves::Nothing, reshape_backward}},
  };
  const auto found = table.find(name);
  return found != table.end() ? &found->second : nullptr;
}

}  // namespace tiny
