// tests/programs/libtorch/Idioms.cpp compares many more runs with libtorch's.
#include <tests/support/Support.h>

namespace torch::test {
namespace {

using optim::LBFGS;
using optim::LBFGSOptions;

const LBFGSOptions& searching() {
  static const auto options =
      LBFGSOptions().max_iter(3).history_size(2).line_search_fn("strong_wolfe");
  return options;
}

optim::Optimizer::LossClosure valley(const Tensor& x) {
  return [x] {
    x.mutable_grad() = Tensor();
    Tensor loss = (1 - x[0]).square() + 100 * (x[1] - x[0].square()).square();
    loss.backward();
    return loss;
  };
}

TEST(Lbfgs, FindsTheEndOfRosenbrocksValleyAndStaysThere) {
  const Tensor x = leaf({-1.2, 1});
  LBFGS optimizer({x}, LBFGSOptions(searching()).max_iter(100).history_size(10));
  EXPECT_ABOUT(optimizer.step(valley(x)), 24.2);
  optimizer.step(valley(x));
  EXPECT_SAME(values_of(x), Values{1, 1}, 1e-4);
}

TEST(Lbfgs, ResumesFromItsOwnFileAndThoseOfLibtorchAndPython) {
  const Tensor x = leaf({-1.2, 1});
  LBFGS first({x}, searching());
  first.step(valley(x));
  first.step(valley(x));
  EXPECT_ABOUT(x, -1.02887953483, 1.06550295168);
  std::stringstream saved;
  save(first, saved);

  for (const std::string file : {"", "/libtorch_lbfgs.pt", "/python_lbfgs.pt"}) {
    SCOPED_TRACE(file);
    const Tensor y = x.detach().clone().requires_grad_();
    LBFGS resumed({y});
    file.empty() ? load(resumed, saved) : load(resumed, OPTIM_FIXTURES + file);
    EXPECT_TRUE(static_cast<LBFGSOptions&>(resumed.param_groups()[0].options()) ==
                LBFGSOptions(searching()).max_eval(3));
    resumed.step(valley(y));
    EXPECT_ABOUT(y, -1.0197614762, 1.03410750314);
  }
}

TEST(Lbfgs, AFileThatDoesNotFitChangesNothing) {
  LBFGS optimizer({leaf({1, 2, 3})}, 0.5);
  EXPECT_ERROR(load(optimizer, OPTIM_FIXTURES "/libtorch_lbfgs.pt"), "`d`", "3 elements");
  EXPECT_TRUE(optimizer.state().empty());
  EXPECT_EQ(optimizer.param_groups()[0].options().get_lr(), 0.5);
}

TEST(Lbfgs, AClosureThatThrowsDuringASearchLeavesTheParametersAlone) {
  const Tensor x = leaf({-1.2, 1});
  LBFGS optimizer({x}, searching());
  int calls = 0;
  const auto failing = [&] {
    TORCH_CHECK(++calls < 2, "no more");
    return valley(x)();
  };
  EXPECT_ERROR(optimizer.step(failing), "no more");
  EXPECT_VALUES(x, -1.2, 1);
  EXPECT_TRUE(GradMode::is_enabled());
}

TEST(Lbfgs, ASearchBacksAwayFromALossThatIsNaN) {
  const Tensor x = leaf({3});
  LBFGS optimizer({x}, LBFGSOptions(searching()).lr(20).max_iter(50));
  optimizer.step([&] {
    optimizer.zero_grad();
    Tensor loss = (x - x.log()).sum();
    loss.backward();
    return loss;
  });
  EXPECT_SAME(values_of(x), Values{1}, 1e-3);
}

TEST(Lbfgs, RefusesSettingsThatItCannotUse) {
  const Tensor x = leaf({1, 2});
  EXPECT_ERROR(LBFGS({x}).step(nullptr), "closure");
  EXPECT_ERROR(LBFGS({x}, -1), "lr");
  EXPECT_ERROR(LBFGS({x}, LBFGSOptions().history_size(0)), "history_size");
  EXPECT_ERROR(LBFGS({x}, LBFGSOptions().line_search_fn("armijo")).step(valley(x)), "armijo");
  const std::vector<optim::OptimizerParamGroup> groups{std::vector{x}, std::vector{leaf({1})}};
  EXPECT_ERROR(LBFGS(groups), "one group");
}

}  // namespace
}  // namespace torch::test
