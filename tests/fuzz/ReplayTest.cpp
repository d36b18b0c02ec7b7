// Runs the fuzz targets without libFuzzer, so that every build keeps them working.
#include <tests/fuzz/Target.h>
#include <tests/support/Support.h>

#include <random>

namespace glass::fuzz {
namespace {

TEST(FuzzTargets, AcceptTheirSeeds) {
  for (const Target* target : kTargets) {
    const Seeds seeds = target->seeds();
    EXPECT_GE(seeds.size(), 4) << target->name;
    for (const std::string& seed : seeds)
      EXPECT_TRUE(target->run(seed)) << target->name << ": " << testing::PrintToString(seed);
  }
}

TEST(FuzzTargets, FindNothingInSeedsWithOneByteChanged) {
  std::mt19937 random(1);
  for (const Target* target : kTargets) {
    const Seeds seeds = target->seeds();
    int accepted = 0;
    constexpr int kRounds = 500;
    for (int round = 0; round < kRounds; ++round) {
      std::string input = seeds[round % seeds.size()];
      const char byte = input[random() % input.size()];
      input[random() % input.size()] = byte;
      EXPECT_NO_THROW(accepted += target->run(input) ? 1 : 0)
          << target->name << ": " << testing::PrintToString(input);
    }
    EXPECT_TRUE(accepted > 0 && accepted < kRounds) << target->name << " accepted " << accepted;
  }
}

}  // namespace
}  // namespace glass::fuzz
