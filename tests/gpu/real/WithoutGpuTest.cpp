// What the real CUDA libraries do on a machine that has no GPU, or no driver.
#include <tests/gpu/OnGpu.h>

namespace torch::test {
namespace {

class WithoutGpu : public testing::Test {
  void SetUp() override {
    if (cuda::is_available()) GTEST_SKIP() << "there is a GPU";
  }
};

TEST_F(WithoutGpu, TheBackendIsLoadedAndTheCpuStillWorks) {
  EXPECT_TRUE(c10::impl::has_cuda_hooks());
  EXPECT_FALSE(at::getAccelerator());
  cuda::manual_seed(1);
  const Tensor x = leaf({1, 2});
  x.pin_memory().square().sum().backward();
  EXPECT_VALUES(x.grad(), 2, 4);
}

TEST_F(WithoutGpu, EveryUseOfOneSaysWhyThereIsNone) {
  EXPECT_ERROR(ones({2}, kCUDA), "no GPU", "driver");
  EXPECT_ERROR(ones({2}).cuda(), "no GPU", "driver");
  EXPECT_ERROR(cuda::synchronize(), "no GPU");
  EXPECT_ERROR(at::cuda::getStreamFromPool(), "no GPU");
  EXPECT_ERROR(at::cuda::CUDAEvent().record(), "no GPU");
  EXPECT_ERROR(at::cuda::getCurrentDeviceProperties(), "no GPU");
}

}  // namespace
}  // namespace torch::test
