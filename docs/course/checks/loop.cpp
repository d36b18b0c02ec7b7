#include <checks/Values.h>
#include <tiny/Loop.h>

namespace tiny {
namespace {

void broadcasting() {
  const auto check = [](const Sizes& a, const Sizes& b, const Sizes& both, const char* hint) {
    expect(str(a, " with ", b), broadcast_sizes(a, b), both, hint);
    expect(str(b, " with ", a), broadcast_sizes(b, a), both, hint);
  };
  check({3, 1}, {1, 4}, {3, 4}, "A size of 1 gives way to the other, on either side.");
  check({4, 1, 1}, {4}, {4, 1, 4}, "Line the sizes up at the right. A missing one counts as 1.");
  check({}, {2, 3}, {2, 3}, "A single number has no dimensions, and fits anything.");
  check({0}, {1}, {0}, "A 1 gives way even to a 0, so the rule is not `the larger`.");
  expect_error(
      "[2, 3] with [2]", [] { broadcast_sizes({2, 3}, {2}); },
      "From the right, 3 meets 2, and neither is 1.");
}

void planning() {
  const Tensor matrix = counting({2, 3}), row = native::narrow(counting({5}), 0, 2, 3);
  const Plan plan = make_plan({2, 3}, {matrix, row});
  expect("the plan's sizes", plan.sizes, {2, 3}, "They are the ones that you were given.");
  expect("the strides for operands of sizes [2, 3] and [3]", plan.strides, {{3, 1}, {0, 1}},
         "Expand each operand to the plan's sizes, and take the strides of that.");
  expect("the first elements", plan.data, {matrix.data(), row.data()},
         "Tensor::data() counts the offset, and the storage's `data` does not.");
}

// For each index in turn, how far each operand's element is from its first.
std::vector<Sizes> visits(const Plan& plan) {
  std::vector<Sizes> places(plan.data.size());
  for_each_run(plan, [&](float* const* data, const int64_t* steps, int64_t count) {
    expect("the length of a run", count, plan.sizes.back(), "A run is the whole last dimension.");
    for (size_t k = 0; k < places.size(); ++k) {
      for (int64_t i = 0; i < count; ++i)
        places[k].push_back(data[k] - plan.data[k] + i * steps[k]);
    }
  });
  return places;
}

float memory[256];

Plan plan_of(const Sizes& sizes, const std::vector<Sizes>& strides) {
  return {sizes, std::vector<float*>(strides.size(), memory), strides};
}

void running() {
  const auto check = [](const Sizes& sizes, const std::vector<Sizes>& strides,
                        const std::vector<Sizes>& places, const char* hint) {
    expect(str("the places visited for sizes ", sizes, " and strides ", strides),
           visits(plan_of(sizes, strides)), places, hint);
  };
  check({3}, {{2}}, {{0, 2, 4}}, "One dimension is one run, whose steps are the last strides.");
  check({2, 3}, {{3, 1}, {0, 1}}, {{0, 1, 2, 3, 4, 5}, {0, 1, 2, 0, 1, 2}},
        "Each operand moves by its own strides.");
  check({2, 3, 1}, {{100, 10, 1}}, {{0, 10, 20, 100, 110, 120}},
        "Count like an odometer. When an index goes back to 0, so does its share of the place.");
  check({0, 3}, {{3, 1}}, {{}}, "With a size of 0 there is nothing to visit.");
}

void merging() {
  const auto check = [](const Sizes& sizes, const std::vector<Sizes>& strides, const Sizes& fewest,
                        const char* hint) {
    const Plan plan = plan_of(sizes, strides), merged = merge_dims(plan);
    const std::string what = str(" after merging sizes ", sizes, " and strides ", strides);
    expect("the sizes" + what, merged.sizes, fewest, hint);
    if (sizes.empty()) return;
    expect("the places visited" + what, visits(merged), visits(plan),
           "A merged dimension has the stride of the inner of the two.");
  };
  check({2, 3, 4}, {{12, 4, 1}}, {24},
        "Two neighbours merge if the outer stride is the inner stride times the inner size.");
  check({2, 3}, {{3, 1}, {0, 1}}, {2, 3}, "They merge only if they do for every operand.");
  check({2, 3, 4}, {{12, 4, 1}, {0, 0, 1}}, {6, 4}, "The rule holds for strides of 0 as well.");
  check({2, 1, 3}, {{3, 50, 1}}, {6}, "Drop each dimension of size 1, whatever its stride.");
  check({1, 1}, {{1, 1}}, {1}, "Leave one dimension, for the run.");
  check({}, {{}}, {1}, "A single number is one run of length 1.");
}

void pointwise() {
  const Tensor x = counting({2, 3});
  expect_values("[[0, 1, 2], [3, 4, 5]] - [1, 1, 2]", native::sub(x, tensor({3}, {1, 1, 2})),
                {2, 3}, {-1, 0, 0, 2, 3, 3}, "Keep the operands in order, each with its own step.");
  expect_values("[[1], [2]] * [10, 20, 30]",
                native::mul(tensor({2, 1}, {1, 2}), tensor({3}, {10, 20, 30})), {2, 3},
                {10, 20, 30, 20, 40, 60}, "The result has the sizes that both broadcast to.");
  expect_values("a transpose + 1", native::add(native::transpose(x, 0, 1), full({}, 1)), {3, 2},
                {1, 4, 2, 5, 3, 6}, "A step is not always 1.");
}

void reducing() {
  const Tensor x = counting({2, 3});
  const char* hint = "The result has stride 0 along `dim`, so each element lands on its total.";
  expect_values("sum([[0, 1, 2], [3, 4, 5]], 0)", native::sum(x, 0), {1, 3}, {3, 5, 7}, hint);
  expect_values("sum([[0, 1, 2], [3, 4, 5]], 1)", native::sum(x, 1), {2, 1}, {3, 12}, hint);
  expect_values("amax([-3, -1, -2], 0)", native::amax(tensor({3}, {-3, -1, -2}), 0), {1}, {-1},
                "Start from `identity`, not from 0, and call `combine`.");
}

void multiplying() {
  const Tensor a = counting({2, 3}), b = counting({3, 4});
  expect_values("a [2, 3] times a [3, 4]", native::matmul(a, b), {2, 4}, product_of(a, b),
                "c[i][j] is the sum over p of a[i][p] * b[p][j], starting from 0.");
  const Tensor bt = native::transpose(b, 0, 1), at = native::transpose(a, 0, 1);
  expect_values("the product of two transposes", native::matmul(bt, at), {4, 2}, product_of(bt, at),
                "The rows of a transpose are not contiguous. Call contiguous() first.");
}

}  // namespace
}  // namespace tiny

int main() {
  using namespace tiny;
  return run_tasks({{"broadcast sizes", broadcasting},
                    {"a plan", planning},
                    {"walking a plan", running},
                    {"merging dimensions", merging},
                    {"binary operators", pointwise},
                    {"reductions", reducing},
                    {"matmul", multiplying}});
}
