// cuDNN's convolution, as its manual defines it.
#include <cudnn.h>
#include <tests/gpu/fake/Fake.h>

#include <algorithm>
#include <array>
#include <vector>

namespace fake {

// Batch or filters, channels, rows and columns.
struct Array {
  cudnnTensorFormat_t format;
  c10::ScalarType dtype;
  int n, c, h, w;

  int64_t numel() const { return int64_t{n} * c * h * w; }
  int64_t at(int64_t i, int64_t channel, int64_t row, int64_t column) const {
    return format == CUDNN_TENSOR_NHWC ? ((i * h + row) * w + column) * c + channel
                                       : ((i * c + channel) * h + row) * w + column;
  }
  template <class Visit>
  void for_each(Visit visit) const {
    for (int64_t i = 0; i < numel(); ++i) visit(i / w / h / c, i / w / h % c, i / w % h, i % w);
  }
};

}  // namespace fake

struct cudnnContext {
  int device;
  cudaStream_t stream = nullptr;
};
struct cudnnTensorStruct : fake::Array {};
struct cudnnFilterStruct : fake::Array {};
struct cudnnConvolutionStruct {
  int padding[2], stride[2], dilation[2];
  int groups = 1;
};

namespace {

using fake::Array;

constexpr cudnnStatus_t kFine = CUDNN_STATUS_SUCCESS;
constexpr size_t kWorkspace = 1000;

c10::ScalarType dtype_of_dnn(cudnnDataType_t type) {
  if (type == CUDNN_DATA_HALF) return c10::kHalf;
  if (type == CUDNN_DATA_BFLOAT16) return c10::kBFloat16;
  return type == CUDNN_DATA_DOUBLE ? c10::kDouble : c10::kFloat;
}

// Algorithm 0 does not apply, 1 wants more memory than there is, and 2 works.
template <class Rating>
cudnnStatus_t rate(int* count, Rating* ratings) {
  for (*count = 0; *count < 3; ++*count) {
    ratings[*count].algo = static_cast<decltype(Rating::algo)>(*count);
    ratings[*count].status = *count == 0 ? CUDNN_STATUS_NOT_SUPPORTED : kFine;
    ratings[*count].determinism = CUDNN_DETERMINISTIC;
  }
  return kFine;
}

cudnnStatus_t measure(int algorithm, size_t* bytes) {
  *bytes = algorithm == 1 ? size_t{1} << 40 : kWorkspace;
  return kFine;
}

struct Call {
  cudnnHandle_t handle;
  int algorithm;
  void* workspace;
  size_t workspace_bytes;
  const void* alpha;
  const void* beta;
};

// The arrays are x, w and y, and `unknown` says which of them is written.
cudnnStatus_t solve(const Call& call, const cudnnConvolutionStruct& window,
                    const std::array<Array, 3>& arrays, const std::array<const void*, 3>& data,
                    size_t unknown) {
  const auto& [x, w, y] = arrays;
  const auto positions = [&](int size, int taps, int axis) {
    return 1 + (size + 2 * window.padding[axis] - (taps - 1) * window.dilation[axis] - 1) /
                   window.stride[axis];
  };
  if (x.n != y.n || x.c != w.c * window.groups || y.c != w.n || w.n % window.groups != 0 ||
      y.h != positions(x.h, w.h, 0) || y.w != positions(x.w, w.w, 1) || x.dtype != w.dtype ||
      y.dtype != w.dtype || call.algorithm != 2 || call.workspace_bytes < kWorkspace ||
      call.handle->device != fake::current_device() ||
      !fake::is_on_current_device(call.workspace) ||
      !std::ranges::all_of(data, fake::is_on_current_device))
    return CUDNN_STATUS_BAD_PARAM;

  const c10::ScalarType dtype = w.dtype;
  const double scale = fake::factor(call.alpha, dtype);
  const double kept = fake::factor(call.beta, dtype);
  const cudaError_t status = fake::queue(call.handle->stream, [=] {
    const Array& filters = arrays[1];
    std::vector<double> sums(arrays[unknown].numel());
    arrays[2].for_each([&](int64_t image, int64_t filter, int64_t p, int64_t q) {
      const int64_t first = filter / (filters.n / window.groups) * filters.c;
      Array one = filters;
      one.n = 1;
      one.for_each([&](int64_t /*zero*/, int64_t channel, int64_t r, int64_t s) {
        const int64_t row = p * window.stride[0] + r * window.dilation[0] - window.padding[0];
        const int64_t column = q * window.stride[1] + s * window.dilation[1] - window.padding[1];
        if (row < 0 || row >= arrays[0].h || column < 0 || column >= arrays[0].w) return;
        const int64_t places[] = {arrays[0].at(image, first + channel, row, column),
                                  filters.at(filter, channel, r, s),
                                  arrays[2].at(image, filter, p, q)};
        const size_t a = (unknown + 1) % 3;
        const size_t b = (unknown + 2) % 3;
        sums[places[unknown]] +=
            fake::load(data[a], dtype, places[a]) * fake::load(data[b], dtype, places[b]);
      });
    });
    void* out = const_cast<void*>(data[unknown]);
    for (size_t i = 0; i < sums.size(); ++i)
      fake::store(out, dtype, i,
                  scale * sums[i] + (kept == 0 ? 0 : kept * fake::load(out, dtype, i)));
  });
  return status == cudaSuccess ? kFine : CUDNN_STATUS_EXECUTION_FAILED;
}

using TensorDescriptor = cudnnTensorDescriptor_t;
using Filter = cudnnFilterDescriptor_t;
using Window = cudnnConvolutionDescriptor_t;

}  // namespace

size_t cudnnGetVersion() { return CUDNN_VERSION; }
const char* cudnnGetErrorString(cudnnStatus_t /*status*/) { return "an error of the stand-in"; }
cudnnStatus_t cudnnCreate(cudnnHandle_t* handle) {
  return *handle = new cudnnContext{fake::current_device()}, kFine;
}
cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) {
  return handle->stream = stream, kFine;
}

cudnnStatus_t cudnnCreateTensorDescriptor(TensorDescriptor* made) {
  return *made = new cudnnTensorStruct{}, kFine;
}
cudnnStatus_t cudnnCreateFilterDescriptor(Filter* made) {
  return *made = new cudnnFilterStruct{}, kFine;
}
cudnnStatus_t cudnnCreateConvolutionDescriptor(Window* made) {
  return *made = new cudnnConvolutionStruct{}, kFine;
}
cudnnStatus_t cudnnDestroyTensorDescriptor(TensorDescriptor made) { return delete made, kFine; }
cudnnStatus_t cudnnDestroyFilterDescriptor(Filter made) { return delete made, kFine; }
cudnnStatus_t cudnnDestroyConvolutionDescriptor(Window made) { return delete made, kFine; }

cudnnStatus_t cudnnSetTensor4dDescriptor(TensorDescriptor array, cudnnTensorFormat_t format,
                                         cudnnDataType_t type, int n, int c, int h, int w) {
  return *array = {{format, dtype_of_dnn(type), n, c, h, w}}, kFine;
}

cudnnStatus_t cudnnSetFilter4dDescriptor(Filter array, cudnnDataType_t type,
                                         cudnnTensorFormat_t format, int k, int c, int h, int w) {
  return *array = {{format, dtype_of_dnn(type), k, c, h, w}}, kFine;
}

cudnnStatus_t cudnnSetConvolution2dDescriptor(Window window, int pad_h, int pad_w, int u, int v,
                                              int dilation_h, int dilation_w,
                                              cudnnConvolutionMode_t mode,
                                              cudnnDataType_t /*type*/) {
  *window = {{pad_h, pad_w}, {u, v}, {dilation_h, dilation_w}, window->groups};
  return mode == CUDNN_CROSS_CORRELATION ? kFine : CUDNN_STATUS_BAD_PARAM;
}

cudnnStatus_t cudnnSetConvolutionGroupCount(Window window, int groups) {
  return window->groups = groups, kFine;
}
cudnnStatus_t cudnnSetConvolutionMathType(Window, cudnnMathType_t) { return kFine; }

cudnnStatus_t cudnnGetConvolutionForwardAlgorithm_v7(cudnnHandle_t, TensorDescriptor, Filter,
                                                     Window, TensorDescriptor, int, int* count,
                                                     cudnnConvolutionFwdAlgoPerf_t* ratings) {
  return rate(count, ratings);
}
cudnnStatus_t cudnnGetConvolutionBackwardDataAlgorithm_v7(
    cudnnHandle_t, Filter, TensorDescriptor, Window, TensorDescriptor, int, int* count,
    cudnnConvolutionBwdDataAlgoPerf_t* ratings) {
  return rate(count, ratings);
}
cudnnStatus_t cudnnGetConvolutionBackwardFilterAlgorithm_v7(
    cudnnHandle_t, TensorDescriptor, TensorDescriptor, Window, Filter, int, int* count,
    cudnnConvolutionBwdFilterAlgoPerf_t* ratings) {
  return rate(count, ratings);
}

cudnnStatus_t cudnnGetConvolutionForwardWorkspaceSize(cudnnHandle_t, TensorDescriptor, Filter,
                                                      Window, TensorDescriptor,
                                                      cudnnConvolutionFwdAlgo_t algorithm,
                                                      size_t* bytes) {
  return measure(algorithm, bytes);
}
cudnnStatus_t cudnnGetConvolutionBackwardDataWorkspaceSize(cudnnHandle_t, Filter, TensorDescriptor,
                                                           Window, TensorDescriptor,
                                                           cudnnConvolutionBwdDataAlgo_t algorithm,
                                                           size_t* bytes) {
  return measure(algorithm, bytes);
}
cudnnStatus_t cudnnGetConvolutionBackwardFilterWorkspaceSize(
    cudnnHandle_t, TensorDescriptor, TensorDescriptor, Window, Filter,
    cudnnConvolutionBwdFilterAlgo_t algorithm, size_t* bytes) {
  return measure(algorithm, bytes);
}

cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t handle, const void* alpha,
                                      TensorDescriptor x_is, const void* x, Filter w_is,
                                      const void* w, Window window,
                                      cudnnConvolutionFwdAlgo_t algorithm, void* workspace,
                                      size_t bytes, const void* beta, TensorDescriptor y_is,
                                      void* y) {
  return solve({handle, algorithm, workspace, bytes, alpha, beta}, *window, {*x_is, *w_is, *y_is},
               {x, w, y}, 2);
}

cudnnStatus_t cudnnConvolutionBackwardData(cudnnHandle_t handle, const void* alpha, Filter w_is,
                                           const void* w, TensorDescriptor y_is, const void* y,
                                           Window window, cudnnConvolutionBwdDataAlgo_t algorithm,
                                           void* workspace, size_t bytes, const void* beta,
                                           TensorDescriptor x_is, void* x) {
  return solve({handle, algorithm, workspace, bytes, alpha, beta}, *window, {*x_is, *w_is, *y_is},
               {x, w, y}, 0);
}

cudnnStatus_t cudnnConvolutionBackwardFilter(cudnnHandle_t handle, const void* alpha,
                                             TensorDescriptor x_is, const void* x,
                                             TensorDescriptor y_is, const void* y, Window window,
                                             cudnnConvolutionBwdFilterAlgo_t algorithm,
                                             void* workspace, size_t bytes, const void* beta,
                                             Filter w_is, void* w) {
  return solve({handle, algorithm, workspace, bytes, alpha, beta}, *window, {*x_is, *w_is, *y_is},
               {x, w, y}, 1);
}

// Only for a bias, which has one number for each channel.
cudnnStatus_t cudnnAddTensor(cudnnHandle_t handle, const void* alpha, TensorDescriptor bias_is,
                             const void* bias, const void* beta, TensorDescriptor out_is,
                             void* out) {
  const Array array = *out_is;
  if (bias_is->numel() != array.c || bias_is->c != array.c || bias_is->dtype != array.dtype)
    return CUDNN_STATUS_BAD_PARAM;
  const double scale = fake::factor(alpha, array.dtype);
  const double kept = fake::factor(beta, array.dtype);
  const cudaError_t status = fake::queue(handle->stream, [=] {
    array.for_each([&](int64_t image, int64_t channel, int64_t row, int64_t column) {
      const int64_t place = array.at(image, channel, row, column);
      fake::store(out, array.dtype, place,
                  scale * fake::load(bias, array.dtype, channel) +
                      kept * fake::load(out, array.dtype, place));
    });
  });
  return status == cudaSuccess ? kFine : CUDNN_STATUS_EXECUTION_FAILED;
}
