#include <checks/Values.h>
#include <tiny/Autograd.h>

namespace tiny {
namespace {

void saving() {
  const Tensor x = tensor({2}, {1, 2});
  x.impl().node = Ref<Counted>(new Node);
  assign(x, tensor({2}, {3, 4}));
  const NoGrad not_yet;  // Recording is the next task.
  const SavedTensor saved(x);
  const Tensor back = saved.unpack();
  expect("whether the saved tensor shares x's memory", back.data() == x.data(), true,
         "A copy would double the memory that training needs. Keep a view.");
  expect("whether the saved tensor has a node", node_of(back) != nullptr, false,
         "exp's node saves the result, which owns that node: a cycle. Save detach(tensor).");
  assign(native::narrow(x, 0, 1, 1), full({}, 9));
  expect_error(
      "unpack() after a write through a view", [&] { saved.unpack(); },
      "Compare the storage's version now with the one that you noted.");
}

void recording() {
  const Tensor w = leaf(tensor({2}, {1, 2})), plain = tensor({2, 1}, {10, 20});
  const Tensor y = add(plain, w);
  expect_values("[[10], [20]] + [1, 2]", y, {2, 2}, {11, 12, 21, 22},
                "Redispatch to the keys below Autograd, and return that result.");
  const Node* node = node_of(y);
  expect("whether the result has a node", node != nullptr, true, "Set result.impl().node.");
  expect("the node's name", node->name, "add", "It is the operator's.");
  expect("the node's sizes", node->sizes, {2, 2}, "They are the result's.");
  expect("whether the node has its formula", node->formula == find_derivative("add")->formula, true,
         "Copy it from find_derivative().");
  expect("the edges of add(a plain tensor, a leaf)", node->next.size(), 2,
         "Edge i belongs to tensor i, so a tensor with no node still gets one, which is null.");
  expect("whether the edges are null and the leaf's node",
         node->next[0].get() == nullptr && node->next[1].get() == node_of(w), true,
         "An edge is a Ref to node_of(the input).");
  expect("whether step(w), which has no derivative, has a node", node_of(step(w)) != nullptr, false,
         "Record nothing if find_derivative() gives null.");

  const Tensor total = sum(y, 1);
  const Stack& kept = node_of(total)->arguments;
  expect("whether sum's node kept its dimension", kept.size() == 2 && kept[1].integer == 1, true,
         "The formula will need it. Fill in node->arguments.");
  expect("the tensors among sum's node's arguments", tensors_in(kept).size(), 0,
         "They would keep every activation alive. Use without_tensors().");
}

void choosing_what_to_save() {
  const Tensor a = leaf(tensor({2}, {1, 2})), b = tensor({2}, {3, 4});
  const auto check = [](const char* name, const Tensor& result, const Tensors& wanted) {
    std::vector<const float*> got, expected;
    for (const SavedTensor& each : node_of(result)->saved) got.push_back(each.unpack().data());
    for (const Tensor& each : wanted) expected.push_back(each.data());
    const char* hint = "derivative->saves says which: nothing, each input in order, or the result.";
    expect(str("how many tensors ", name, " saved"), got.size(), expected.size(), hint);
    expect(str("whether ", name, " saved the right ones"), got == expected, true, hint);
  };
  check("add", add(a, b), {});
  check("mul", mul(a, b), {a, b});
  const Tensor y = exp(a);
  check("exp", y, {y});
}

// Holds a formula against the slopes of sum(result * grad), for a `grad` that is not all ones.
void check_formula(const std::function<Tensor(const Tensors&)>& function, const Tensors& inputs,
                   const char* hint) {
  Tensors leaves;
  for (const Tensor& input : inputs) leaves.push_back(leaf(input));
  const Tensor result = function(leaves), grad = uniform(result.sizes());
  const auto weighted = [&] {
    double total = 0;
    for (const float term : values_of(mul(function(inputs), grad))) total += term;
    return total;
  };
  const Node& node = *node_of(result);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const std::string what = str("the gradient of ", node.name, "'s input ", i);
    Tensor got;
    try {
      got = node.formula(node, grad, i);
    } catch (const std::exception& error) {
      fail(what, str("sizes ", inputs[i].sizes()), str("the error: ", error.what()), hint);
    }
    expect_values(what + ", against finite differences", got, inputs[i].sizes(),
                  slopes(weighted, inputs[i]), hint, 2e-3F);
  }
}

void pointwise_formulas() {
  const Tensor a = tensor({3}, {0.5, 1.5, 2}), b = tensor({3}, {-1, 0.7, 3});
  check_formula([](const Tensors& x) { return mul(x[0], x[1]); }, {a, b},
                "Each factor's slope is the other factor. Multiply it by grad.");
  check_formula([](const Tensors& x) { return exp(x[0]); }, {a},
                "What was saved is the result, which is already exp(x).");
  check_formula([](const Tensors& x) { return log(x[0]); }, {a},
                "The slope of log(x) is 1 / x. Multiply it by grad.");
  check_formula([](const Tensors& x) { return relu(x[0]); }, {b},
                "grad passes where the saved result is positive, whatever grad's own sign.");
}

void shape_formulas() {
  check_formula([](const Tensors& x) { return sum(x[0], 1); }, {uniform({2, 3})},
                "Each term gets its sum's gradient. node.next[0]->sizes are the input's sizes.");
  check_formula([](const Tensors& x) { return transpose(x[0], 1, 2); }, {uniform({2, 2, 3})},
                "Transpose the gradient back, by the dimensions in node.arguments.");
  check_formula([](const Tensors& x) { return matmul(x[0], x[1]); },
                {uniform({2, 3}), uniform({3, 4})},
                "grad is [m, n]. With one factor transposed, only one product is [m, k], and only "
                "one is [k, n].");
}

}  // namespace
}  // namespace tiny

int main() {
  using namespace tiny;
  return run_tasks({{"a saved tensor", saving},
                    {"a node and its edges", recording},
                    {"what a node saves", choosing_what_to_save},
                    {"pointwise formulas", pointwise_formulas},
                    {"formulas that change sizes", shape_formulas}});
}
