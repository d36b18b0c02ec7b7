// The answers' many cases are in tests/python/tracing. These see that each can be asked in C++.
#include <glass/Explain.h>
#include <tests/trace/Events.h>

namespace torch::test {
namespace {

TEST(Answers, ExplainShowsCountsBaseAndHistory) {
  const Tensor base = leaf({1, 2, 3, 4}).exp();
  const Tensor view = base.slice(0, 1, 4, 2);
  const std::vector<Tensor> more(2, view);
  EXPECT_HOLDS(glass::explain(view), "owned by 3 handles", "strides   [2], not contiguous",
               "elements 1 to 3 of 4", "Base: a Double[4]", "AutogradCPU",
               "  SliceBackward0\n    ExpBackward0, which saved result: Double[4] in 32 bytes\n");
  EXPECT_HOLDS(glass::explain(Tensor()), "undefined");
}

TEST(Answers, GraphHasEachNodeOnceAndKeepsNothingAlive) {
  const Tensor x = leaf({1, 2});
  const glass::Graph graph = glass::graph((x * x).sum(), {{"x", x}});
  EXPECT_HOLDS(graph.dot(), "MulBackward0\\n", "self: Double[2]", "label=\"x\\n",
               "n2 -> n3;\n  n2 -> n3;");
  EXPECT_HOLDS(graph.svg(), "<svg", ">SumBackward0</text>");
  EXPECT_EQ(x.use_count(), 1);
  EXPECT_ERROR(glass::graph(ones({2})), "does not require a gradient");
}

TEST(Answers, TraceAnswersItsFourQuestions) {
  const Tensor x = counting({2, 3}).requires_grad_();
  const Tensor half = ones({}, kHalf);
  glass::Trace trace;
  Tensor hidden = x.t().reshape({6}).exp();
  glass::label(hidden, "hidden");
  const Tensor loss = (hidden * half).sum();
  hidden.reset();
  trace.stop();
  EXPECT_HOLDS(trace.copies(), "24 bytes in aten::reshape", "fits its strides [1, 3]");
  EXPECT_HOLDS(trace.why_dtype(loss), "the Float tensor beat the Half 0-dim tensor");
  EXPECT_HOLDS(trace.who_holds("hidden"), "ExpBackward0 saved it as `result`, in the graph of");
  EXPECT_HOLDS(trace.saved_memory(), "24 bytes in storage", "\"hidden\"", "of ExpBackward0");
  EXPECT_RAISES(ValueError, trace.why_dtype(ones({7})), "has not seen this Float[7]");
}

// Three layers, of which the middle one multiplies its result by `gain`.
struct Stack : nn::Module {
  explicit Stack(double middle_gain) : gain(middle_gain) {
    manual_seed(0);
    for (const char* name : {"first", "middle", "last"})
      layers.push_back(register_module(name, nn::Linear(4, 4)));
  }

  Tensor forward(const Tensor& x) { return layers[2](layers[1](layers[0](x)).mul(gain).exp()); }

  double gain;
  std::vector<nn::Linear> layers;
};

glass::SavedTrace one_step(double gain) {
  Stack stack(gain);
  optim::SGD optimizer(stack.parameters(), 0.1);
  const Tensor x = ones({2, 4});
  const glass::Trace trace({.values = true});
  const Tensor loss = stack.forward(x).sum();
  loss.backward();
  optimizer.step();
  static_cast<void>(loss.item<double>());
  return trace;
}

TEST(Answers, TrainingRunIsQuestioned) {
  const glass::SavedTrace sound = one_step(1);
  EXPECT_TRUE(sound.first_nan().findings.empty());
  EXPECT_HOLDS(one_step(1e9).first_nan().text(), "aten::exp", "made an infinity");
  EXPECT_HOLDS(sound.peak_memory().summary, "240 bytes of parameters");
  EXPECT_HOLDS(sound.first_difference(one_step(1)).summary, "bit for bit");
  EXPECT_HOLDS(sound.first_difference(one_step(1.01)).findings.at(0).text, "aten::mul", "1.01");
  EXPECT_HOLDS(sound.slowdowns().json(), R"("kind":"read")", "aten::item");
  EXPECT_RAISES(ValueError, sound.checkpoint_savings("h.*"), "no module called");
  EXPECT_ERROR(glass::SavedTrace("/no/such/trace.json"), "/no/such/trace.json");
}

TEST(Answers, ChangedSavedTensorNamesBothOperatorsWithoutATrace) {
  const Tensor y = leaf({1, 2}).exp();
  y[0].mul_(2);
  EXPECT_ERROR(y.sum().backward(), "aten::exp saved for ExpBackward0", ", by aten::mul_");
}

}  // namespace
}  // namespace torch::test
