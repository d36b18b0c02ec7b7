// Counts elements into bins, with a thread for each element and an atomic addition for each.
#include <ATen/Context.h>
#include <ATen/native/cuda/Kernels.h>

#include <ATen/native/cuda/Elementwise.cuh>

namespace at::native::cuda {
namespace {

struct Counted {
  const char* elements;
  ScalarType dtype;
  const char* weights;  // Read only if the totals are reals.
  ScalarType weight_dtype;
  EqualBins<float> float_bins;
  EqualBins<double> double_bins;
  bool has_reals;

  __device__ int64_t bin_of(int64_t offset) const {
    if (!has_reals) return read_as<int64_t>(elements + offset, dtype);
    if (dtype == kDouble) return double_bins(*reinterpret_cast<const double*>(elements + offset));
    return float_bins(read_as<float>(elements + offset, dtype));
  }
};

template <class Total>
__global__ void histogram_kernel(const __grid_constant__ PackIndexer<2> elements, Counted p,
                                 Total* totals) {
  for (const int64_t i : grid_indices(elements.count)) {
    const PackPlace<2> place = elements(i);
    const int64_t bin = p.bin_of(place.of[0]);
    if (bin < 0 || bin >= p.float_bins.bins) continue;
    Total amount = 1;
    if constexpr (std::is_floating_point_v<Total>)
      amount = read_as<Total>(p.weights + place.of[1], p.weight_dtype);
    atomicAdd(totals + bin, amount);
  }
}

}  // namespace

void histogram(const HistogramProblem& p) {
  if (p.elements.numel() == 0) return;
  if (p.total_dtype != kLong) Context::alertNotDeterministic("bincount with weights on a GPU");
  const PackIndexer<2> elements(p.elements, 1);
  const impl::LoopOperand& input = p.elements.operands[0];
  const impl::LoopOperand& weights = p.elements.operands.back();
  const Counted counted{input.data,
                        input.dtype,
                        weights.data,
                        weights.dtype,
                        EqualBins<float>(p),
                        EqualBins<double>(p),
                        isFloatingType(input.dtype)};
  visit_among<float, double, int64_t>(p.total_dtype, [&]<class T>() {
    // atomicAdd takes no signed 64-bit integer, but an unsigned sum has the same bits.
    using Total = std::conditional_t<std::is_integral_v<T>, unsigned long long, T>;
    launch_threads("histogram", histogram_kernel<Total>, elements.count, elements, counted,
                   static_cast<Total*>(p.totals));
  });
}

}  // namespace at::native::cuda
