// The fixture has the race checker on, so a wait that backward forgets fails these tests.
#include <tests/device/OnDevice.h>

namespace torch::test {
namespace {

DEVICE_SUITE(Backward);

// Applies `work` to `x` on `side`, as a careful program does.
Tensor on_stream(const Stream& side, const Tensor& x, const std::function<Tensor()>& work) {
  const Stream main = current_stream(x.device());
  wait_stream(side, main);
  x.record_stream(side);
  const StreamGuard guard(side);
  Tensor result = work();
  wait_stream(main, side);
  result.record_stream(main);
  return result;
}

TEST_P(Backward, RunsEachNodeOnTheStreamOfItsForward) {
  const Tensor x = tensor({1.0, 2.0}, device()).requires_grad_();
  const Stream side = new_stream();
  const Tensor square = on_stream(side, x, [&] { return x * x; });
  const Tensor triple = square * 3;
  std::vector<Stream> seen;
  for (const Tensor& t : {square, triple})
    t.register_hook([&](const Tensor&) { seen.push_back(current_stream(device())); });
  triple.sum().backward();
  EXPECT_EQ(seen, (std::vector{main_stream(), side}));
  EXPECT_EQ(current_stream(device()), main_stream());
  EXPECT_VALUES(x.grad(), 6, 12);
}

TEST_P(Backward, SumsGradientsFromSeveralStreamsWithoutMakingTheHostWait) {
  const Tensor x = tensor({1.0, 2.0}, device()).requires_grad_();
  const Stream left = new_stream();
  const Stream right = new_stream();
  Gate gate(left);
  for (int step = 0; step < 5; ++step) {
    const Tensor shared = x * 1;
    const Tensor a = on_stream(left, shared, [&] { return shared * shared; });
    const Tensor b = on_stream(right, shared, [&] { return shared * 3; });
    (a + b + b).sum().backward();
  }
  gate.open();
  EXPECT_VALUES(x.grad(), 40, 50);
}

TEST_P(Backward, TheCallersStreamWaitsForTheResults) {
  const Stream side = new_stream();
  Tensor x;
  Tensor loss;
  {
    const StreamGuard guard(side);
    x = full({2}, 3.0, device()).requires_grad_();
    loss = (x * x).sum();
  }
  EXPECT_VALUES(autograd::grad({loss}, {x}, {}, /*retain_graph=*/true)[0], 6, 6);
  loss.backward();
  EXPECT_VALUES(x.grad(), 6, 6);
}

TEST_P(Backward, CrossesDevices) {
  const Tensor x = leaf({1, 2});
  const Tensor there = x.to(device()).square().to(device(has_two_devices() ? 1 : 0));
  (there * 2).cpu().sum().backward();
  EXPECT_VALUES(x.grad(), 4, 8);
}

TEST_P(Backward, AModuleTrainsAsItDoesOnTheCpu) {
  const auto losses_on = [](Device place) {
    manual_seed(0);
    nn::Linear layer(4, 2);
    layer->to(place);
    optim::SGD optimizer(layer->parameters(), optim::SGDOptions(0.1).momentum(0.5));
    const Tensor inputs = randn({8, 4}).to(place);
    Values losses;
    for (int step = 0; step < 4; ++step) {
      optimizer.zero_grad();
      const Tensor loss = layer(inputs).square().mean();
      loss.backward();
      optimizer.step();
      losses.push_back(loss.item<double>());
    }
    return losses;
  };
  EXPECT_SAME(losses_on(device()), losses_on(kCPU), 1e-6);
}

}  // namespace
}  // namespace torch::test
