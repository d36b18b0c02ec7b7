// The programs of the chapter "Optimizers".
#include "book.h"

namespace {

void one_step() {
  // [one_step]
  const torch::Tensor w = torch::zeros({3}, torch::requires_grad());
  torch::optim::Adam optimizer({w}, torch::optim::AdamOptions(0.1));
  (w * torch::tensor({1000.0, 0.001, -5.0})).sum().backward();
  print("gradient:", w.grad());
  optimizer.step();
  print("weights: ", w);
  // [one_step]
}

void state() {
  // [state]
  const torch::Tensor w = torch::ones({2}, torch::requires_grad());
  torch::optim::Adam optimizer({w}, 0.1);
  print("entries before:", optimizer.state().size());
  w.square().sum().backward();
  optimizer.step();

  auto& state =
      dynamic_cast<torch::optim::AdamParamState&>(*optimizer.state().at(w.unsafeGetTensorImpl()));
  print("step:", state.step());
  print("exp_avg:", state.exp_avg());
  print("exp_avg_sq:", state.exp_avg_sq());
  // [state]
}

void traced() {
  const torch::Tensor w = torch::ones({1000}, torch::requires_grad());
  torch::optim::Adam optimizer({w}, 0.1);
  w.sum().backward();
  optimizer.step();
  print_trace([&] { optimizer.step(); });
}

void schedule() {
  // [schedule]
  torch::optim::SGD optimizer({torch::zeros({1})}, torch::optim::SGDOptions(1.0));
  torch::optim::CosineAnnealingLR schedule(optimizer, /*T_max=*/4);
  for (int epoch = 0; epoch < 4; ++epoch) {
    print("epoch", epoch, "runs at", optimizer.param_groups()[0].options().get_lr());
    optimizer.step();
    schedule.step();
  }
  // [schedule]
}

void decay() {
  // [decay]
  const torch::Tensor a = torch::tensor({1.0, 100.0}, torch::requires_grad());
  const torch::Tensor b = torch::tensor({1.0, 100.0}, torch::requires_grad());
  (0 * (a + b)).sum().backward();
  torch::optim::Adam({a}, torch::optim::AdamOptions(0.1).weight_decay(0.1)).step();
  torch::optim::AdamW({b}, torch::optim::AdamWOptions(0.1).weight_decay(0.1)).step();
  print(a.detach(), b.detach());
  // [decay]
}

void resting() {
  for (const bool set_to_none : {true, false}) {
    // [resting]
    const torch::Tensor w = torch::zeros({1}, torch::requires_grad());
    torch::optim::SGD optimizer({w}, torch::optim::SGDOptions(1).momentum(0.5));
    w.sum().backward();
    optimizer.step();
    optimizer.zero_grad(set_to_none);
    optimizer.step();
    print("set_to_none:", set_to_none, w.detach());
    // [resting]
  }
}

}  // namespace

int main() {
  return run_parts({{"one_step", one_step},
                    {"state", state},
                    {"traced", traced},
                    {"schedule", schedule},
                    {"decay", decay},
                    {"resting", resting}});
}
