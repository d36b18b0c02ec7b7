// Turns operands of any sizes and strides into a few long runs, so that a kernel is one plain loop.
#include <tiny/Loop.h>

namespace tiny {

// Task 1. The sizes to which both broadcast. It is an Error if there are none.
Sizes broadcast_sizes(const Sizes& a, const Sizes& b) {
  // BEGIN SOLUTION
  Sizes sizes(std::max(a.size(), b.size()));
  for (size_t back = 1; back <= sizes.size(); ++back) {
    const int64_t left = back <= a.size() ? a[a.size() - back] : 1;
    const int64_t right = back <= b.size() ? b[b.size() - back] : 1;
    require(left == right || left == 1 || right == 1, a, " and ", b, " do not broadcast");
    sizes[sizes.size() - back] = left == 1 ? right : left;
  }
  return sizes;
  // END SOLUTION
}

// Task 2. A plan over `sizes`, with each operand's strides as native::expand gives them.
Plan make_plan(const Sizes& sizes, const Tensors& operands) {
  // BEGIN SOLUTION
  Plan plan{sizes, {}, {}};
  for (const Tensor& operand : operands) {
    plan.data.push_back(operand.data());
    plan.strides.push_back(native::expand(operand, sizes).strides());
  }
  return plan;
  // END SOLUTION
}

// Task 3. Call `run` along the last dimension, once for each index of the others, in order.
// The plan has at least one dimension.
void for_each_run(const Plan& plan, const Run& run) {
  // BEGIN SOLUTION
  const Sizes outer(plan.sizes.begin(), plan.sizes.end() - 1);
  Sizes steps;
  for (const Sizes& strides : plan.strides) steps.push_back(strides.back());

  std::vector<float*> data;
  for (int64_t number = 0, runs = product(outer); number < runs; ++number) {
    // The run's number is its index, written with the outer sizes as the bases of the digits.
    data = plan.data;
    int64_t rest = number;
    for (int64_t d = std::ssize(outer) - 1; d >= 0; rest /= outer[d--]) {
      for (size_t k = 0; k < data.size(); ++k) data[k] += rest % outer[d] * plan.strides[k][d];
    }
    run(data.data(), steps.data(), plan.sizes.back());
  }
  // END SOLUTION
}

// Task 4. A plan that visits the same elements in the same order, with as few dimensions as can be,
// but at least one.
Plan merge_dims(const Plan& plan) {
  // BEGIN SOLUTION
  Plan merged{{1}, plan.data, std::vector<Sizes>(plan.data.size(), Sizes{0})};
  for (size_t d = 0; d < plan.sizes.size(); ++d) {
    if (plan.sizes[d] == 1) continue;
    // One step of the outer dimension must go as far as a whole walk along this one.
    bool continues = true;
    for (size_t k = 0; k < plan.data.size(); ++k) {
      continues &= merged.strides[k].back() == plan.sizes[d] * plan.strides[k][d];
    }
    if (!continues && merged.sizes.back() != 1) {
      merged.sizes.push_back(1);
      for (Sizes& strides : merged.strides) strides.push_back(0);
    }
    merged.sizes.back() *= plan.sizes[d];
    for (size_t k = 0; k < plan.data.size(); ++k) merged.strides[k].back() = plan.strides[k][d];
  }
  return merged;
  // END SOLUTION
}

}  // namespace tiny
