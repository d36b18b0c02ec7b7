#include <tests/support/Support.h>

#include <random>

namespace torch::test {
namespace {

using autograd::variable_list;

TEST(View, RemembersTheFirstBaseOfAChain) {
  const Tensor base = counting({2, 3});
  EXPECT_TRUE(base.t()[1].unsqueeze(0)._base().is_same(base));
  EXPECT_FALSE(base.is_view() || base.detach().is_view() || base.t().reshape(6).is_view());
}

TEST(View, WriteThroughItIsRecordedOnTheBase) {
  const Tensor x = leaf({1, 2, 3});
  const Tensor base = x * 1;
  const Tensor view = base.slice(0, 1).mul_(10);
  EXPECT_EQ(base.grad_fn()->name(), "torch::autograd::CopySlices");
  EXPECT_EQ(view.grad_fn()->name(), "AsStridedBackward0");
  base.sum().backward();
  EXPECT_VALUES(x.grad(), 1, 10, 10);
}

TEST(View, SeesAWriteToItsBaseOrToASibling) {
  const Tensor x = leaf({1, 2, 3});
  const Tensor base = x * 1;
  const Tensor head = base.slice(0, 0, 2);
  base.mul_(2);
  base.slice(0, 1).mul_(10);
  head.sum().backward();
  EXPECT_VALUES(x.grad(), 2, 20, 0);
}

TEST(View, WritingAWantedValueGivesAPlainBaseAHistory) {
  const Tensor x = leaf({3});
  const Tensor base = zeros({2, 2}, kDouble);
  const Tensor earlier = base.t();
  base[1] = x * x;
  EXPECT_TRUE(base.requires_grad() && earlier.requires_grad());
  earlier.sum().backward();
  EXPECT_VALUES(x.grad(), 12);
}

TEST(View, OverwrittenElementsPassNoGradientOn) {
  const Tensor x = leaf({1, 2, 3, 4});
  const Tensor y = x * 1;
  y[0] = 7;
  y[1].zero_();
  y.index_put_({tensor({2})}, 7);
  y.sum().backward();
  EXPECT_VALUES(x.grad(), 0, 0, 0, 1);
}

TEST(View, InPlaceTransposeKeepsGradientsRight) {
  const Tensor x = counting({2, 3}, kDouble).requires_grad_();
  const auto function = [](const variable_list& in) {
    const Tensor base = in[0] * 1;
    const Tensor row = base[1];
    const Tensor turned = base.view({3, 2}).t_();
    base.t_();
    row.mul_(in[0][0]);
    return variable_list{base, row, turned};
  };
  EXPECT_TRUE(autograd::gradcheck(function, {x}));
}

// Makes views of views and writes through them, as `seed` decides. Returns every tensor.
variable_list random_program(unsigned seed, const variable_list& inputs) {
  std::mt19937 random(seed);
  variable_list tensors{seed % 2 == 0 ? inputs[0] * 1 : inputs[0].t() * 1};
  for (int step = 0; step < 6; ++step) {
    const Tensor t = tensors[random() % tensors.size()];
    const int64_t dim = t.dim() > 0 ? static_cast<int64_t>(random() % t.dim()) : 0;
    switch (random() % 4 + (t.dim() > 0 && random() % 2 == 0 ? 4 : 0)) {
      case 0: t.mul_(inputs[1]); break;
      case 1: t.sin_(); break;
      case 2: t.copy_(t.clone().square() + inputs[1]); break;
      case 3: t.add_(tensors[0].sum(), 0.25); break;
      case 4: tensors.push_back(t.select(dim, -1)); break;
      case 5: tensors.push_back(t.slice(dim, t.size(dim) / 2)); break;
      case 6: tensors.push_back(t.slice(dim, 0, 3, 2)); break;
      default: tensors.push_back(t.transpose(0, dim).unsqueeze(0));
    }
  }
  return tensors;
}

TEST(View, RandomChainsOfViewsAndWritesHaveTheRightDerivatives) {
  manual_seed(0);
  const TensorOptions options = dtype(kDouble).requires_grad(true);
  const variable_list inputs{rand({2, 3}, options), rand({}, options)};
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    const auto program = [&](const variable_list& in) { return random_program(seed, in); };
    EXPECT_NO_THROW(autograd::gradcheck(program, inputs));
    if (seed < 10) {
      EXPECT_NO_THROW(autograd::gradgradcheck(program, inputs));
    }
  }
}

TEST(InPlace, WantedLeafMayBeWrittenOnlyWithRecordingOff) {
  const Tensor x = leaf({1, 2});
  EXPECT_ERROR(x.add_(1), "add_", "a leaf");
  EXPECT_ERROR(x[0].zero_(), "zero_", "a view of a leaf");
  const NoGradGuard no_grad;
  EXPECT_VALUES(x.add_(1), 2, 3);
  EXPECT_TRUE(x.is_leaf() && x.requires_grad());
}

TEST(InPlace, ViewWhoseHistoryCannotBeRebuiltIsRefused) {
  const Tensor base = leaf({1, 2}) * 1;
  const Tensor part = base.unbind()[0];
  const Tensor unrecorded = [&] {
    const NoGradGuard no_grad;
    return base[0];
  }();
  EXPECT_ERROR(part.mul_(2), "mul_", "unbind()");
  EXPECT_ERROR(unrecorded.mul_(2), "mul_", "grad mode off");
  EXPECT_VALUES(base, 1, 2);
  base.mul_(2);
  EXPECT_ERROR(part + 1, "add", "unbind()");
  EXPECT_HOLDS(str(part), "grad_fn=<Invalid>");
}

TEST(InPlace, RefusedWriteLeavesTheHistoryAsItWas) {
  const Tensor x = leaf({1, 2});
  const Tensor y = x.exp();
  EXPECT_ERROR(y.add_(ones({3})), "add_");
  EXPECT_EQ(y.grad_fn()->name(), "ExpBackward0");
  y.sum().backward();
  EXPECT_SAME(x.grad(), y);
}

TEST(InPlace, OutFormRefusesAWantedInput) {
  Tensor out = zeros({1}, kDouble);
  EXPECT_ERROR(at::exp_out(out, leaf({1})), "exp", "out=");
  EXPECT_VALUES(out, 0);
}

TEST(Detach, InPlaceMakesALeafButNotOfAView) {
  const Tensor y = leaf({1, 2}) * 2;
  EXPECT_ERROR(y[0].detach_(), "detach_", "view");
  EXPECT_ERROR(y.requires_grad_(false), "requires_grad_", "leaf");
  y.detach_();
  EXPECT_TRUE(y.is_leaf() && !y.requires_grad());
}

TEST(GradMode, GuardsNestAndStayOnTheirThread) {
  const Tensor x = leaf({1});
  const NoGradGuard no_grad;
  {
    const AutoGradMode recording(true);
    EXPECT_TRUE((x * 2).requires_grad());
  }
  EXPECT_FALSE((x * 2).requires_grad());
  on_threads(1, [&](int) { EXPECT_TRUE((x * 2).requires_grad()); });
}

Tensor inference_tensor() {
  const InferenceMode mode;
  return ones({2}, kDouble);
}

TEST(InferenceMode, MakesTensorsWithNoAutogradAtAll) {
  const Tensor x = leaf({1, 2});
  const InferenceMode mode;
  const Tensor y = (x * 2).add_(1);
  EXPECT_VALUES(y, 3, 5);
  EXPECT_TRUE(y.is_inference() && !y.requires_grad() && !y[0].is_view());
  EXPECT_FALSE(y.key_set().has(DispatchKey::AutogradCPU) || x[0].is_inference());
  EXPECT_ERROR(y._version(), "inference");
  const InferenceMode off(false);
  EXPECT_TRUE((x * 2).requires_grad());
}

TEST(InferenceMode, ItsTensorsCanBeReadOutsideButNotWrittenOrSaved) {
  const Tensor made = inference_tensor();
  const Tensor x = leaf({1, 2});
  (x + made).sum().backward();
  EXPECT_VALUES(x.grad(), 1, 1);
  EXPECT_ERROR(x * made, "mul", "inference mode");
  EXPECT_ERROR(made.add_(1), "add_", "inference mode");
  EXPECT_ERROR(made[0].zero_(), "zero_", "inference mode");
  EXPECT_ERROR(made.requires_grad_(), "inference mode");
  EXPECT_VALUES(made, 1, 1);
  EXPECT_FALSE(made.clone().is_inference());
}

TEST(InferenceMode, WriteToAnOrdinaryTensorIsStillCounted) {
  const Tensor y = leaf({1}).exp();
  {
    const InferenceMode mode;
    y.add_(1);
  }
  EXPECT_ERROR(y.backward(), "ExpBackward0", "in place");
}

TEST(InferenceMode, EarlierGraphCanRunBackwardInsideIt) {
  const Tensor x = leaf({1});
  const Tensor y = x * 2;
  const Tensor weight = ones({1}, kDouble);
  {
    const InferenceMode mode;
    y.backward(weight);
  }
  EXPECT_VALUES(x.grad(), 2);
}

}  // namespace
}  // namespace torch::test
