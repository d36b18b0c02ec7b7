#include <tests/support/Support.h>

namespace torch::test {
namespace {

using autograd::AutogradContext;
using autograd::variable_list;

struct Power : autograd::Function<Power> {
  static Tensor forward(AutogradContext* ctx, const Tensor& x, int64_t n) {
    EXPECT_FALSE(GradMode::is_enabled());
    ctx->save_for_backward({x});
    ctx->saved_data["n"] = n;
    return x.pow(n);
  }
  static variable_list backward(AutogradContext* ctx, const variable_list& grads) {
    const int64_t n = ctx->saved_data["n"].toInt();
    return {grads[0] * n * ctx->get_saved_variables()[0].pow(n - 1), Tensor()};
  }
};

// A function whose two steps each test writes for itself.
struct Scripted : autograd::Function<Scripted> {
  using Step = std::function<variable_list(AutogradContext*, const variable_list&)>;
  static inline Step on_forward;
  static inline Step on_backward;

  static variable_list forward(AutogradContext* ctx, TensorList inputs) {
    return on_forward(ctx, inputs.vec());
  }
  static variable_list backward(AutogradContext* ctx, const variable_list& grads) {
    return on_backward(ctx, grads);
  }
  static variable_list run(const variable_list& inputs, Step forward, Step backward) {
    on_forward = std::move(forward);
    on_backward = std::move(backward);
    return apply(TensorList(inputs));
  }
};

using Context = AutogradContext*;
using List = const variable_list&;

variable_list as_they_are(Context, List tensors) { return tensors; }
variable_list doubled(Context, List tensors) { return {tensors[0] * 2}; }

TEST(CustomFunction, AResultPrintsTheWholeNameOfItsNode) {
  const std::string text = str(Power::apply(torch::ones(1).requires_grad_(), 2));
  EXPECT_HOLDS(text, "grad_fn=<CppNode<");
  EXPECT_HOLDS(text, "::Power>>)");
}

TEST(CustomFunction, LeavesOneNodeWithItsOwnDerivative) {
  const Tensor x = leaf({2});
  const Tensor y = Power::apply(x, 3);
  EXPECT_HOLDS(y.grad_fn()->name(), "CppNode<", "Power>");
  y.backward();
  EXPECT_VALUES(x.grad(), 12);
  EXPECT_ERROR(y.backward(), "Power", "retain_graph");
  EXPECT_TRUE(autograd::gradgradcheck([](List in) { return Power::apply(in[0], 3); }, {x}));
}

TEST(CustomFunction, RecordsNothingWhenNoGradientIsWanted) {
  EXPECT_FALSE(Power::apply(ones({1}), 2).requires_grad());
  const NoGradGuard no_grad;
  EXPECT_FALSE(Power::apply(leaf({1}), 2).requires_grad());
}

TEST(CustomFunction, SavedTensorsAreVersionChecked) {
  const Tensor input = leaf({2}) * 1;
  const Tensor y = Power::apply(input, 3);
  input.add_(1);
  EXPECT_ERROR(y.backward(), "Power", "in place");
}

TEST(CustomFunction, SavedResultKeepsItsHistoryAndMakesNoCycle) {
  const auto exp = [](List inputs) {
    return Scripted::run(
        inputs,
        [](Context ctx, List in) -> variable_list {
          const Tensor result = in[0].exp();
          ctx->save_for_backward({result});
          return {result};
        },
        [](Context ctx, List g) -> variable_list {
          return {g[0] * ctx->get_saved_variables()[0]};
        });
  };
  const Tensor x = leaf({0.5});
  EXPECT_TRUE(autograd::gradgradcheck(exp, {x}));
  EXPECT_EQ(x.use_count(), 1);
}

TEST(CustomFunction, ReturningAnInputGivesAViewAndLeavesTheInputAlone) {
  const Tensor x = leaf({1});
  const Tensor y = Scripted::run({x}, as_they_are, doubled)[0];
  EXPECT_TRUE(x.is_leaf() && y.is_alias_of(x));
  EXPECT_ERROR(y.add_(1), "custom Function");
  y.backward();
  EXPECT_VALUES(x.grad(), 2);
}

TEST(CustomFunction, UnusedResultsGetZerosUnlessItDeclines) {
  for (const bool materialize : {true, false}) {
    const auto forward = [&](Context ctx, List in) -> variable_list {
      ctx->set_materialize_grads(materialize);
      return {in[0] * 1, in[0].expand({3}) * 1};
    };
    Tensor second = ones({1});
    const auto backward = [&](Context, List grads) -> variable_list {
      second = grads[1];
      return {grads[0]};
    };
    Scripted::run({leaf({1})}, forward, backward)[0].backward();
    EXPECT_SAME(second, materialize ? zeros({3}, kDouble) : Tensor());
  }
}

TEST(CustomFunction, KnowsWhichGradientsAreNeededAndWhichResultsHaveNone) {
  const auto forward = [](Context ctx, List in) {
    variable_list results{in[0].sign(), in[0] + in[1], in[0].argmax()};
    ctx->mark_non_differentiable({results[0]});
    return results;
  };
  std::string needed;
  const auto backward = [&](Context ctx, List grads) -> variable_list {
    needed = str(ctx->needs_input_grad(0), ctx->needs_input_grad(1), ctx->needs_input_grad(2));
    return {grads[1], Tensor(), Tensor()};
  };
  const Tensor x = leaf({1});
  const variable_list results = Scripted::run({x, ones({1}), leaf({1})}, forward, backward);
  EXPECT_FALSE(results[0].requires_grad() || results[2].requires_grad());
  autograd::grad({results[1]}, {x});
  EXPECT_EQ(needed, "100");
}

variable_list double_in_place(Context ctx, List in) {
  ctx->mark_dirty({in[0]});
  return {in[0].mul_(2)};
}

TEST(CustomFunction, DirtyInputGetsANewHistoryEvenThroughAView) {
  const Tensor x = leaf({1, 2});
  const Tensor y = x * 1;
  EXPECT_TRUE(Scripted::run({y}, double_in_place, doubled)[0].is_same(y));
  Scripted::run({y[1]}, double_in_place, doubled);
  y.sum().backward();
  EXPECT_VALUES(x.grad(), 2, 4);
  EXPECT_ERROR(Scripted::run({x}, double_in_place, doubled), "a leaf");
}

TEST(CustomFunction, DirtyViewHasASecondDerivativeThroughWhatItSaved) {
  const auto function = [](List inputs) {
    Tensor base = inputs[0] * 1;
    Scripted::run(
        {base[1]},
        [](Context ctx, List in) {
          ctx->mark_dirty({in[0].exp_()});
          ctx->save_for_backward(in);
          return in;
        },
        [](Context ctx, List g) -> variable_list {
          return {g[0] * ctx->get_saved_variables()[0]};
        });
    return base;
  };
  const Tensor x = leaf({0.5, 1});
  EXPECT_TRUE(autograd::gradgradcheck(function, {x}));
  EXPECT_EQ(x.use_count(), 1);
}

TEST(CustomFunction, WrongGradientsAreRefusedWithItsName) {
  const auto returning = [](const variable_list& gradients) {
    Scripted::run({leaf({1, 2})}, doubled, [=](Context, List) { return gradients; })[0]
        .sum()
        .backward();
  };
  EXPECT_ERROR(returning({}), "Scripted", "0 gradients", "1 arguments");
  EXPECT_ERROR(returning({ones({2}), ones({2})}), "Scripted", "2 gradients");
  EXPECT_ERROR(returning({ones({3})}), "Scripted", "[3]", "[2]");
  EXPECT_ERROR(returning({ones({2}, kMeta)}), "Scripted", "meta");
}

TEST(CustomFunction, BackwardMayRunAPassOfItsOwn) {
  const Tensor x = leaf({3});
  const auto recompute = [&x](Context, List grads) {
    const AutoGradMode recording(true);
    const Tensor again = x.detach().requires_grad_();
    return autograd::grad({again * again}, {again}, grads);
  };
  const auto square = [](Context, List in) -> variable_list { return {in[0] * in[0]}; };
  (Scripted::run({x * 1}, square, recompute)[0] * 10).backward();
  EXPECT_VALUES(x.grad(), 60);
}

// Doubles its input, and claims the derivative that `backward` gives.
autograd::GradCheckFunction doubling_with(const Scripted::Step& backward) {
  return [=](List in) { return Scripted::run({in.back()}, doubled, backward); };
}

TEST(GradCheck, PassesRightGradientsAndLeavesTheInputsAsTheyWere) {
  const Tensor matrix = counting({3, 4}, kDouble).slice(1, 0, 4, 2).requires_grad_();
  const Tensor vector = leaf({0.1, 0.7});
  const auto function = [](List in) -> variable_list {
    return {in[0].mv(in[2]).sin(), in[0].t(), in[1], in[2].argmax()};
  };
  EXPECT_TRUE(autograd::gradcheck(function, {matrix, ones({2}), vector}));
  EXPECT_TRUE(autograd::gradgradcheck(function, {matrix, ones({2}), vector}));
  EXPECT_VALUES(vector, 0.1, 0.7);
  EXPECT_TRUE(vector._version() == 0 && !vector.grad().defined());
}

TEST(GradCheck, NamesTheElementThatIsWrong) {
  const auto wrong = doubling_with(
      [](Context, List g) -> variable_list { return {g[0] * tensor({2.0, 3.0}, kDouble)}; });
  const variable_list inputs{leaf({0}), leaf({1, 2})};
  EXPECT_ERROR(autograd::gradcheck(wrong, inputs), "gradcheck", "output 0 at [1]", "input 1 at [1]",
               "3 by autograd", "2 by finite differences");
  EXPECT_FALSE(autograd::gradcheck(wrong, inputs, {.raise_exception = false}));
  EXPECT_TRUE(autograd::gradcheck(wrong, inputs, {.rtol = 0.6}));
}

TEST(GradCheck, CatchesAGradientThatIsIgnoredLostOrNaN) {
  const auto constant = [](double value) {
    return doubling_with([=](Context, List) -> variable_list { return {full({1}, value)}; });
  };
  EXPECT_ERROR(autograd::gradcheck(constant(2), {leaf({1})}), "1 by autograd");
  EXPECT_ERROR(autograd::gradcheck(constant(kNaN), {leaf({1})}), "nan by autograd");
  EXPECT_ERROR(autograd::gradcheck([](List in) { return in[0].detach(); }, {leaf({1})}),
               "0 by autograd");
}

TEST(GradCheck, SecondOrderCatchesABackwardThatIsNotDifferentiable) {
  const auto cut =
      doubling_with([](Context, List g) -> variable_list { return {g[0].detach() * 2}; });
  EXPECT_TRUE(autograd::gradcheck(cut, {leaf({1})}));
  EXPECT_ERROR(autograd::gradgradcheck(cut, {leaf({1})}), "gradgradcheck", "gradient of input 0",
               "grad_output 0");
}

TEST(GradCheck, ReachesAModulesParameters) {
  nn::Linear layer(2, 2);
  layer->to(kDouble);
  const auto function = [&](List) { return layer(ones({2}, kDouble)).tanh(); };
  EXPECT_TRUE(autograd::gradcheck(function, layer->parameters()));
}

TEST(GradCheck, RefusesWhatItCannotCheck) {
  const auto same = [](List in) { return in[0]; };
  const Tensor x = leaf({1});
  EXPECT_RAISES(ValueError, autograd::gradcheck(same, {ones({1})}), "nothing to check");
  EXPECT_RAISES(ValueError, autograd::gradcheck(same, {x}, {.eps = 0}), "eps (0)");
  EXPECT_RAISES(ValueError, autograd::gradgradcheck(same, {x}, {x, x}), "2 grad_outputs");
  EXPECT_ERROR(autograd::gradcheck(same, {x.expand({2})}), "input 0 is expanded");
  EXPECT_ERROR(autograd::gradcheck([](List in) { return in[0].masked_select(in[0] > 1); }, {x}),
               "sizes of the results change");
  Warnings warnings;
  autograd::gradcheck(same, {ones({1}, requires_grad())}, {.raise_exception = false});
  EXPECT_HOLDS(warnings.texts.at(0), "Float", "Double");
}

TEST(GradCheck, PutsAnInputBackWhenTheFunctionThrows) {
  const Tensor x = leaf({1});
  const auto fragile = [](List in) {
    TORCH_CHECK(in[0].item<double>() == 1, "moved");
    return in[0];
  };
  EXPECT_ERROR(autograd::gradcheck(fragile, {x}), "moved");
  EXPECT_VALUES(x, 1);
}

}  // namespace
}  // namespace torch::test
