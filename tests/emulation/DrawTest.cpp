// Random numbers. They are not the CPU's, so these check known answers and distributions.
#include <ATen/native/cuda/Kernels.h>
#include <ATen/native/cuda/Philox.h>
#include <ATen/native/random/DeviceDraw.h>
#include <tests/emulation/Emulated.h>

namespace torch::test {
namespace {

using at::native::Distribution;
using at::native::DrawProblem;
using at::native::DrawSettings;
using Words = std::vector<uint32_t>;

Words scrambled(at::native::cuda::FourWords counter, uint64_t key) {
  const auto words = at::native::cuda::philox(counter, key);
  return {std::begin(words.at), std::end(words.at)};
}

// The vectors that its authors publish with Random123.
TEST(Philox, GivesTheKnownAnswers) {
  EXPECT_EQ(scrambled({}, 0), (Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(scrambled({{~0U, ~0U, ~0U, ~0U}}, ~uint64_t{0}),
            (Words{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
  EXPECT_EQ(scrambled({{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}}, 0x299f31d0a4093822),
            (Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

Tensor drawn(Tensor into, Distribution kind, const DrawSettings& settings, uint64_t seed = 1) {
  const Emulated emulated;
  return at::native::draw_on_device(into, kind, settings, at::detail::createCPUGenerator(seed));
}

// The widest gap between the share of values below a point and the share that should be.
double misfit(const Tensor& values, function_ref<Tensor(const Tensor&)> share_below) {
  const Tensor sorted = std::get<0>(values.to(kDouble).sort());
  return (share_below(sorted) - torch::linspace(0, 1, values.numel())).abs().max().item<double>();
}

TEST(Draw, FollowsEachDistribution) {
  for (const ScalarType dtype : kRealDtypes) {
    SCOPED_TRACE(dtype);
    const auto fresh = [&] { return torch::full({10001}, kNaN, dtype); };
    const Tensor uniform = drawn(fresh(), Distribution::Uniform, {-1, 3});
    EXPECT_LT(misfit(uniform, [](const Tensor& x) { return (x + 1) / 4; }), 0.02);
    EXPECT_TRUE(((uniform >= -1) & (uniform < 3)).all().item<bool>());

    const Tensor normal = (drawn(fresh(), Distribution::Normal, {1, 2}).to(kDouble) - 1) / 2;
    EXPECT_LT(misfit(normal, [](const Tensor& x) { return (-x / std::sqrt(2)).erfc() / 2; }), 0.02);
    for (const int lag : {1, 2, 4})
      EXPECT_NEAR((normal * normal.roll(lag)).mean().item<double>(), 0, 0.04);

    const Tensor waits = drawn(fresh(), Distribution::Exponential, {2});
    EXPECT_LT(misfit(waits, [](const Tensor& x) { return 1 - (-2 * x).exp(); }), 0.02);
    EXPECT_NEAR(drawn(fresh(), Distribution::Bernoulli, {0.3}).mean(kDouble).item<double>(), 0.3,
                0.02);
  }
}

TEST(Draw, FillsOtherDtypesAndStridedTensors) {
  EXPECT_VALUES(drawn(torch::zeros({3}, kBool), Distribution::Bernoulli, {1}), 1, 1, 1);
  EXPECT_VALUES(drawn(torch::ones({3}, kInt), Distribution::Bernoulli, {0}), 0, 0, 0);

  const Tensor pairs = torch::full({5000, 2}, 9, kChar);
  drawn(pairs.select(1, 0), Distribution::Integers, {.lowest = -2, .range = 5});
  for (int value = -2; value <= 2; ++value)
    EXPECT_NEAR((pairs == value).sum().item<double>(), 1000, 120);
  EXPECT_EQ((pairs == 9).sum().item<int64_t>(), 5000);

  const Tensor any =
      drawn(torch::empty({1000}, kLong), Distribution::Integers, {.lowest = INT64_MIN});
  EXPECT_NEAR((any < 0).sum().item<double>(), 500, 60);
}

TEST(Draw, DependsOnlyOnTheSeedAndThePosition) {
  const auto at_offset = [](int64_t count, uint64_t seed, uint64_t offset) {
    Tensor values = torch::empty({count}, kDouble);
    at::native::cuda::draw(Distribution::Uniform,
                           {kDouble, count, values.data_ptr(), {0, 1}, seed, offset});
    return values;
  };
  // The next draw starts where this one's positions end, here across a carry into the high word.
  const uint64_t start = UINT32_MAX - 1;
  const uint64_t used = DrawProblem{kDouble, 7, nullptr, {}, 0, 0}.positions();
  EXPECT_SAME(at_offset(600, 5, start).slice(0, 8), at_offset(592, 5, start + used));
  EXPECT_FALSE((at_offset(8, 5, start + 2) == at_offset(8, 5, 0)).any().item<bool>());
  EXPECT_FALSE((at_offset(8, 5, 0) == at_offset(8, 6, 0)).any().item<bool>());
}

}  // namespace
}  // namespace torch::test
