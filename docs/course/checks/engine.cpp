#include <checks/Values.h>
#include <tiny/Autograd.h>

namespace tiny {
namespace {

void summing_down() {
  const Tensor grad = counting({2, 3});
  const auto check = [&](const Sizes& sizes, const std::vector<float>& values, const char* hint) {
    expect_values(str("[[0, 1, 2], [3, 4, 5]] summed to ", sizes), sum_to(grad, sizes), sizes,
                  values, hint);
  };
  check({2, 3}, {0, 1, 2, 3, 4, 5}, "Nothing was broadcast, so nothing is summed.");
  check({2, 1}, {3, 12}, "Sum where the wanted size is 1 and the gradient's is not.");
  check({3}, {3, 5, 7}, "Sum over the leading dimensions, and then reshape() them away.");
  check({}, {15}, "Every dimension was added.");
}

void counting_edges() {
  const Tensor x = leaf(full({}, 2)), y = exp(x), z = mul(y, y), loss = add(z, full({}, 1));
  const Tensor unrelated = neg(y);
  std::map<Node*, int> counts = count_dependencies(node_of(loss));
  const std::string graph = ", in loss = y * y + 1 with y = exp(x)";
  expect("whether a null edge was counted", counts.contains(nullptr), false, "Skip those.");
  expect("the edges to mul" + graph, counts[node_of(z)], 1, "Follow node->next from the root.");
  expect("the edges to exp" + graph, counts[node_of(y)], 2,
         "Count edges, not the nodes they leave.");
  expect("the edges to x" + graph, counts[node_of(x)], 1,
         "Follow a node's edges only the first time that you reach it.");
}

void chain() {
  const Tensor w = leaf(tensor({2}, {1, 2})), b = leaf(full({}, 0));
  backward(sum(add(mul(tensor({2}, {3, 4}), w), b), 0));
  expect_values("w's gradient, in sum([3, 4] * w + b)", grad_of(w), {2}, {3, 4},
                "Start with `seed` at the loss's node. A node with no formula is a leaf, which "
                "keeps what arrives in its `grad`.");
  expect_values("b's gradient", grad_of(b), {}, {2}, "Pass each formula's result through sum_to.");
}

int runs = 0;

void ordering() {
  const Tensor x = leaf(full({}, 3)), y = mul(x, x);
  backward(add(mul(y, x), y));
  expect_values("the slope of y * x + y, with y = x * x, at 3", grad_of(x), {}, {33},
                "A tensor that is used twice gets two gradients. Add them before its node runs.");

  const Tensor start = leaf(full({}, 1));
  Tensor doubled = start;
  for (int i = 0; i < 8; ++i) {
    doubled = add(doubled, doubled);
    node_of(doubled)->formula = [](const Node&, const Tensor& grad, size_t) {
      return ++runs, grad;
    };
  }
  backward(doubled);
  expect_values("the slope after x = x + x, 8 times", grad_of(start), {}, {256},
                "Two edges may join the same two nodes.");
  expect_at_most("the formulas run for those 8 nodes", runs, 16,
                 "Following every path takes exponential time. Run a node once, when its count of "
                 "dependencies has fallen to 0.");
}

void accumulating() {
  const Tensor x = leaf(full({}, 3));
  backward(mul(x, x));
  backward(neg(x));
  expect_values("x's gradient after two passes, which gave 6 and -1", grad_of(x), {}, {5},
                "Add to a leaf's grad if it has one. This is why PyTorch needs zero_grad().");
}

void releasing() {
  const Tensor x = leaf(full({}, 0)), loss = exp(x);
  backward(loss, /*retain_graph=*/true);
  expect("the tensors that exp's node holds after a pass with retain_graph",
         node_of(loss)->saved.size(), 1, "Keep them if retain_graph is set.");
  backward(loss);
  expect("the tensors that it holds after a pass without", node_of(loss)->saved.size(), 0,
         "Clear node.saved once the node has run, so that memory falls as backward goes.");
  try {
    expect_error(
        "a third pass", [&] { backward(loss); }, "Set is_released, and refuse a node that has it.");
  } catch (const std::out_of_range&) {
    fail("a third pass", "an Error", "std::out_of_range",
         "Look at is_released before the formula.");
  }
}

}  // namespace
}  // namespace tiny

int main() {
  using namespace tiny;
  return run_tasks({{"undoing a broadcast", summing_down},
                    {"counting dependencies", counting_edges},
                    {"a chain", chain},
                    {"topological order", ordering},
                    {"gradients add up", accumulating},
                    {"freeing what was saved", releasing}});
}
