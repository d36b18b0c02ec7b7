// Small things that programs written for libtorch count on.
#include <ATen/CpuQuota.h>
#include <ATen/core/Dict.h>
#include <tests/support/Support.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

// What a compiler makes of `#pragma omp parallel`, so that this file needs no flag.
extern "C" void GOMP_parallel(void (*body)(void*), void* data, unsigned threads, unsigned flags);

namespace torch::test {
namespace {

TEST(Printing, TakesPointersNarrowFloatsAndIndices) {
  using namespace indexing;
  const Tensor y = ones({1}, requires_grad()) * 2;
  EXPECT_PRINTS(y.grad_fn(), str(static_cast<const void*>(y.grad_fn().get())));
  EXPECT_PRINTS(Half(1.5), "1.5");
  EXPECT_PRINTS(BFloat16(2), "2");
  const std::vector<TensorIndex> indices{Slice(1, 4, 2), None, "...", 3, true};
  EXPECT_PRINTS(indices, "(1:4:2, None, ..., 3, true)");
}

TEST(AtTensor, KeepsTheDtypeOfItsNumbersAndYieldsToTorchs) {
  EXPECT_EQ(at::tensor({1.5, 2.5}).scalar_type(), kDouble);
  EXPECT_EQ(at::tensor(std::vector<int>{1, 2}).scalar_type(), kInt);
  EXPECT_EQ(at::tensor(3.0F).sizes(), IntArrayRef{1});
  EXPECT_VALUES(at::tensor({1.5, 2.5}, kLong), 1, 2);
  EXPECT_EQ(tensor({1, 2}).scalar_type(), kLong);
}

TEST(Dict, IsStillUsableAfterAMove) {
  Dict<int64_t, std::string> first;
  first.insert(3, "three");
  // NOLINTBEGIN(bugprone-use-after-move, performance-move-const-arg)
  Dict<int64_t, std::string> second = std::move(first);
  EXPECT_EQ(first.at(3), "three");
  first = std::move(second);
  EXPECT_TRUE(second.is(first));
  // NOLINTEND(bugprone-use-after-move, performance-move-const-arg)
}

#ifndef C10_SANITIZED  // ThreadSanitizer cannot follow libgomp's threads.
TEST(ThreadNumber, IsZeroInARegionOfTheProgramsOwn) {
  const ThreadCount count(2);
  std::atomic<int> sum = 0;
  const auto body = [](void* total) {
    parallel_for(0, 8, 1, [&](int64_t, int64_t) {
      *static_cast<std::atomic<int>*>(total) += 100 + get_thread_num();
    });
  };
  GOMP_parallel(body, &sum, 4, 0);
  EXPECT_EQ(sum % 100, 0);
  EXPECT_GT(sum, 0);
}
#endif

// The quota that a process would find, given its lines of /proc/self/cgroup and the groups' files.
std::optional<int> quota_with(const std::string& groups,
                              const std::map<std::string, std::string>& files) {
  const std::string root = str(testing::TempDir(), "quota", getpid());
  const auto put = [&](const std::filesystem::path& path, const std::string& text) {
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
  };
  put(root + "/proc/self/cgroup", groups);
  for (const auto& [name, text] : files) put(str(root, "/sys/fs/cgroup/", name), text);
  const std::optional<int> quota = at::impl::cpu_quota(root);
  std::filesystem::remove_all(root);
  return quota;
}

TEST(CpuQuota, IsTheLeastOfTheGroupsAboveRoundedUp) {
  EXPECT_EQ(quota_with("0::/\n", {{"cpu.max", "150000 100000\n"}}), 2);
  EXPECT_EQ(quota_with("0::/a/b\n", {{"a/b/cpu.max", "800 100"}, {"a/cpu.max", "300 100"}}), 3);
  EXPECT_EQ(quota_with("4:cpuset:/\n3:cpu,cpuacct:/docker/hidden\n",
                       {{"cpu/cpu.cfs_quota_us", "50000"}, {"cpu/cpu.cfs_period_us", "100000"}}),
            1);
}

TEST(PhysicalCores, CountsEachCoreOfTheAllowedProcessorsOnce) {
  const std::string root = str(testing::TempDir(), "cores", getpid());
  for (int processor = 0; processor < 8; ++processor) {
    const std::string folder = str(root, "/sys/devices/system/cpu/cpu", processor, "/topology");
    std::filesystem::create_directories(folder);
    std::ofstream(folder + "/thread_siblings_list")
        << processor % 4 << ',' << processor % 4 + 4 << '\n';
  }
  EXPECT_EQ(at::impl::physical_cores({0, 1, 2, 3, 4, 5, 6, 7}, root), 4);
  EXPECT_EQ(at::impl::physical_cores({1, 2, 5}, root), 2);
  EXPECT_EQ(at::impl::physical_cores({1, 8}, root), std::nullopt);
  std::filesystem::remove_all(root);
}

TEST(CpuQuota, IsAbsentWithNoLimitOrWithFilesThatMakeNoSense) {
  for (const char* text : {"max 100000", "", "100 0", "two cores"})
    EXPECT_EQ(quota_with("0::/\n", {{"cpu.max", text}}), std::nullopt) << text;
  EXPECT_EQ(
      quota_with("3:cpu:/\n", {{"cpu/cpu.cfs_quota_us", "-1"}, {"cpu/cpu.cfs_period_us", "100"}}),
      std::nullopt);
}

}  // namespace
}  // namespace torch::test
