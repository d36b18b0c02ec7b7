#include <tests/support/Support.h>

namespace torch::test {
namespace {

using namespace optim;
using Plateau = ReduceLROnPlateauScheduler;

struct Schedules : testing::Test {
  double rate() const { return sgd.param_groups()[0].options().get_lr(); }
  // The rate now, and after each of some steps.
  Values follow(LRScheduler&& schedule, int steps) {
    Values rates{rate()};
    while (steps-- > 0) {
      schedule.step();
      rates.push_back(rate());
    }
    return rates;
  }

  SGD sgd{{leaf({1})}, 1};
};

TEST_F(Schedules, StepCutsWhenLibtorchsDoes) {
  EXPECT_SAME(follow(StepLR(sgd, 2, 0.5), 5), {1, 1, 1, 0.5, 0.5, 0.25});
  EXPECT_ERROR(StepLR(sgd, 0), "step_size");
}

TEST_F(Schedules, MultiStepCountsEveryMilestone) {
  EXPECT_SAME(follow(MultiStepLR(sgd, {0, 2, 3, 3}, 0.5), 3), {0.5, 0.5, 0.25, 0.0625});
}

TEST_F(Schedules, ExponentialCutsAtEveryStep) {
  EXPECT_SAME(follow(ExponentialLR(sgd, 0.5), 2), {1, 0.5, 0.25});
}

TEST_F(Schedules, CosineFallsAndClimbsAgain) {
  EXPECT_SAME(follow(CosineAnnealingLR(sgd, 3, 0.2), 7), {1, 0.8, 0.4, 0.2, 0.4, 0.8, 1, 0.8},
              1e-9);
}

TEST_F(Schedules, LambdaScalesTheFirstRateAndResumes) {
  const auto factor = [](unsigned step) { return 2.0 + step; };
  LambdaLR first(sgd, factor);
  first.step();
  std::stringstream file;
  save(first, file);
  LambdaLR second(sgd, factor);
  load(second, file);
  EXPECT_SAME(follow(std::move(second), 2), {3, 4, 5});
}

TEST_F(Schedules, PlateauWaitsRestsAndResumes) {
  const auto make = [&] {
    return Plateau(sgd, Plateau::min, 0.5, 1, 0.1, Plateau::rel, 1, {0.2F});
  };
  Values rates;
  std::stringstream file;
  save(make(), file);
  for (const float loss : {5.F, 4.F, 3.9F, 3.8F, 3.7F, 3.7F, 3.7F, 1.F, 1.F, 1.F, 1.F}) {
    Plateau schedule = make();
    load(schedule, file);
    schedule.step(loss);
    file = {};
    save(schedule, file);
    rates.push_back(rate());
  }
  EXPECT_SAME(rates, {1, 1, 1, 0.5, 0.5, 0.5, 0.25, 0.25, 0.25, 0.2, 0.2}, 1e-7);
}

}  // namespace
}  // namespace torch::test
