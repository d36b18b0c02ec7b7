#include <tests/support/Support.h>

namespace torch::test {
namespace {

using autograd::AnomalyMode;
using autograd::DetectAnomalyGuard;

// Its gradient at the divisor is 0 times infinity.
Tensor unlucky(const Tensor& divisor) { return ones({1}, kDouble).div(divisor) * 0; }

const char* current_site = "";

class Anomaly : public testing::Test {
 protected:
  Anomaly() {
    autograd::impl::set_anomaly_site_capture([] { return std::string(current_site); });
  }
  ~Anomaly() override { autograd::impl::set_anomaly_site_capture(nullptr); }

  Tensor zero_ = leaf({0});
};

TEST_F(Anomaly, WhenOffNaNPassesAndNodesKeepNothing) {
  const Tensor y = unlucky(zero_);
  EXPECT_EQ(y.grad_fn()->hooks(), nullptr);
  y.backward();
  EXPECT_VALUES(zero_.grad(), kNaN);
}

TEST_F(Anomaly, NamesTheNodeAndOutputThatFirstGaveNaN) {
  const DetectAnomalyGuard guard;
  EXPECT_ERROR(unlucky(zero_ + 0).backward(), "NaN", "output 1", "DivBackward0");
  EXPECT_FALSE(zero_.grad().defined());
}

TEST_F(Anomaly, InfinityAndMetaAreNoAnomalies) {
  const DetectAnomalyGuard guard;
  zero_.sqrt().backward();
  EXPECT_VALUES(zero_.grad(), kInf);
  EXPECT_NO_THROW(ones({1}, device(kMeta).requires_grad(true)).exp().backward());
}

TEST_F(Anomaly, AnyBackwardErrorSaysWhereItsNodeWasRecorded) {
  const DetectAnomalyGuard guard(/*check_nan=*/false);
  EXPECT_NO_THROW(unlucky(zero_).backward());
  current_site = "line 1";
  const Tensor y = zero_.exp();
  current_site = "line 2";
  EXPECT_ERROR(y.add_(1).backward(), "in place", "ExpBackward0, which was recorded at:\nline 1");
}

TEST_F(Anomaly, ForeignExceptionIsAccompaniedByAWarning) {
  const DetectAnomalyGuard guard;
  current_site = "line 3";
  const Tensor y = zero_.exp();
  y.register_hook([](const Tensor&) { throw std::runtime_error("foreign"); });
  Warnings warnings;
  EXPECT_RAISES(std::runtime_error, y.backward(), "foreign");
  EXPECT_HOLDS(warnings.texts.at(0), "ExpBackward0", "line 3");
}

TEST_F(Anomaly, ModeLastsUntilTheLastGuardEnds) {
  auto first = std::make_unique<DetectAnomalyGuard>();
  auto second = std::make_unique<DetectAnomalyGuard>();
  first.reset();
  on_threads(1, [](int) { EXPECT_TRUE(AnomalyMode::is_enabled()); });
  second.reset();
  EXPECT_FALSE(AnomalyMode::is_enabled());
}

TEST_F(Anomaly, GuardRestoresWhatWasSetByHand) {
  AnomalyMode::set_enabled(true, /*check_nan=*/false);
  {
    const DetectAnomalyGuard guard;
  }
  EXPECT_TRUE(AnomalyMode::is_enabled() && !AnomalyMode::should_check_nan());
  AnomalyMode::set_enabled(false);
}

}  // namespace
}  // namespace torch::test
