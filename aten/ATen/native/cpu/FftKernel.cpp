// Fourier transforms: one pass for each dimension, whose lines are shared among the threads.
//
// The arithmetic is in libtensorglass_fft.so; see fft/Ducc.cpp. In PyTorch:
// ATen/native/mkl/SpectralOps.cpp.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/LibraryKernels.h>
#include <ATen/native/cpu/LoadedLibrary.h>
#include <ATen/native/cpu/Twiddles.h>
#include <ATen/native/cpu/fft/Interface.h>
#include <ATen/native/cpu/simd/Simd.h>
#include <ATen/native/stubs/Fft.h>

#include <algorithm>
#include <cmath>

namespace at::native::cpu {
namespace {

using FftFunction = decltype(&tensorglass_fft_1);

FftFunction load_fft() {
  std::vector<std::string> paths;
  if (simd::current_target().starts_with("AVX"))
    paths = paths_beside_core("libtensorglass_fft_avx2.so");
  for (std::string& path : paths_beside_core("libtensorglass_fft.so"))
    paths.push_back(std::move(path));
  const LoadedLibrary library(
      "FFT", paths,
      "this needs libtensorglass_fft.so, which comes with TensorGlass. Put it beside the program, "
      "or in a folder that the loader searches, such as one in LD_LIBRARY_PATH.");
  const auto function = library.find<FftFunction>("tensorglass_fft_1");
  TORCH_CHECK(function != nullptr, library.path(), " is from another version of TensorGlass");
  return function;
}

FftFunction fft_function() {
  static const FftFunction function = load_fft();
  return function;
}

// The library transforms neighbouring lines together, one in each SIMD lane.
constexpr int64_t kLinesTogether = 16;
// A contiguous line that is longer than this fills the lanes by itself.
constexpr int64_t kLongLine = 4096;

// Transforms along `axis`. The problem's `dims` are not read.
void run_pass(Fft kind, const FftProblem& problem, int64_t axis) {
  // The axis goes last. Dimensions of size 1 are dropped, and those that one stride walks are
  // joined.
  std::vector<int64_t> sizes;
  std::vector<int64_t> from;
  std::vector<int64_t> to;
  const auto add = [&](int64_t dim) {
    sizes.push_back(problem.sizes[dim]);
    from.push_back(problem.input_strides[dim]);
    to.push_back(problem.output_strides[dim]);
  };
  int64_t elements = 1;
  for (int64_t dim = 0; dim < std::ssize(problem.sizes); ++dim) {
    const int64_t size = problem.sizes[dim];
    elements *= size;
    if (dim == axis || size == 1) continue;
    if (sizes.empty() || from.back() != size * problem.input_strides[dim] ||
        to.back() != size * problem.output_strides[dim]) {
      add(dim);
    } else {
      sizes.back() *= size;
      from.back() = problem.input_strides[dim];
      to.back() = problem.output_strides[dim];
    }
  }
  add(axis);

  // The largest of the other dimensions is cut into parts. Rounding depends on where the cuts fall,
  // so they do not depend on the number of threads.
  const int64_t rank = std::ssize(sizes);
  const int64_t cut = std::max_element(sizes.begin(), sizes.end() - 1) - sizes.begin();
  const int64_t unit = sizes.back() > kLongLine && to.back() == 1 ? 1 : kLinesTogether;
  const int64_t part =
      rank == 1 ? sizes[0] : unit * divup(internal::GRAIN_SIZE / 2, elements / sizes[cut] * unit);

  const bool has_real_input = kind == Fft::RealToComplex;
  const bool has_real_output = kind == Fft::ComplexToReal;
  const auto real_bytes = static_cast<int64_t>(elementSize(problem.dtype));
  const auto moved = [&](void* data, int64_t count, bool is_real) {
    return static_cast<char*>(data) + count * real_bytes * (is_real ? 1 : 2);
  };
  const FftFunction transform = fft_function();
  parallel_for(0, (sizes[cut] + part - 1) / part, 1, [&](int64_t begin, int64_t end) {
    std::vector<int64_t> part_sizes = sizes;
    for (int64_t first = begin * part; first < end * part; first += part) {
      part_sizes[cut] = std::min(part, sizes[cut] - first);
      const FftStatus status =
          transform({problem.dtype == kDouble, has_real_input, has_real_output, problem.forward,
                     problem.scale, rank, rank - 1, part_sizes.data(),
                     moved(problem.input, first * from[cut], has_real_input), from.data(),
                     moved(problem.output, first * to[cut], has_real_output), to.data()});
      TORCH_CHECK_WITH(OutOfMemoryError, status != FftStatus::OutOfMemory,
                       "there is too little memory for an FFT of length ", sizes.back());
      TORCH_CHECK(status == FftStatus::Done, "the FFT of length ", sizes.back(), " failed");
    }
  });
}

// One long line would keep one thread busy. The four-step FFT reads it as a matrix, transforms the
// columns, multiplies by twiddle factors, and transforms the rows, and threads share each step.
// Returns false if this is no such line, or its length has no factor near its square root.
bool run_in_four_steps(const FftProblem& p) {
  constexpr int64_t kShortestSide = 128;
  const int64_t axis = p.dims.back();
  const int64_t n = p.sizes[axis];
  if (n < 4 * kShortestSide * kShortestSide || p.output_strides[axis] != 1 ||
      std::ranges::count(p.sizes, 1) + 1 != std::ssize(p.sizes))
    return false;
  auto rows = static_cast<int64_t>(std::sqrt(static_cast<double>(n)));
  while (rows >= kShortestSide && n % rows != 0) --rows;
  if (rows < kShortestSide) return false;

  // The first pass writes the transpose, so that the second leaves the results in their order.
  const int64_t columns = n / rows;
  const int64_t step = p.input_strides[axis];
  run_pass(Fft::ComplexToComplex,
           {p.dtype,
            {rows, columns},
            {},
            p.forward,
            p.scale,
            p.input,
            {columns * step, step},
            p.output,
            {1, rows}},
           0);
  apply_twiddles(p.output, p.dtype, columns, rows, p.forward);
  run_pass(Fft::ComplexToComplex,
           {p.dtype, {columns, rows}, {}, p.forward, 1, p.output, {rows, 1}, p.output, {rows, 1}},
           0);
  return true;
}

// The first pass moves the numbers into the output, and the others work there.
void fft_kernel(Fft kind, const FftProblem& problem) {
  if (kind == Fft::ComplexToComplex && run_in_four_steps(problem)) return;
  const int64_t last = problem.dims.back();
  run_pass(kind, problem, last);
  if (problem.dims.size() == 1) return;
  FftProblem rest = problem;
  if (kind == Fft::RealToComplex) rest.sizes[last] = problem.sizes[last] / 2 + 1;
  rest.scale = 1;
  rest.input = problem.output;
  rest.input_strides = problem.output_strides;
  for (size_t i = problem.dims.size() - 1; i-- > 0;) {
    if (rest.sizes[rest.dims[i]] > 1) run_pass(Fft::ComplexToComplex, rest, rest.dims[i]);
  }
}

}  // namespace

void register_fft_kernel() { fft_stub.set_kernel(kCPU, fft_kernel); }

}  // namespace at::native::cpu
