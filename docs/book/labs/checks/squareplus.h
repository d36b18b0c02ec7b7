// The checks of the three labs that each add squareplus(x, b) = (x + sqrt(x * x + b)) / 2.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>
#include <autograd/GradCheck.h>

#include "steps.h"

namespace lab {

using Squareplus = torch::Tensor (*)(const torch::Tensor& x, double b);

inline torch::Tensor expected_squareplus(const torch::Tensor& x, double b) {
  return (x + (x * x + b).sqrt()) / 2;
}

inline torch::Tensor leaf() { return torch::randn({2, 3}, torch::kDouble).requires_grad_(); }

inline void check_values(Squareplus f, const std::vector<torch::Tensor>& inputs) {
  for (const torch::Tensor& x : inputs) {
    const torch::Tensor before = x.clone();
    for (const double b : {4.0, 0.25}) expect_close(f(x, b), expected_squareplus(before, b));
    expect(x.equal(before), "the input was changed");
  }
}

inline void check_schema() {
  const auto op = c10::Dispatcher::singleton().findSchema({"lab::squareplus", ""});
  expect(op.has_value(), "the dispatcher has no operator lab::squareplus");
  const auto& arguments = op->schema().arguments();
  expect(arguments.size() == 2 && arguments[1].default_value().has_value() &&
             arguments[1].default_value()->isDouble() &&
             arguments[1].default_value()->toDouble() == 4,
         "it should take a Tensor, and a float whose default is 4.0, but is ", op->schema());
}

inline void check_gradient(Squareplus f) {
  expect(f(leaf(), 4).requires_grad(), "the result should require a gradient, as the input does");
  for (const double b : {4.0, 0.25}) {
    torch::autograd::gradcheck([&](const auto& in) { return f(in[0], b); }, {leaf()});
  }
}

inline void check_second_derivative(Squareplus f) {
  torch::autograd::gradgradcheck([&](const auto& in) { return f(in[0], 3); }, {leaf()});
}

inline void check_one_node(Squareplus f) {
  const torch::Tensor x = leaf();
  const torch::Tensor y = f(x, 4);
  const auto* const first = y.grad_fn()->next_edge(0).function.get();
  expect(first != nullptr && first->name() == "torch::autograd::AccumulateGrad",
         "one node should lead from the result to the input, and there are more");
}

inline void check_meta(Squareplus f) {
  const torch::Tensor y = f(torch::empty({100'000, 100'000}, torch::kMeta), 4);
  expect(y.defined() && y.is_meta() && y.dim() == 2 && y.size(0) == 100'000,
         "the result should be on the meta device, with the sizes of the input");
}

inline int check_custom_function(Squareplus f) {
  const auto saves_result = [&] {
    const torch::Tensor x = leaf().clone();
    const torch::Tensor y = f(x, 4);
    x.add_(1);
    y.sum().backward();  // Fails if x was saved.

    const torch::Tensor z = f(leaf(), 4);
    z.add_(1);
    expect_error([&] { z.sum().backward(); },
                 "backward did not notice a write to the result: use save_for_backward");
  };
  return run_steps({{"values", [&] { check_values(f, {torch::randn({2, 3}), leaf().detach()}); }},
                    {"the gradient", [&] { check_gradient(f); }},
                    {"one node", [&] { check_one_node(f); }},
                    {"it saves its result, and not its input", saves_result},
                    {"the second derivative", [&] { check_second_derivative(f); }}});
}

inline int check_composite(Squareplus f) {
  const auto bad_b = [&] {
    for (const double b : {0.0, -1.0}) {
      expect_error([&] { f(torch::ones({2}), b); }, "a b that is not positive should be an error");
    }
  };
  const auto derivatives = [&] {
    const auto op = c10::Dispatcher::singleton().findSchemaOrThrow("lab::squareplus", "");
    expect(op.hasKernelForDispatchKey(c10::DispatchKey::CompositeImplicitAutograd),
           "the kernel should be registered under CompositeImplicitAutograd");
    check_gradient(f);
    check_second_derivative(f);
  };
  const auto devices = [&] {
    check_meta(f);
    const torch::Tensor x = torch::randn({5});
    expect_close(f(x.to(glass::kSim), 4).cpu(), expected_squareplus(x, 4));
  };
  return run_steps({{"the schema", check_schema},
                    {"values", [&] { check_values(f, {torch::randn({2, 3}), torch::arange(4)}); }},
                    {"a bad b", bad_b},
                    {"derivatives", derivatives},
                    {"other devices", devices}});
}

inline int check_kernel(Squareplus f) {
  const auto plain = [&] {
    const torch::Tensor x = torch::randn({2, 3});
    check_values(f, {x});
    const size_t storages = events_of("storage_new", [&] { f(x, 4); }).size();
    expect(storages == 1, "it should allocate only its result, and allocates ", storages, " times");
  };
  const auto dtypes = [&] {
    check_values(f, {torch::randn({5}, torch::kDouble)});
    expect_error([&] { f(torch::arange(3), 4); }, "integers should be an error");
  };
  const auto layouts = [&] {
    const torch::Tensor x = torch::randn({4, 6});
    check_values(f, {x.t(), x.slice(1, 1, 6, 2), x[1].expand({3, 6}), x[2][3], x.slice(0, 0, 0),
                     torch::randn({100'003})});
  };
  const auto derivatives = [&] {
    check_gradient(f);
    check_one_node(f);
    check_second_derivative(f);
    const c10::InferenceMode inference;
    check_values(f, {torch::randn({3})});
  };
  return run_steps({{"floats, in one pass", plain},
                    {"other dtypes", dtypes},
                    {"any sizes and strides", layouts},
                    {"the meta device", [&] { check_meta(f); }},
                    {"derivatives", derivatives}});
}

}  // namespace lab
