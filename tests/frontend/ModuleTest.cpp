#include <tests/support/Support.h>

namespace torch::test {
namespace {

struct Net : nn::Module {
  Net()
      : Module("Net"),
        hidden(register_module("hidden", nn::Linear(2, 8))),
        last(register_module("last", nn::Linear(nn::LinearOptions(8, 2).bias(false)))),
        scale(register_parameter("scale", ones({}))),
        steps(register_buffer("steps", zeros({}, kLong))) {}

  Tensor forward(const Tensor& x) const { return last(hidden(x).tanh()) * scale; }

  nn::Linear hidden;
  nn::Linear last;
  Tensor scale;
  Tensor steps;
};

TEST(Module, ListsItsOwnTensorsAndThenItsChildrens) {
  const Net net;
  EXPECT_EQ(net.named_parameters().keys(),
            (Strings{"scale", "hidden.weight", "hidden.bias", "last.weight"}));
  EXPECT_EQ(net.parameters(/*recurse=*/false).size(), 1);
  EXPECT_EQ(net.named_buffers().keys(), Strings{"steps"});
  EXPECT_TRUE(net.named_parameters()["hidden.bias"].is_same(net.hidden->bias));
  EXPECT_TRUE(net.scale.requires_grad());
}

TEST(Module, PrintsItsTree) {
  EXPECT_PRINTS(Net(),
                "Net(\n"
                "  (hidden): torch::nn::Linear(in_features=2, out_features=8, bias=true)\n"
                "  (last): torch::nn::Linear(in_features=8, out_features=2, bias=false)\n"
                ")");
}

TEST(Module, ModeReachesTheChildren) {
  Net net;
  EXPECT_TRUE(net.last->is_training());
  net.eval();
  EXPECT_FALSE(net.is_training() || net.last->is_training());
}

TEST(Module, ZeroGradForgetsOrZeroes) {
  Net net;
  net.forward(ones({2})).sum().backward();
  net.zero_grad(/*set_to_none=*/false);
  EXPECT_SAME(net.hidden->bias.grad(), zeros({8}));
  net.zero_grad();
  EXPECT_FALSE(net.hidden->bias.grad().defined());
}

TEST(Module, ConvertingKeepsHandlesAndLeavesIntegersAlone) {
  Net net;
  const Tensor old_loss = net.forward(ones({2})).sum();
  old_loss.backward();
  net.to(kDouble);
  EXPECT_TRUE(net.scale.scalar_type() == kDouble && net.steps.scalar_type() == kLong);
  net.forward(ones({2}, kDouble)).sum().backward();
  EXPECT_EQ(net.last->weight.grad().scalar_type(), kDouble);
}

TEST(Module, FailedConversionChangesNothing) {
  Net net;
  EXPECT_RAISES(TypeError, net.to(kInt), "Int");
  EXPECT_RAISES(NotImplementedError, net.to(Device(kCUDA)), "no backend");
  EXPECT_EQ(net.scale.toString(), "CPUFloatType");
}

TEST(Module, RefusesBadNamesAndCycles) {
  const auto net = std::make_shared<Net>();
  EXPECT_ERROR(net->register_parameter("scale", ones({1})), "'scale' already");
  EXPECT_ERROR(net->register_buffer("a.b", ones({1})), "'a.b'", "dot");
  EXPECT_ERROR(net->register_parameter("count", ones({1}, kInt)), "Int");
  EXPECT_ERROR(net->hidden->register_module("parent", net), "'parent'", "itself");
  EXPECT_ERROR(net->register_module("none", nn::Linear(nullptr)), "empty");
  EXPECT_ERROR(net->named_parameters()["bias"], "no parameter called 'bias'");
  EXPECT_EQ(net->parameters().size(), 4);
}

TEST(Module, RefusedParameterIsLeftAsItWas) {
  Net net;
  const Tensor second = ones({1});
  EXPECT_ERROR(net.register_parameter("scale", second), "already");
  EXPECT_FALSE(second.requires_grad());
}

TEST(Linear, StartsFromPyTorchsSeededWeights) {
  manual_seed(7);
  const nn::Linear layer(2, 2);
  EXPECT_ABOUT(layer->weight, 0.0493879281, -0.425956607, 0.225159332, 0.221876353);
  EXPECT_ABOUT(layer->bias, -0.377932221, -0.105979174);
}

TEST(Linear, MapsTheLastDimension) {
  const nn::Linear layer(3, 2);
  assign(layer->weight, {1, 0, 0, 1, 1, 1});
  assign(layer->bias, {10, 20});
  const Tensor y = layer(counting({2, 1, 3}));
  EXPECT_PRINTS(y.sizes(), "[2, 1, 2]");
  EXPECT_VALUES(y, 10, 23, 13, 32);
  EXPECT_ERROR(layer(ones({5, 4})), "linear", "[5, 4]");
}

// Where three steps down x² lead, from 1 and -2.
Tensor after_three_steps(const optim::SGDOptions& options) {
  Tensor x = leaf({1, -2});
  optim::SGD sgd({x}, options);
  for (int step = 0; step < 3; ++step) {
    sgd.zero_grad(/*set_to_none=*/false);
    (x * x).sum().backward();
    sgd.step();
  }
  return x;
}

TEST(SGD, TakesPyTorchsSteps) {
  using Options = optim::SGDOptions;
  EXPECT_ABOUT(after_three_steps(0.1), 0.512, -1.024);
  EXPECT_ABOUT(after_three_steps(Options(0.1).momentum(0.9)), 0.062, -0.124);
  EXPECT_ABOUT(after_three_steps(Options(0.1).momentum(0.9).dampening(0.5)), 0.252, -0.504);
  EXPECT_ABOUT(after_three_steps(Options(0.1).momentum(0.9).nesterov(true)), -0.108352, 0.216704);
  EXPECT_ABOUT(after_three_steps(Options(0.1).momentum(0.5).weight_decay(0.1)), 0.274639,
               -0.549278);
}

TEST(SGD, EachGroupHasItsRateAndUnusedParametersStay) {
  const Tensor slow = leaf({0});
  const Tensor fast = leaf({0});
  const Tensor unused = leaf({5});
  optim::SGD sgd({slow, unused}, optim::SGDOptions(1).weight_decay(1));
  sgd.add_param_group({{fast}, std::make_unique<optim::SGDOptions>(10)});
  const NoGradGuard no_grad;
  const Tensor loss = sgd.step([&] {
    Tensor sum = slow + fast + 3;
    sum.backward();
    return sum;
  });
  EXPECT_VALUES(cat({loss, slow, fast, unused}), 3, -1, -10, 5);
}

TEST(SGD, RefusesBadSettingsAndParameters) {
  const Tensor x = leaf({1});
  EXPECT_ERROR(optim::SGD({x}, -0.1), "SGD", "-0.1");
  EXPECT_ERROR(optim::SGD({x}, kNaN), "SGD", "nan");
  EXPECT_ERROR(optim::SGD({x}, optim::SGDOptions(1).nesterov(true)), "SGD", "momentum");
  EXPECT_ERROR(optim::SGD({x * 2}, 0.1), "leaves");
  EXPECT_ERROR(optim::SGD({x}, 0.1).add_param_group({{x}}), "another group");
}

TEST(SGD, BadGroupStopsTheStepBeforeAnyParameterMoves) {
  const Tensor first = leaf({1});
  const Tensor second = leaf({1});
  optim::SGD sgd({first}, 0.1);
  sgd.add_param_group({{second}});
  sgd.param_groups()[1].options().set_lr(-1);
  (first + second).backward();
  EXPECT_ERROR(sgd.step(), "SGD", "-1");
  EXPECT_VALUES(first, 1);
}

TEST(SGD, WarnsOfAParameterThatItWouldMoveTwice) {
  const Tensor x = leaf({1});
  Warnings warnings;
  const optim::SGD sgd({x, x}, 0.1);
  ASSERT_EQ(warnings.texts.size(), 1);
  EXPECT_HOLDS(warnings.texts[0], "twice");
}

TEST(Training, NetworkLearnsExclusiveOr) {
  manual_seed(0);
  const Net net;
  const Tensor inputs = tensor({{0.0, 0.0}, {0.0, 1.0}, {1.0, 0.0}, {1.0, 1.0}});
  const Tensor classes = tensor({0, 1, 1, 0});
  optim::SGD sgd(net.parameters(), optim::SGDOptions(0.1).momentum(0.9));
  Tensor loss;
  for (int step = 0; step < 200; ++step) {
    sgd.zero_grad();
    loss = nll_loss(net.forward(inputs).log_softmax(1), classes);
    loss.backward();
    sgd.step();
  }
  EXPECT_LT(loss.item<double>(), 0.01);
  EXPECT_SAME(net.forward(inputs).argmax(1), classes);
}

}  // namespace
}  // namespace torch::test
