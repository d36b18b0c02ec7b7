// Failures that a real GPU would not recover from, or that are hard to bring about on one.
#include <ATen/native/cuda/Kernels.h>
#include <ATen/native/stubs/Normalization.h>
#include <c10/cuda/Launch.h>
#include <sys/wait.h>
#include <tests/gpu/OnGpu.h>
#include <tests/gpu/fake/Fake.h>
#include <unistd.h>

namespace torch::test {
namespace {

TEST_F(Gpu, TheStandInIsWhatThisProgramRunsOn) {
  EXPECT_STREQ(at::cuda::getCurrentDeviceProperties()->name, "Stand-in");
  EXPECT_EQ(at::getAccelerator(), kCUDA);
}

// Outside the fixture, which would skip it.
TEST(StandIn, HasTwoGpus) { EXPECT_EQ(cuda::device_count(), 2); }

TEST_F(Gpu, ARefusedLaunchNamesTheKernelAndTheCause) {
  const auto refused = [](cudaStream_t) { fake::note(cudaErrorInvalidConfiguration); };
  EXPECT_ERROR(c10::cuda::impl::launch("too wide", refused), "too wide", "cuda:0",
               "cudaErrorInvalidConfiguration");
  EXPECT_VALUES(ones({2}, kCUDA), 1, 1);
}

TEST_F(Gpu, AfterACrashCallsThrowAndDestructorsDoNot) {
  Tensor x = ones({2}, Device(kCUDA, 1));
  x.record_stream(at::cuda::getStreamFromPool(false, 1));
  Tensor pinned = ones({2}).pin_memory();
  x.copy_(pinned, /*non_blocking=*/true);
  cuda::synchronize(1);
  fake::set_lasting_error(cudaErrorIllegalAddress);
  EXPECT_ERROR(x + 1, "cudaErrorIllegalAddress", "crashed");
  EXPECT_ERROR(cuda::synchronize(), "cudaDeviceSynchronize", "cudaErrorIllegalAddress");
  x.reset();
  pinned.reset();
  fake::set_lasting_error(cudaSuccess);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

TEST_F(Gpu, AStubWithNoKernelIsAnErrorAndLeavesRunningStatisticsAlone) {
  const Tensor mean = zeros({1}, kCUDA);
  const Tensor variance = ones({1}, kCUDA);
  const auto normalize = [&] {
    return batch_norm(tensor({{1.0}, {3.0}}).cuda(), {}, {}, mean, variance, true, 0.5, 1e-30,
                      true);
  };
  at::native::norm_stub.set_kernel(kCUDA, nullptr);
  EXPECT_RAISES(c10::NotImplementedError, normalize(), "batch_norm", "no norm kernel");
  at::native::cuda::register_kernels();
  EXPECT_VALUES(normalize(), -1, 1);
  EXPECT_VALUES(cat({mean, variance}), 1, 1.5);
}

TEST_F(Gpu, AForkedChildIsRefusedTheGpuAndKeepsTheCpu) {
  Tensor x = ones({2}, kCUDA);
  cuda::synchronize();
  const pid_t child = fork();
  if (child == 0) {
    const bool is_refused = wrong_error([&] { x + 1; }, typeid(Error), {"fork"}).empty();
    x.reset();
    _exit(is_refused && ones({2}).pin_memory().sum().item<float>() == 2 ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace torch::test
