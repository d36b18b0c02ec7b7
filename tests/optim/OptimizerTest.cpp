#include <tests/support/Support.h>

namespace torch::test {
namespace {

using namespace optim;
using Parameters = std::vector<Tensor>;

// The steps `[begin, end)`, of which the second parameter sits out the first two.
Tensor descend(Optimizer& optimizer, int begin, int end) {
  const Parameters& p = optimizer.parameters();
  for (int step = begin; step < end; ++step) {
    optimizer.zero_grad();
    Tensor loss = (p[0] * (step + 1)).sin().sum();
    if (step >= 2) loss = loss + p[1].square().sum();
    loss.backward();
    optimizer.step();
  }
  return cat(p).detach();
}

// `expected` is where Python's PyTorch arrives.
template <class Kind, class Options>
void expect_steps(const Options& options, const Values& expected) {
  Kind first(Parameters{leaf({1, -2}), leaf({3})}, options);
  const Values halfway = values_of(descend(first, 0, 3));
  std::stringstream file;
  save(first, file);
  EXPECT_SAME(values_of(descend(first, 3, 6)), expected, 1e-8);

  Kind second(Parameters{leaf({halfway[0], halfway[1]}), leaf({halfway[2]})}, Options(9));
  load(second, file);
  EXPECT_TRUE(static_cast<Options&>(second.param_groups()[0].options()) == options);
  EXPECT_FALSE(Options(9) == options);
  EXPECT_SAME(values_of(descend(second, 3, 6)), expected, 1e-8);
}

TEST(Optimizers, TakePyTorchsStepsAndResumeFromAFile) {
  expect_steps<SGD>(SGDOptions(0.1).momentum(0.9).dampening(0.3).weight_decay(0.1),
                    {0.889362816, -1.16738076, -0.578268379});
  expect_steps<Adam>(AdamOptions(0.1).betas({0.3, 0.5}).eps(0.01).weight_decay(0.2).amsgrad(true),
                     {0.939497238, -1.8064733, 2.60306862});
  expect_steps<AdamW>(AdamWOptions(0.1).weight_decay(0.3).maximize(true),
                      {0.569451949, -1.83630702, 3.03830668});
  expect_steps<RMSprop>(
      RMSpropOptions().alpha(0.8).momentum(0.5).centered(true).weight_decay(0.1).eps(0.01),
      {1.02157148, -1.92194536, 2.86747881});
  expect_steps<Adagrad>(
      AdagradOptions(0.3).lr_decay(0.2).weight_decay(0.1).initial_accumulator_value(2).eps(0.01),
      {0.919342719, -1.71048633, 2.34551335});
  expect_steps<Adadelta>(AdadeltaOptions(0.5).rho(0.6).eps(0.01).weight_decay(0.1),
                         {0.883116956, -1.7996884, 2.64354787});
}

TEST(Optimizers, GiveTheSameOnAnyNumberOfThreads) {
  const auto after_a_step = [](int threads, ScalarType dtype) {
    const ThreadCount count(threads);
    const Tensor x = linspace(-1, 1, 50'001).to(dtype);
    x.mutable_grad() = x.flip(0);
    AdamW({x}, AdamWOptions(0.1).eps(0.1)).step();
    return x;
  };
  for (const ScalarType dtype : kRealDtypes) {
    EXPECT_TRUE(after_a_step(1, dtype).equal(after_a_step(3, dtype)));
  }
}

TEST(Optimizers, LoadWhatLibtorchPythonAndOurFirstVersionSaved) {
  for (const char* name : {"/libtorch_adam.pt", "/python_adam.pt", "/glass01_adam.pt"}) {
    const Parameters p{leaf({1, 1}), leaf({1, 1, 1}), leaf({1})};
    Adam adam(p, 0.7);
    load(adam, OPTIM_FIXTURES + std::string(name));
    EXPECT_EQ(adam.state().size(), 2);
    (p[0].square().sum() + p[1].sum()).backward();
    adam.step();
    EXPECT_ABOUT(cat(p), 0.90007472, 0.90007472, 0.9, 0.9, 0.9, 1);
  }
}

TEST(Optimizers, AFileThatDoesNotFitChangesNothing) {
  const std::string file = OPTIM_FIXTURES "/python_adam.pt";
  Adam misshapen({leaf({1, 1}), leaf({1}), leaf({1})}, 0.7);
  EXPECT_ERROR(load(misshapen, file), "python_adam.pt", "exp_avg", "[3]", "[1]");
  EXPECT_EQ(misshapen.param_groups()[0].options().get_lr(), 0.7);
  EXPECT_TRUE(misshapen.state().empty());
  Adam shorter(Parameters{leaf({1, 1})});
  EXPECT_ERROR(load(shorter, file), "3 parameters in group 0", "has 1");
  SGD other(misshapen.parameters(), 0.1);
  EXPECT_ERROR(load(other, file), "`momentum`", "another kind");
}

TEST(Optimizers, AGroupInheritsTheSettingsThatItLeftAlone) {
  std::vector<OptimizerParamGroup> groups;
  groups.emplace_back(Parameters{leaf({1})}, std::make_unique<AdamOptions>(AdamOptions().eps(0.1)));
  const AdamOptions defaults = AdamOptions(0.5).weight_decay(0.25).betas({0.5, 0.6});
  const Adam adam(groups, defaults);
  EXPECT_TRUE(static_cast<AdamOptions&>(adam.param_groups()[0].options()) ==
              AdamOptions(defaults).eps(0.1));
}

TEST(Optimizers, RefuseBadSettingsAndParameters) {
  const Parameters p{leaf({1})};
  EXPECT_ERROR(Adam(p, AdamOptions().betas({0.9, 1})), "Adam", "betas");
  EXPECT_ERROR(AdamW(p, AdamWOptions().eps(-1)), "AdamW", "eps", "-1");
  EXPECT_ERROR(Adadelta(p, AdadeltaOptions().rho(2)), "rho");
  Adam mixed(p);
  mixed.add_param_group({{leaf({1})}, std::make_unique<SGDOptions>(1)});
  EXPECT_ERROR(mixed.step(), "another optimizer");
  const Tensor expanded = ones({1}).expand({3});
  expanded.mutable_grad() = ones({3});
  EXPECT_THROW(SGD({expanded}, 1).step(), c10::Error);
  EXPECT_VALUES(expanded, 1, 1, 1);
}

struct CountingOptions : OptimizerCloneableOptions<CountingOptions> {
  void serialize(serialize::OutputArchive& /*archive*/) const override {}
  void serialize(serialize::InputArchive& /*archive*/) override {}
};

struct Count : OptimizerCloneableParamState<Count> {
  void serialize(serialize::OutputArchive& archive) const override { archive.write("n", n); }
  void serialize(serialize::InputArchive& archive) override { archive.read("n", n); }
  IValue n;
};

struct Counting : Optimizer {
  explicit Counting(const Tensor& x) : Optimizer({x}, std::make_unique<CountingOptions>()) {}
  Tensor step(LossClosure /*closure*/ = nullptr) override { return {}; }
  void load(serialize::InputArchive& archive) override {
    optim::serialize<Count, CountingOptions>(archive, *this);
  }
};

TEST(Optimizers, OfOnesOwnSaveTheirState) {
  const Tensor x = leaf({1});
  Counting first(x), second(x);
  auto count = std::make_unique<Count>();
  count->n = 7;
  first.state()[x.unsafeGetTensorImpl()] = std::move(count);
  std::stringstream file;
  save(first, file);
  load(second, file);
  EXPECT_EQ(dynamic_cast<Count&>(*second.state().at(x.unsafeGetTensorImpl())).n.toInt(), 7);
  EXPECT_ERROR(StepLR(second, 1).step(), "CountingOptions", "get_lr");
}

}  // namespace
}  // namespace torch::test
