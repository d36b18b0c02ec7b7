#include <tests/support/Support.h>

namespace torch::test {
namespace {

using autograd::grad;

TEST(Graph, NodesHavePyTorchsNamesAndAnEdgeForEachArgument) {
  const Tensor x = leaf({1, 2});
  const Tensor y = x * ones({2}) + x;
  const autograd::Node& add = *y.grad_fn();
  const autograd::Node& mul = *add.next_edge(0).function;
  EXPECT_EQ(add.name(), "AddBackward0");
  EXPECT_EQ(mul.name(), "MulBackward0");
  EXPECT_EQ(mul.next_edge(0).function->name(), "torch::autograd::AccumulateGrad");
  EXPECT_TRUE(mul.next_edge(0) == add.next_edge(1) && !mul.next_edge(1).is_valid());
  EXPECT_LT(mul.sequence_nr(), add.sequence_nr());
  EXPECT_TRUE(x.is_leaf() && !y.is_leaf());
  EXPECT_EQ(x.unbind()[1].output_nr(), 1);
}

TEST(Graph, OnlyRealResultsOfWantedInputsAreRecorded) {
  const Tensor x = leaf({1, 2});
  for (const Tensor& result :
       {x > 1, x.argmax(), x.to(kLong), x.detach() * 2, std::get<1>(x.max(0))}) {
    EXPECT_FALSE(result.requires_grad());
  }
}

TEST(Graph, IsFreedWithItsLastTensor) {
  const Tensor x = leaf({1});
  Tensor y = x.exp();  // It saves its own result.
  y.retain_grad();
  y.mul_(y.sin());
  const weak_intrusive_ptr<autograd::Node> watcher(y.grad_fn());
  y.reset();
  EXPECT_TRUE(watcher.expired());
  EXPECT_EQ(x.use_count(), 1);
}

TEST(Graph, AMillionNodesDeepRunsAndIsFreed) {
  const Tensor x = leaf({3});
  Tensor y = x * x;
  for (int i = 0; i < 1'000'000; ++i) y = at::alias(y);
  y.backward();
  EXPECT_VALUES(x.grad(), 6);
  y.reset();
  EXPECT_EQ(x.use_count(), 1);
}

TEST(Graph, DeepOneThatNeverRanIsFreedWithAllThatItSaved) {
  const Tensor x = leaf({0, 0});
  Tensor saves_inputs = x;
  Tensor written_through_views = x.clone();
  for (int i = 0; i < 100'000; ++i) {
    saves_inputs = saves_inputs.sin();
    written_through_views[0].neg_();
  }
  saves_inputs.reset();
  written_through_views.reset();
  EXPECT_EQ(x.use_count(), 1);
}

TEST(Graph, DeepOneWhoseHooksOwnItsTensorsIsFreed) {
  const Tensor x = leaf({0});
  Tensor y = x;
  for (int i = 0; i < 100'000; ++i) {
    Tensor next = y.neg();
    next.register_hook([y](const Tensor& gradient) { return gradient * y; });
    y = next;
  }
  y.reset();
  EXPECT_EQ(x.use_count(), 1);
}

TEST(Backward, RunsEachNodeOnceOnTheSumOfItsGradients) {
  // There are 2^50 paths, so following each would never end.
  const Tensor x = leaf({1});
  Tensor y = x;
  for (int i = 0; i < 50; ++i) y = y + y;
  y.backward();
  EXPECT_VALUES(x.grad(), 0x1p50);
}

TEST(Backward, AccumulatesAcrossPassesWithoutTouchingTheCallersGradient) {
  const Tensor x = leaf({1, 2});
  const Tensor other = leaf({0, 0});
  const Tensor weights = tensor({1.0, 10.0}, kDouble);
  (x + other + x).backward(weights);
  (x + 0).backward(weights);
  EXPECT_VALUES(x.grad(), 3, 30);
  EXPECT_VALUES(other.grad(), 1, 10);
  EXPECT_VALUES(weights, 1, 10);
}

TEST(Backward, GradientTakesTheSizesDtypeAndOrderOfItsLeaf) {
  const Tensor column = ones({2, 1}, requires_grad());
  const Tensor turned = ones({3, 2}, kDouble).t().requires_grad_();
  (column * turned).sum().backward();
  EXPECT_SAME(column.grad(), full({2, 1}, 3.0));
  EXPECT_EQ(turned.grad().strides(), turned.strides());
}

TEST(Backward, TakesSeveralRootsOneOfWhichLeadsToAnother) {
  const Tensor x = leaf({1});
  const Tensor y = x * 2;
  autograd::backward({y * 3, y, x});
  EXPECT_VALUES(x.grad(), 9);
}

TEST(Backward, GivenInputsReachesOnlyThose) {
  const Tensor a = leaf({2});
  const Tensor b = leaf({3});
  const Tensor middle = a * b;
  autograd::backward({middle * 5}, {}, std::nullopt, false, {a, middle});
  EXPECT_VALUES(a.grad(), 15);
  EXPECT_VALUES(middle.grad(), 5);
  EXPECT_FALSE(b.grad().defined());
}

TEST(Backward, FreesSavedTensorsUnlessTheGraphIsRetained) {
  const Tensor x = leaf({3});
  const Tensor y = x * x;
  y.backward({}, /*retain_graph=*/true);
  y.backward();
  EXPECT_ERROR(y.backward(), "MulBackward0", "retain_graph");
  EXPECT_VALUES(x.grad(), 12);
  EXPECT_EQ(x.use_count(), 2);  // The other handle is the accumulator's.
}

TEST(Backward, RefusesWhatItCannotStartFrom) {
  const Tensor x = leaf({1, 2});
  EXPECT_ERROR((x * 2).backward(), "backward", "[2]");
  EXPECT_ERROR((x * 2).backward(ones({3})), "backward", "[2]", "[3]");
  EXPECT_ERROR(ones({1}).backward(), "backward", "does not require");
  EXPECT_ERROR(autograd::backward({x, x}, {x}), "2 outputs", "1 gradients");
  EXPECT_FALSE(x.grad().defined());
}

TEST(Backward, SeveralThreadsShareALeaf) {
  const Tensor x = leaf({1, 2});
  on_threads(4, [&](int) {
    for (int i = 0; i < 200; ++i) (x * x).sum().backward();
  });
  EXPECT_VALUES(x.grad(), 1600, 3200);
}

TEST(Backward, SeveralThreadsShareARetainedGraph) {
  const Tensor x = leaf({1, 2});
  const Tensor square = x * x;
  square[0].mul_(3);
  square.retain_grad();
  const Tensor loss = square.sum();
  on_threads(4, [&](int) {
    for (int i = 0; i < 100; ++i) loss.backward({}, /*retain_graph=*/true);
  });
  EXPECT_VALUES(x.grad(), 2400, 1600);
  EXPECT_VALUES(square.grad(), 400, 400);
}

TEST(Backward, ThreadsThatRaceToFreeAGraphGetAGradientOrAnError) {
  for (int round = 0; round < 50; ++round) {
    const Tensor x = leaf({3});
    const Tensor y = x.clone();
    y[0].mul_(x[0]);
    std::atomic<int> finished = 0;
    on_threads(3, [&](int) {
      try {
        EXPECT_VALUES(grad({y}, {x})[0], 6);
        ++finished;
      } catch (const Error& error) {
        EXPECT_HOLDS(error.what(), "retain_graph");
      }
    });
    EXPECT_GE(finished, 1);
  }
}

TEST(Grad, ReturnsGradientsAndFillsNoLeaf) {
  const Tensor x = leaf({3});
  const Tensor middle = x * x;
  EXPECT_VALUES(cat(grad({middle * 5}, {x, middle, x})), 30, 5, 30);
  EXPECT_FALSE(x.grad().defined());
}

TEST(Grad, SkipsWhatDoesNotLeadToItsInputs) {
  const Tensor x = leaf({3});
  const Tensor spoiled = leaf({1}).exp();
  spoiled.detach().zero_();
  EXPECT_VALUES(grad({x * 2 + spoiled}, {x})[0], 2);
}

TEST(Grad, UnusedInputIsAnErrorUnlessAllowed) {
  const Tensor x = leaf({3});
  const Tensor unused = leaf({1});
  EXPECT_ERROR(grad({x * 2}, {x, unused}), "grad", "input 1", "allow_unused");
  EXPECT_FALSE(grad({x * 2}, {unused}, {}, {}, false, /*allow_unused=*/true)[0].defined());
  EXPECT_ERROR(grad({x * 2}, {ones({1})}), "grad", "input 0");
  EXPECT_ERROR(grad({x * 2}, {}), "grad", "no inputs");
}

TEST(CreateGraph, GivesDerivativesOfAnyOrder) {
  const Tensor x = leaf({0.5});
  Tensor derivative = (x * 2).exp();
  for (int order = 1; order <= 4; ++order) {
    derivative = grad({derivative}, {x}, {}, {}, /*create_graph=*/true)[0];
    EXPECT_ABOUT(derivative, std::pow(2, order) * std::exp(1));
  }
}

TEST(CreateGraph, MakesTheAccumulatedGradientDifferentiable) {
  const Tensor x = leaf({2});
  for (int pass = 0; pass < 2; ++pass) x.pow(3).backward({}, {}, /*create_graph=*/true);
  EXPECT_VALUES(x.grad(), 24);
  EXPECT_VALUES(grad({x.grad()}, {x})[0], 24);
  x.mutable_grad().reset();  // The gradient's history owns the leaf.
}

TEST(SavedTensor, ChangeInPlaceIsCaughtThroughAnyAlias) {
  const Tensor x = leaf({1, 2});
  const Tensor input = x * 1;
  const Tensor saves_input = input.sin();
  input.detach()[1].add_(1);
  EXPECT_ERROR(saves_input.sum().backward(), "SinBackward0", "in place", "was 0 and is 1");
  EXPECT_ERROR(x.exp().add_(1).sum().backward(), "ExpBackward0", "in place");
}

TEST(SavedTensor, OneThatNoWantedGradientNeedsMayChange) {
  const Tensor x = leaf({1});
  const Tensor input = x * 1;
  const Tensor y = input * full({1}, 3.0);
  input.zero_();
  y.backward();
  EXPECT_VALUES(x.grad(), 3);
}

TEST(Hook, SeesTheSummedGradientAndMayReplaceIt) {
  const Tensor x = leaf({1});
  const Tensor y = x * 2;
  Values seen;
  y.register_hook([](const Tensor& gradient) { return gradient * 10; });
  y.register_hook([&](const Tensor& gradient) { seen = values_of(gradient); });
  x.register_hook([](const Tensor& gradient) { return gradient + 1; });
  (y + y).backward();
  EXPECT_SAME(seen, {20});
  EXPECT_VALUES(x.grad(), 41);
}

TEST(Hook, OnALeafOutlivesAGraphUntilItIsRemoved) {
  const Tensor x = leaf({1});
  int calls = 0;
  const unsigned position = x.register_hook([&](const Tensor&) { ++calls; });
  (x * 2).backward();
  grad({x * 2}, {x});
  x.remove_hook(position);
  (x * 2).backward();
  EXPECT_EQ(calls, 2);
  EXPECT_ERROR(x.remove_hook(5), "remove_hook", "5");
}

TEST(Hook, MayRemoveItselfWhileItRuns) {
  const Tensor x = leaf({1});
  x.register_hook([&](const Tensor& gradient) {
    x.remove_hook(0);
    return gradient * 10;
  });
  x.backward();
  x.backward();
  EXPECT_VALUES(x.grad(), 11);
}

TEST(Hook, StaysWithTheValueThatItWasRegisteredOn) {
  const Tensor y = leaf({1}) * 1;
  Values seen;
  const auto note = [&](const Tensor& gradient) { seen.push_back(gradient.item<double>()); };
  y.register_hook(note);
  y.mul_(3).register_hook(note);
  y.backward();
  EXPECT_SAME(seen, {1, 3});
}

TEST(Hook, ErrorsReachTheCallerAndLeaveTheEngineUsable) {
  const Tensor x = leaf({1});
  const Tensor y = x * 2;
  y.register_hook([](const Tensor&) { throw std::runtime_error("from the hook"); });
  EXPECT_RAISES(std::runtime_error, y.backward(), "from the hook");
  const Tensor z = x * 3;
  z.register_hook([](const Tensor&) { return ones({4}); });
  EXPECT_ERROR(z.backward(), "hook", "[4]", "MulBackward1");
  EXPECT_ERROR(ones({1}).register_hook([](const Tensor&) {}), "register_hook");
  (x * 5).backward();
  EXPECT_VALUES(x.grad(), 5);
}

TEST(RetainGrad, FollowsATensorThroughAWrite) {
  const Tensor y = leaf({1}) * 1;
  y.retain_grad();
  (y.mul_(3) * 5).backward();
  EXPECT_VALUES(y.grad(), 5);
}

TEST(RetainGrad, FollowsAViewWhoseBaseIsWritten) {
  const Tensor base = leaf({1, 2}) * 1;
  const Tensor view = base[0];
  view.retain_grad();
  base.mul_(2);
  (view * 5).backward();
  EXPECT_VALUES(view.grad(), 5);
}

TEST(RetainGrad, ReadingAGradientThatWasNotRetainedWarns) {
  const Tensor y = leaf({1}) * 2;
  y.backward();
  Warnings warnings;
  EXPECT_FALSE(y.grad().defined());
  EXPECT_HOLDS(warnings.texts.at(0), "retain_grad");
}

}  // namespace
}  // namespace torch::test
