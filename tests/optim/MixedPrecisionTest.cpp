#include <ATen/autocast/Policies.h>
#include <glass/Autocast.h>
#include <glass/GradScaler.h>
#include <tests/support/Support.h>

namespace torch::test {
namespace {

TEST(Autocast, GuardsNestAndPutEverythingBack) {
  const Tensor w = ones({2, 2}, requires_grad());
  {
    const glass::Autocast outer(kCPU);
    EXPECT_EQ(w.mm(w).scalar_type(), kBFloat16);
    {
      const glass::Autocast inner(kCPU, kHalf);
      EXPECT_EQ(w.mm(w).scalar_type(), kHalf);
      const glass::Autocast off(kCPU, std::nullopt, false);
      EXPECT_EQ(w.mm(w).scalar_type(), kFloat);
    }
    const Tensor loss = mse_loss(w.mm(w), w.detach());
    EXPECT_EQ(loss.scalar_type(), kFloat);
    loss.backward();
  }
  EXPECT_SAME(w.grad(), full({2, 2}, 2.0));
  EXPECT_EQ(w.mm(w).scalar_type(), kFloat);
  EXPECT_ERROR(glass::Autocast(kCPU, kFloat), "Half or BFloat16");
  EXPECT_ERROR(glass::Autocast(kMeta), "no autocast on meta");
}

TEST(Autocast, TheCacheEndsWithTheOutermostGuard) {
  const Tensor w = ones({2}, requires_grad());
  Tensor copy;
  {
    const glass::Autocast region(kCPU);
    copy = autocast::cached_cast(kBFloat16, w, kCPU);
    EXPECT_TRUE(autocast::cached_cast(kBFloat16, w, kCPU).is_same(copy));
  }
  EXPECT_EQ(copy.use_count(), 1);
}

TEST(Autocast, TheTraceHasEachCast) {
  const Tensor w = ones({2, 2}, requires_grad());
  const glass::Autocast region(kCPU);
  glass::Trace trace;
  w.mm(w);
  trace.stop();
  Strings casts;
  for (const glass::Event& event : trace.events()) {
    if (event.kind == "cast")
      casts.push_back(str(event.name, " ", event["cached"].truth() ? 1 : 0));
  }
  EXPECT_EQ(casts, (Strings{"aten::mm 0", "aten::mm 1"}));
}

TEST(Autocast, EveryPolicyNamesAnOperator) {
  for (const auto rows : {autocast::impl::cpu_policies(), autocast::impl::accelerator_policies()}) {
    for (const autocast::impl::PolicyRow& row : rows) {
      std::istringstream names{std::string(row.operators)};
      for (std::string name; names >> name;) {
        const size_t dot = std::min(name.find('.'), name.size());
        const std::string overload = dot < name.size() ? name.substr(dot + 1) : "";
        EXPECT_TRUE(Dispatcher::singleton().findSchema({"aten::" + name.substr(0, dot), overload}))
            << name;
      }
    }
  }
}

TEST(GradScaler, SkipsOverflowsThenGrowsAndResumes) {
  const Tensor w = ones({1, 1}, requires_grad());
  optim::SGD sgd({w}, 0.25);
  glass::GradScaler scaler(glass::GradScalerOptions().init_scale(131072).growth_interval(2));
  Values scales, weights;
  for (int step = 0; step < 5; ++step) {
    sgd.zero_grad();
    Tensor loss;
    {
      const glass::Autocast region(kCPU, kHalf);
      loss = ones({1, 1}).mm(w).to(kFloat).sum();
    }
    scaler.scale(loss).backward();
    EXPECT_EQ(scaler.step(sgd), step == 2 || step == 3);
    EXPECT_ERROR(scaler.step(sgd), "already");
    scaler.update();
    std::stringstream file;
    save(scaler, file);
    scaler = glass::GradScaler();
    load(scaler, file);
    scales.push_back(scaler.get_scale());
    weights.push_back(w.item<double>());
  }
  EXPECT_SAME(scales, {65536, 32768, 32768, 65536, 32768});
  EXPECT_SAME(weights, {1, 1, 0.75, 0.5, 0.5});
}

TEST(GradScaler, InsistsOnItsOrder) {
  optim::SGD sgd({leaf({1})}, 1);
  glass::GradScaler scaler;
  EXPECT_ERROR(scaler.step(sgd), "scale(loss)");
  EXPECT_ERROR(scaler.update(), "follow step()");
  scaler.scale(ones({}));
  EXPECT_ERROR(scaler.step(sgd), "no parameter has a gradient");
}

}  // namespace
}  // namespace torch::test
