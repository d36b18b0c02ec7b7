// Convolution, through cuDNN. Its three calls are our three unknowns, as in
// Note [One convolution, three unknowns].
//
// What cuDNN cannot do is found out before anything is launched, and goes to a plain kernel of our
// own, in native/cuda/DirectConvolution.cu.
#include <ATen/Context.h>
#include <ATen/cuda/HandleLease.h>
#include <ATen/cuda/Libraries.h>
#include <ATen/native/cuda/Kernels.h>
#include <c10/cuda/Launch.h>
#include <c10/device/CUDAHooks.h>
#include <cudnn.h>

#include <array>
#include <climits>
#include <map>
#include <memory>
#include <optional>

static_assert(CUDNN_MAJOR >= 9, "the CUDA backend needs cuDNN 9");

namespace at::cuda::detail {
namespace {

using c10::cuda::impl::Scratch;
using native::ConvolutionProblem;
using Unknown = native::ConvolutionUnknown;

void check_cudnn(cudnnStatus_t status, std::string_view call) {
  if (status == CUDNN_STATUS_SUCCESS) return;
  const std::string message =
      str(call.substr(0, call.find('(')), " failed with ", cudnnGetErrorString(status));
  if (status == CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED)
    C10_THROW_ERROR(OutOfMemoryError, message);
  AT_ERROR(message);
}

#define CHECK_CUDNN(...) check_cudnn((__VA_ARGS__), #__VA_ARGS__)

cudnnHandle_t make_cudnn_handle() {
  cudnnHandle_t handle = nullptr;
  CHECK_CUDNN(cudnnCreate(&handle));
  return handle;
}

template <class Struct>
using Owned = std::unique_ptr<Struct, cudnnStatus_t (*)(Struct*)>;

template <class Struct>
Owned<Struct> make_descriptor(cudnnStatus_t (*create)(Struct**),
                              cudnnStatus_t (*destroy)(Struct*)) {
  Struct* made = nullptr;
  check_cudnn(create(&made), "making a descriptor");
  return {made, destroy};
}

// Whether only algorithms that give the same bits in every run may be used.
bool must_repeat() {
  const Context& context = globalContext();
  return context.deterministicCuDNN() || context.deterministicAlgorithms() ||
         !context.userEnabledCuDNN();
}

// The default lets Float be rounded to TF32, and only FMA forbids it.
cudnnMathType_t math_for(ScalarType dtype) {
  if (isReducedFloatingType(dtype)) return CUDNN_TENSOR_OP_MATH;
  const Context& context = globalContext();
  const bool is_exact =
      dtype == kFloat && !(context.allowTF32CuDNN() && context.userEnabledCuDNN());
  return is_exact ? CUDNN_FMA_MATH : CUDNN_DEFAULT_MATH;
}

// One convolution, as cuDNN wants it described. Sizes are always given as batch, channels, rows and
// columns, and the format says how they lie.
class Description {
 public:
  explicit Description(const ConvolutionProblem& problem)
      : problem_(problem),
        format_(problem.channels_last ? CUDNN_TENSOR_NHWC : CUDNN_TENSOR_NCHW),
        images(array(problem.batch, problem.channels, problem.windows.rows.size,
                     problem.windows.columns.size)),
        responses(array(problem.batch, problem.filter_count, problem.windows.rows.positions,
                        problem.windows.columns.positions)) {
    const auto& [rows, columns] = problem.windows;
    // A filter has the channels of its own group only.
    CHECK_CUDNN(cudnnSetFilter4dDescriptor(filters.get(), type(), format_,
                                           problem.groups * problem.filter_count, problem.channels,
                                           rows.taps, columns.taps));
    // What networks call a convolution does not mirror its filters.
    CHECK_CUDNN(cudnnSetConvolution2dDescriptor(
        window.get(), rows.padding, columns.padding, rows.stride, columns.stride, rows.dilation,
        columns.dilation, CUDNN_CROSS_CORRELATION,
        problem.dtype == kDouble ? CUDNN_DATA_DOUBLE : CUDNN_DATA_FLOAT));
    CHECK_CUDNN(cudnnSetConvolutionGroupCount(window.get(), problem.groups));
    CHECK_CUDNN(cudnnSetConvolutionMathType(window.get(), math_for(problem.dtype)));
  }

  Owned<cudnnTensorStruct> array(int64_t batch, int64_t channels_in_group, int64_t rows,
                                 int64_t columns) const {
    auto made = make_descriptor(cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor);
    CHECK_CUDNN(cudnnSetTensor4dDescriptor(made.get(), format_, type(), batch,
                                           problem_.groups * channels_in_group, rows, columns));
    return made;
  }

 private:
  cudnnDataType_t type() const {
    if (problem_.dtype == kHalf) return CUDNN_DATA_HALF;
    if (problem_.dtype == kBFloat16) return CUDNN_DATA_BFLOAT16;
    return problem_.dtype == kDouble ? CUDNN_DATA_DOUBLE : CUDNN_DATA_FLOAT;
  }

  const ConvolutionProblem& problem_;
  cudnnTensorFormat_t format_;

 public:
  Owned<cudnnTensorStruct> images;
  Owned<cudnnTensorStruct> responses;
  Owned<cudnnFilterStruct> filters =
      make_descriptor(cudnnCreateFilterDescriptor, cudnnDestroyFilterDescriptor);
  Owned<cudnnConvolutionStruct> window =
      make_descriptor(cudnnCreateConvolutionDescriptor, cudnnDestroyConvolutionDescriptor);
};

struct Algorithm {
  int number;
  size_t workspace_bytes;
};

// The algorithms that cuDNN expects to be quickest, best first. Both functions take the two known
// arrays, the window and the unknown array, in that order.
template <class Rating, class Rank, class Measure, class... Descriptors>
std::vector<Algorithm> usable(Rank rank, Measure measure, Descriptors... descriptors) {
  std::array<Rating, 32> ratings{};
  int count = 0;
  const cudnnStatus_t status = rank(descriptors..., ratings.size(), &count, ratings.data());
  if (CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED) return {};
  check_cudnn(status, "choosing an algorithm");
  std::vector<Algorithm> algorithms;
  for (int i = 0; i < count; ++i) {
    const Rating& rating = ratings[i];
    if (rating.status != CUDNN_STATUS_SUCCESS) continue;
    if (rating.determinism != CUDNN_DETERMINISTIC && must_repeat()) continue;
    // A rating may be for another kind of arithmetic than ours, so its workspace is asked for anew.
    size_t bytes = 0;
    if (measure(descriptors..., rating.algo, &bytes) == CUDNN_STATUS_SUCCESS)
      algorithms.push_back({rating.algo, bytes});
  }
  return algorithms;
}

std::vector<Algorithm> ask_for_algorithms(cudnnHandle_t handle, Unknown unknown,
                                          const Description& it) {
  if (unknown == Unknown::Responses) {
    return usable<cudnnConvolutionFwdAlgoPerf_t>(
        cudnnGetConvolutionForwardAlgorithm_v7, cudnnGetConvolutionForwardWorkspaceSize, handle,
        it.images.get(), it.filters.get(), it.window.get(), it.responses.get());
  }
  if (unknown == Unknown::Images) {
    return usable<cudnnConvolutionBwdDataAlgoPerf_t>(
        cudnnGetConvolutionBackwardDataAlgorithm_v7, cudnnGetConvolutionBackwardDataWorkspaceSize,
        handle, it.filters.get(), it.responses.get(), it.window.get(), it.images.get());
  }
  return usable<cudnnConvolutionBwdFilterAlgoPerf_t>(
      cudnnGetConvolutionBackwardFilterAlgorithm_v7, cudnnGetConvolutionBackwardFilterWorkspaceSize,
      handle, it.images.get(), it.responses.get(), it.window.get(), it.filters.get());
}

// Asking can take longer than the convolution, so each thread remembers the answers.
const std::vector<Algorithm>& algorithms_for(Unknown unknown, const ConvolutionProblem& problem) {
  thread_local std::map<std::vector<int64_t>, std::vector<Algorithm>> known;
  std::vector<int64_t> key{c10::cuda::impl::resolve_device(-1),
                           static_cast<int64_t>(unknown),
                           static_cast<int64_t>(problem.dtype),
                           math_for(problem.dtype),
                           must_repeat(),
                           problem.channels_last,
                           problem.batch,
                           problem.groups,
                           problem.channels,
                           problem.filter_count};
  for (const native::WindowAxis& axis : {problem.windows.rows, problem.windows.columns})
    key.insert(key.end(), {axis.size, axis.taps, axis.stride, axis.padding, axis.dilation});
  if (const auto found = known.find(key); found != known.end()) return found->second;
  if (known.size() >= 4096) known.clear();
  const HandleLease handle(make_cudnn_handle);
  return known.emplace(key, ask_for_algorithms(handle, unknown, Description(problem)))
      .first->second;
}

// The best algorithm whose workspace the device has room for.
Algorithm choose(const std::vector<Algorithm>& algorithms, std::optional<Scratch>& workspace) {
  for (size_t i = 0;; ++i) {
    try {
      workspace.emplace(algorithms[i].workspace_bytes);
      return algorithms[i];
    } catch (const OutOfMemoryError&) {
      if (i + 1 == algorithms.size()) throw;
    }
  }
}

void convolve(Unknown unknown, const ConvolutionProblem& problem, bool adds_to_unknown) {
  std::optional<Scratch> workspace;
  const Algorithm algorithm = choose(algorithms_for(unknown, problem), workspace);
  const HandleLease handle(make_cudnn_handle);
  const Description it(problem);
  const Factor one(1, problem.dtype);
  const Factor kept(adds_to_unknown ? 1 : 0, problem.dtype);

  c10::cuda::impl::launch("cuDNN convolution", [&](cudaStream_t stream) {
    CHECK_CUDNN(cudnnSetStream(handle, stream));
    if (unknown == Unknown::Responses) {
      CHECK_CUDNN(cudnnConvolutionForward(handle, one.address(), it.images.get(), problem.images,
                                          it.filters.get(), problem.filters, it.window.get(),
                                          static_cast<cudnnConvolutionFwdAlgo_t>(algorithm.number),
                                          workspace->get(), algorithm.workspace_bytes,
                                          kept.address(), it.responses.get(), problem.responses));
    } else if (unknown == Unknown::Images) {
      CHECK_CUDNN(cudnnConvolutionBackwardData(
          handle, one.address(), it.filters.get(), problem.filters, it.responses.get(),
          problem.responses, it.window.get(),
          static_cast<cudnnConvolutionBwdDataAlgo_t>(algorithm.number), workspace->get(),
          algorithm.workspace_bytes, kept.address(), it.images.get(), problem.images));
    } else {
      CHECK_CUDNN(cudnnConvolutionBackwardFilter(
          handle, one.address(), it.images.get(), problem.images, it.responses.get(),
          problem.responses, it.window.get(),
          static_cast<cudnnConvolutionBwdFilterAlgo_t>(algorithm.number), workspace->get(),
          algorithm.workspace_bytes, kept.address(), it.filters.get(), problem.filters));
    }
    if (problem.bias == nullptr) return;
    const bool to_images = unknown == Unknown::Images;
    const auto bias = it.array(1, to_images ? problem.channels : problem.filter_count, 1, 1);
    CHECK_CUDNN(cudnnAddTensor(handle, one.address(), bias.get(), problem.bias, one.address(),
                               (to_images ? it.images : it.responses).get(),
                               to_images ? problem.images : problem.responses));
  });
}

// With enough output padding, a transposed convolution's window stops before it has to.
bool stops_at_every_position(const native::WindowAxis& axis) {
  const int64_t slack = axis.size + 2 * axis.padding - (axis.taps - 1) * axis.dilation - 1;
  return slack >= 0 && axis.positions == slack / axis.stride + 1;
}

}  // namespace

void convolve_in_pieces(Unknown unknown, const ConvolutionProblem& problem, int64_t most_elements) {
  const native::Windows& windows = problem.windows;
  const int64_t image = problem.groups * problem.channels * windows.pixels();
  const int64_t response = problem.groups * problem.filter_count * windows.positions();
  const int64_t filters = problem.groups * problem.filter_count * problem.channels * windows.taps();
  const int64_t step = std::min(problem.batch, most_elements / std::max(image, response));
  const auto has_algorithm = [&](int64_t batch) {
    ConvolutionProblem piece = problem;
    piece.batch = batch;
    return batch == 0 || !algorithms_for(unknown, piece).empty();
  };
  const bool can_describe = isFloatingType(problem.dtype) && step > 0 && filters <= most_elements &&
                            stops_at_every_position(windows.rows) &&
                            stops_at_every_position(windows.columns);
  if (!can_describe || !has_algorithm(step) || !has_algorithm(problem.batch % step)) {
    return native::cuda::convolve_directly(unknown, problem);
  }

  const auto bytes = static_cast<int64_t>(elementSize(problem.dtype));
  for (int64_t first = 0; first < problem.batch; first += step) {
    ConvolutionProblem piece = problem;
    piece.batch = std::min(step, problem.batch - first);
    piece.images = static_cast<char*>(problem.images) + first * image * bytes;
    piece.responses = static_cast<char*>(problem.responses) + first * response * bytes;
    convolve(unknown, piece, unknown == Unknown::Filters && first > 0);
  }
}

// cuDNN counts an array's elements in an int.
void convolve_with_cudnn(Unknown unknown, const ConvolutionProblem& problem) {
  convolve_in_pieces(unknown, problem, INT_MAX);
}

}  // namespace at::cuda::detail
