// The checks of the lab "Count FLOPs with a boxed fallback".
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

#include "steps.h"

namespace lab {

inline int check_flops(int64_t (*flops_of)(const std::function<void()>& body)) {
  using torch::ones;
  using torch::Tensor;

  const auto expect_flops = [&](int64_t right, const char* what,
                                const std::function<void()>& body) {
    const int64_t yours = flops_of(body);
    expect(yours == right, what, " takes ", right, " FLOPs, and you count ", yours);
  };
  const Tensor a = torch::randn({2, 3}), b = torch::randn({3, 5});

  const auto product = [&] {
    Tensor result;
    expect_flops(60, "mm of [2, 3] and [3, 5]", [&] { result = a.mm(b); });
    expect_close(result, a.mm(b));
    expect_flops(120, "that product twice", [&] { result = a.mm(b) + a.mm(b); });
    expect_flops(0, "code with no product", [&] { a.relu().sum().item(); });
  };
  const auto layers = [&] {
    expect_flops(60, "linear from 3 features to 5, on 2 rows,",
                 [&] { torch::linear(a, b.t(), ones({5})); });
    expect_flops(420, "matmul of [7, 2, 3] and [7, 3, 5]",
                 [&] { ones({7, 2, 3}).matmul(ones({7, 3, 5})); });
  };
  const auto convolution = [&] {
    const Tensor images = ones({2, 4, 8, 8});
    expect_flops(31'104, "conv2d of [2, 4, 8, 8] with weights [6, 4, 3, 3]",
                 [&] { torch::conv2d(images, ones({6, 4, 3, 3})); });
    expect_flops(6912, "conv2d of [2, 4, 8, 8] with weights [6, 2, 3, 3], to [2, 6, 4, 4],", [&] {
      torch::conv2d(images, ones({6, 2, 3, 3}), {}, /*stride=*/2, /*padding=*/1, 1, /*groups=*/2);
    });
  };
  const auto training = [&] {
    const Tensor x = a.clone(), w = b.clone().requires_grad_();
    expect_flops(120, "mm and the gradient of one factor", [&] { x.mm(w).sum().backward(); });
    x.requires_grad_();
    expect_flops(180, "mm and the gradients of both", [&] { x.mm(w).sum().backward(); });
    const Tensor huge = torch::empty({100'000, 100'000}, torch::kMeta);
    expect_flops(2'000'000'000'000'000, "a huge mm on the meta device", [&] { huge.mm(huge); });
  };
  const auto errors = [&] {
    expect_error([&] { flops_of([&] { a.mm(a); }); },
                 "an operator's error should reach the caller");
    expect(!c10::impl::tls_local_dispatch_key_set().included_.has(c10::DispatchKey::Python),
           "the key Python is still switched on after an error");
    expect_flops(60, "after an error, mm of [2, 3] and [3, 5]", [&] { a.mm(b); });
  };
  return run_steps({{"mm", product},
                    {"linear and matmul", layers},
                    {"convolution", convolution},
                    {"backward, and the meta device", training},
                    {"errors", errors}});
}

}  // namespace lab
