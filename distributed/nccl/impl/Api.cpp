#include <ATen/native/cpu/LoadedLibrary.h>
#include <c10/device/CUDAHooks.h>
#include <distributed/Types.h>
#include <distributed/nccl/impl/Api.h>

namespace c10d::impl::nccl {
namespace {

Api load() {
  TORCH_CHECK(c10::impl::is_cuda_built(), "NCCL needs a TensorGlass that was built with CUDA");
  c10::impl::cuda_hooks();
  const at::native::cpu::LoadedLibrary library(
      "nccl", {"libnccl.so.2", "/usr/local/cuda/lib64/libnccl.so.2"},
      "The backend \"nccl\" needs NVIDIA's NCCL, where the loader looks:");
  Api api{};
  const auto find = [&]<class Function>(Function& function, const char* name) {
    function = library.find<Function>(name);
    TORCH_CHECK(function != nullptr, library.path(), " has no ", name);
  };
  find(api.GetErrorString, "ncclGetErrorString");
  find(api.GetUniqueId, "ncclGetUniqueId");
  find(api.CommInitRank, "ncclCommInitRank");
  find(api.CommGetAsyncError, "ncclCommGetAsyncError");
  find(api.CommDestroy, "ncclCommDestroy");
  find(api.CommAbort, "ncclCommAbort");
  find(api.GroupStart, "ncclGroupStart");
  find(api.GroupEnd, "ncclGroupEnd");
  find(api.AllReduce, "ncclAllReduce");
  find(api.Reduce, "ncclReduce");
  find(api.ReduceScatter, "ncclReduceScatter");
  find(api.Broadcast, "ncclBroadcast");
  find(api.AllGather, "ncclAllGather");
  find(api.Send, "ncclSend");
  find(api.Recv, "ncclRecv");
  return api;
}

}  // namespace

const Api& api() {
  static const Api kApi = load();
  return kApi;
}

void check(Result result) {
  TORCH_CHECK_WITH(DistBackendError, result == kSuccess, "NCCL says \"",
                   api().GetErrorString(result), "\", and with NCCL_DEBUG=WARN it says more");
}

}  // namespace c10d::impl::nccl
