#include <sys/wait.h>
#include <tests/support/Support.h>
#include <unistd.h>

namespace torch::test {
namespace {

TEST(ParallelFor, CoversTheRangeOnceWithAnyNumberOfThreads) {
  for (const int threads : {1, 2, 3}) {
    const ThreadCount count(threads);
    for (const int64_t length : {0, 1, 2, 7, 100}) {
      Values visits(length);
      parallel_for(-5, length - 5, 1, [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) ++visits[i + 5];
      });
      EXPECT_SAME(visits, Values(length, 1));
    }
  }
}

#ifndef C10_SANITIZED  // Clang's OpenMP leaks as a team grows large.
TEST(ParallelFor, GivesSixtyFourThreadsRunsThatDifferByAtMostOne) {
  const ThreadCount count(64);
  std::vector<int64_t> lengths(64);
  parallel_for(0, 130, 1,
               [&](int64_t begin, int64_t end) { lengths.at(get_thread_num()) = end - begin; });
  EXPECT_EQ(std::ranges::min(lengths), 2);
  EXPECT_EQ(std::ranges::max(lengths), 3);
}
#endif

TEST(ParallelFor, UsesAsManyThreadsAsWereSetAndTheGrainAllows) {
  const ThreadCount count(3);
  const auto runs_by_thread = [](int64_t grain) {
    Values runs(3);
    parallel_for(0, 90, grain, [&](int64_t, int64_t) { ++runs.at(get_thread_num()); });
    return runs;
  };
  EXPECT_SAME(runs_by_thread(1), {1, 1, 1});
  EXPECT_SAME(runs_by_thread(45), {1, 1, 0});
  EXPECT_SAME(runs_by_thread(90), {1, 0, 0});
  on_threads(1, [&](int) { EXPECT_SAME(runs_by_thread(1), {1, 1, 1}); });
}

TEST(ParallelFor, InnerLoopRunsWhole) {
  const ThreadCount count(2);
  Values lengths(2);
  parallel_for(0, 2, 1, [&](int64_t outer, int64_t) {
    EXPECT_TRUE(in_parallel_region());
    parallel_for(0, 100, 1, [&](int64_t begin, int64_t end) { lengths[outer] = end - begin; });
  });
  EXPECT_SAME(lengths, {100, 100});
  EXPECT_FALSE(in_parallel_region());
}

TEST(ParallelFor, CarriesAWorkersExceptionToTheCaller) {
  const ThreadCount count(2);
  const auto body = [](int64_t begin, int64_t) { TORCH_CHECK_VALUE(begin == 0, "from ", begin); };
  EXPECT_RAISES(ValueError, parallel_for(0, 10, 1, body), "from 5");
}

TEST(ParallelReduce, CombinesTheRunsInOrder) {
  const ThreadCount count(3);
  const auto first_of_run = [](int64_t begin, int64_t, int64_t) { return begin; };
  const auto as_digits = [](int64_t earlier, int64_t later) { return 10 * earlier + later; };
  EXPECT_EQ(parallel_reduce(1, 10, 1, int64_t{0}, first_of_run, as_digits), 147);
}

TEST(Threads, ImpossibleCountIsRefused) {
  const int before = get_num_threads();
  EXPECT_ERROR(set_num_threads(0), "set_num_threads", "not 0");
  EXPECT_ERROR(set_num_threads(1000000), "set_num_threads", "1000000");
  EXPECT_EQ(get_num_threads(), before);
}

TEST(Threads, ForkedChildComputesAfterAParallelRegion) {
  const ThreadCount count(2);
  const Tensor x = ones({400, 400});
  const auto computes = [&] { return (x.mm(x) + x).mean().item<float>() == 401; };
  ASSERT_TRUE(computes());
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    alarm(120);  // A hang becomes a failure.
    set_num_threads(2);
    _exit(computes() && rand({1}).defined() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(get_num_threads(), 2);
}

TEST(Threads, TensorsMayBeFreedOnAnotherThreadThanMadeThem) {
  std::vector<Tensor> made(4);
  on_threads(4, [&](int thread) { made[thread] = full({1 << (4 * thread)}, 1); });
  Values sums(4);
  on_threads(4, [&](int thread) {
    sums[thread] = std::exchange(made[3 - thread], {}).sum().item<double>();
  });
  EXPECT_SAME(sums, {4096, 256, 16, 1});
}

TEST(LongSum, StaysAccurateAlongAnyDimension) {
  // Adding these one by one in Float is off by several per cent.
  constexpr int64_t kCount = 1 << 22;
  const Tensor tenths = full({kCount, 2}, 0.1);
  for (const int threads : {1, 2}) {
    const ThreadCount count(threads);
    EXPECT_ABOUT(tenths.sum(), 0.2 * kCount);
    EXPECT_ABOUT(tenths.sum(0), 0.1 * kCount, 0.1 * kCount);
    EXPECT_ABOUT(tenths.select(1, 0).mean() * 10, 1);
    EXPECT_ABOUT(tenths.view({-1, 64}).sum(0)[63], 0.1 * kCount / 32);
  }
}

TEST(LongSum, NarrowDtypesAccumulateInAWiderOne) {
  EXPECT_VALUES(ones({10000}, kHalf).sum(), 10000);
  EXPECT_VALUES(ones({4096, 2}, kBFloat16).sum(0), 4096, 4096);
  EXPECT_VALUES(full({100000}, 1000, kHalf).mean(), 1000);
  EXPECT_VALUES(full({1000}, 255, kByte).sum(), 255000);
  EXPECT_EQ(full({3}, (int64_t{1} << 60) + 1).sum().item<int64_t>(), (int64_t{3} << 60) + 3);
}

TEST(LongSum, InfinityDoesNotBecomeNaN) {
  const Tensor x = ones({100000});
  x[5] = kInf;
  EXPECT_VALUES(x.sum(), kInf);
  EXPECT_VALUES(x.view({-1, 2}).sum(0), 50000, kInf);
}

}  // namespace
}  // namespace torch::test
