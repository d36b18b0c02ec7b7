#include <c10/cuda/CUDACachingAllocator.h>
#include <tests/gpu/OnGpu.h>

namespace torch::test {
namespace {

using namespace at::cuda;

TEST_F(Gpu, GuardsRestoreTheStreamAndRefuseOtherDevices) {
  const CUDAStream side = getStreamFromPool();
  {
    const CUDAStreamGuard guard(side);
    EXPECT_EQ(getCurrentCUDAStream(), side);
    EXPECT_EQ(guard.original_stream(), getDefaultCUDAStream());
    const std::vector<CUDAStream> streams{getDefaultCUDAStream()};
    const CUDAMultiStreamGuard inner(streams);
    EXPECT_EQ(getCurrentCUDAStream().stream(), nullptr);
  }
  EXPECT_EQ(getCurrentCUDAStream(), getDefaultCUDAStream());
  EXPECT_ERROR(CUDAGuard(Device(kCPU)), "cpu");
  EXPECT_ERROR(CUDAStreamGuard(glass::sim::getDefaultStream()), "not a stream of a GPU");
  EXPECT_ERROR(CUDAGuard(DeviceIndex{99}), "cuda:99", "does not exist");
  EXPECT_ERROR(torch::cuda::synchronize(1000), "cuda:1000");
}

TEST_F(Gpu, TheCurrentDeviceIsTheRuntimesOwn) {
  if (device_count() < 2) GTEST_SKIP() << "there is only one GPU";
  int seen = -1;
  {
    const CUDAGuard guard(DeviceIndex{1});
    C10_CUDA_CHECK(cudaGetDevice(&seen));
    EXPECT_EQ(seen, 1);
    C10_CUDA_CHECK(cudaSetDevice(0));
    EXPECT_EQ(ones({1}, kCUDA).device().index(), 0);
  }
  const Tensor x = ones({2, 2}, Device(kCUDA, 1));
  EXPECT_VALUES(x.mm(x.t() * 2) + torch::ones_like(x), 5, 5, 5, 5);
  EXPECT_EQ(torch::ones_like(x, kCUDA).device().index(), 0);
  EXPECT_VALUES(torch::ones_like(ones({2}), Device(kCUDA, 1)), 1, 1);
  EXPECT_EQ(current_device(), 0);
}

TEST_F(Gpu, TheUrgentPoolHasAHigherPriority) {
  EXPECT_LT(getStreamFromPool(true).priority(), getStreamFromPool().priority());
}

TEST_F(Gpu, AProgramsOwnStreamAndCallsMixWithOurs) {
  cudaStream_t own = nullptr;
  C10_CUDA_CHECK(cudaStreamCreateWithPriority(&own, cudaStreamNonBlocking, 0));
  const CUDAStreamGuard guard(getStreamFromExternal(own, 0));
  EXPECT_EQ(getCurrentCUDAStream().stream(), own);
  const Tensor x = full({2}, 3.0, kCUDA);
  const Tensor host = zeros({2}).pin_memory();
  C10_CUDA_CHECK(cudaMemcpyAsync(host.data_ptr(), x.data_ptr(), 8, cudaMemcpyDefault, own));
  CUDAEvent copied;
  EXPECT_EQ(copied.event(), nullptr);
  copied.record();
  C10_CUDA_CHECK(cudaEventSynchronize(copied));
  EXPECT_VALUES(host, 3, 3);
  EXPECT_RAISES(ValueError, copied.elapsed_time(copied), "timing");
}

TEST_F(Gpu, MemoryThatTheDriverRefusesIsAnErrorThatPasses) {
  // The allocator would allow this much, but something else already holds a part of the device.
  void* held = nullptr;
  C10_CUDA_CHECK(cudaMalloc(&held, 64 << 20));
  CUDACachingAllocator::emptyCache();
  const auto most = static_cast<int64_t>(getCurrentDeviceProperties()->totalGlobalMem) - (32 << 20);
  EXPECT_RAISES(OutOfMemoryError, empty({most}, dtype(kByte).device(kCUDA)), "cuda:0",
                "out of memory");
  C10_CUDA_CHECK(cudaFree(held));
  EXPECT_VALUES(ones({2}, kCUDA) + 1, 2, 2);
}

TEST_F(Gpu, ABadIndexIsRaisedByTheNextWaitAndOnlyOnce) {
  const Tensor x = ones({3}, kCUDA);
  const Tensor picked = x.index({tensor({7}).cuda()});
  EXPECT_RAISES(IndexError, torch::cuda::synchronize(), "7", "cuda:0");
  EXPECT_VALUES(x * 2, 2, 2, 2);
}

TEST_F(Gpu, TheTraceShowsWorkInItsStreamsLane) {
  const CUDAStream side = getStreamFromPool();
  const glass::Trace trace;
  c10::impl::cuda_hooks().sleep(20'000'000);
  wait_stream(side, getCurrentCUDAStream());
  torch::cuda::synchronize();
  std::map<std::string, std::vector<glass::Event>> by_kind;
  for (const glass::Event& event : trace.events()) by_kind[event.kind].push_back(event);
  const glass::Event& work = by_kind["work"].at(0);
  EXPECT_EQ(work.name, "sleep");
  EXPECT_EQ(work["work"].integer(), by_kind["enqueue"].at(0)["work"].integer());
  EXPECT_GE(work.duration_ns.value(), 19'000'000);
  EXPECT_EQ(by_kind["stall"].at(0)["stream"].integer(), side.id());
  EXPECT_EQ(by_kind["stall"].at(0)["mark"].integer(),
            by_kind["event_done"].at(0)["mark"].integer());
}

}  // namespace
}  // namespace torch::test
