#include <c10/cuda/CUDAException.h>

namespace c10::cuda::impl {
namespace {

const char* advice(cudaError_t status) {
  switch (status) {
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
      return "; build TensorGlass with this GPU among CMAKE_CUDA_ARCHITECTURES";
    case cudaErrorIllegalAddress:
    case cudaErrorMisalignedAddress:
    case cudaErrorIllegalInstruction:
    case cudaErrorLaunchFailure:
    case cudaErrorAssert:
      return "; a kernel that was queued earlier has crashed, and this process can no longer use "
             "the GPU. With TENSORGLASS_LAUNCH_BLOCKING=1 the error comes at that kernel's launch";
    default: return "";
  }
}

}  // namespace

void fail(cudaError_t status, const char* what, SourceLocation location) {
  dismiss(status);
  const std::string_view call = what;
  std::string message =
      str(call.substr(0, call.find('(')), " failed with ", cudaGetErrorName(status), ": ",
          cudaGetErrorString(status), advice(status));
  if (status == cudaErrorMemoryAllocation) throw OutOfMemoryError(location, std::move(message));
  throw Error(location, std::move(message));
}

void dismiss(cudaError_t status) noexcept {
  if (status != cudaSuccess) static_cast<void>(cudaGetLastError());
}

}  // namespace c10::cuda::impl
