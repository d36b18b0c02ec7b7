#include <tests/support/Support.h>

namespace torch::test {
namespace {

// A tensor over `number`, which is set to 0 when the tensor's memory is let go of.
Tensor watched(float& number) {
  return from_blob(&number, {1}, [](void* data) { *static_cast<float*>(data) = 0; });
}

void expect_chain_is_freed(const std::function<Tensor(const Tensor&)>& link) {
  float first = 1;
  Tensor last = watched(first);
  for (int i = 0; i < 100'000; ++i) last = link(last);
  EXPECT_EQ(first, 1);
  last.reset();
  EXPECT_EQ(first, 0);
}

TEST(LongChain, OfGradientsIsFreed) {
  expect_chain_is_freed([](const Tensor& previous) {
    Tensor next = empty({1});
    next.mutable_grad() = previous;
    return next;
  });
}

TEST(LongChain, OfDeletersIsFreed) {
  expect_chain_is_freed([](const Tensor& previous) {
    return from_blob(previous.data_ptr(), {1}, [previous](void* /*data*/) {});
  });
}

TEST(LongChain, OfHooksIsFreed) {
  expect_chain_is_freed([](const Tensor& previous) {
    Tensor next = empty({1}).requires_grad_();
    next.register_hook([previous](const Tensor& /*gradient*/) {});
    return next;
  });
}

TEST(LongChain, OfBoxedTuplesIsFreed) {
  float first = 1;
  IValue last = watched(first);
  for (int i = 0; i < 100'000; ++i) last = std::tuple(last, i);
  last = IValue();
  EXPECT_EQ(first, 0);
}

TEST(SavedInput, IsTheTensorItselfUntilAWriteWouldMakeACycle) {
  float number = 1;
  Tensor x = watched(number).mul_(ones({1}, requires_grad()));
  const Tensor y = x.sin();
  EXPECT_EQ(x.use_count(), 2);
  x.add_(y);
  EXPECT_EQ(x.use_count(), 1);
  EXPECT_ERROR(y.backward(), "changed in place");
}

TEST(TensorHook, PositionsOutlastTheRemovalOfOthers) {
  const Tensor x = ones({1}, requires_grad());
  const auto times = [&](int factor) {
    return x.register_hook([factor](const Tensor& gradient) { return gradient * factor; });
  };
  const unsigned first = times(2);
  times(3);
  x.remove_hook(first);
  const unsigned last = times(5);
  x.remove_hook(first);
  EXPECT_ERROR(x.remove_hook(last + 1), "no hook");
  x.sum().backward();
  EXPECT_VALUES(x.grad(), 15);
}

TEST(View, MadeAndWrittenInInferenceModeIsStillALeaf) {
  const Tensor base = ones({2, 3}, requires_grad()).clone();
  const InferenceMode guard;
  EXPECT_TRUE(base.view({6}).mul_(1).is_leaf());
}

}  // namespace
}  // namespace torch::test
