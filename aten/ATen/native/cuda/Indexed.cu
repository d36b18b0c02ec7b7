// Moves elements by offsets. See Note [Indices become offsets].
//
// A bad index cannot stop the kernels that are queued behind it. It makes its offset negative
// instead, so that nothing is written for it and a zero is read.
//
// A sum is atomic where the hardware has an instruction for it and any order will do. Every other
// scatter that combines goes to Scatter.cu.
#include <ATen/native/cuda/Kernels.h>
#include <ATen/native/cuda/Scatter.h>

#include <ATen/native/cuda/Elementwise.cuh>
#include <ATen/native/cuda/Fault.cuh>

namespace at::native::cuda {
namespace {

constexpr int64_t kNoOffset = INT64_MIN / 2;

template <bool kIsIndexError>
void raise_bad_index(const int64_t* values) {
  const std::string message = str("the index ", values[0], " is out of range for dimension ",
                                  values[1], ", whose size is ", values[2]);
  TORCH_CHECK_INDEX(!kIsIndexError, message);
  AT_ERROR(message);
}

// [offsets]
template <class Index>
__global__ void add_offsets_kernel(const __grid_constant__ PackIndexer<2> elements, char* offsets,
                                   const char* indices, IndexedDim target, FaultReporter fault) {
  for (const int64_t i : grid_indices(elements.count)) {
    const PackPlace<2> place = elements(i);
    int64_t& offset = *reinterpret_cast<int64_t*>(offsets + place.of[0]);
    const int64_t index = *reinterpret_cast<const Index*>(indices + place.of[1]);
    if (index < (target.allows_negative ? -target.size : 0) || index >= target.size) {
      fault.report(index, target.dim, target.size);
      offset = kNoOffset;
    } else {
      offset += (index < 0 ? index + target.size : index) * target.byte_stride;
    }
  }
}
// [offsets]

struct IndexedArrays {
  char* to;
  const char* from;
  const char* offsets;

  __device__ int64_t offset(const PackPlace<3>& place) const {
    return *reinterpret_cast<const int64_t*>(offsets + place.of[2]);
  }
};

// The elements of a pack share one offset. Where two writes meet, either may win.
template <class T, int kCount>
__global__ void move_kernel(const __grid_constant__ PackIndexer<3> packs, IndexedArrays arrays,
                            bool moves_source) {
  for (const int64_t i : grid_indices(packs.count)) {
    const PackPlace<3> place = packs(i);
    const int64_t offset = arrays.offset(place);
    if (offset < 0 && !moves_source) continue;
    Pack<T, kCount> pack{};
    if (offset >= 0) {
      pack = Pack<T, kCount>::load(arrays.from + place.of[1] + (moves_source ? offset : 0),
                                   packs.steps[1], place.left);
    }
    pack.store(arrays.to + place.of[0] + (moves_source ? 0 : offset), packs.steps[0], place.left);
  }
}

// atomicAdd takes no signed 64-bit integer, but an unsigned sum has the same bits.
template <class T>
using Atomic = std::conditional_t<std::is_same_v<T, int64_t>, unsigned long long, T>;

template <class T>
__global__ void atomic_add_kernel(const __grid_constant__ PackIndexer<3> elements,
                                  IndexedArrays arrays, T alpha) {
  for (const int64_t i : grid_indices(elements.count)) {
    const PackPlace<3> place = elements(i);
    const int64_t offset = arrays.offset(place);
    if (offset < 0) continue;
    const T value = *reinterpret_cast<const T*>(arrays.from + place.of[1]);
    atomicAdd(reinterpret_cast<T*>(arrays.to + place.of[0] + offset), alpha * value);
  }
}

template <class T, int kCount>
void move_packs(Indexed access, const impl::LoopPlan& plan, const IndexedArrays& arrays) {
  const PackIndexer<3> packs(plan, kCount);
  launch_threads(name_of(access), move_kernel<T, kCount>, packs.count, packs, arrays,
                 access == Indexed::Read);
}

}  // namespace

void add_offsets(const impl::LoopPlan& plan, IndexedDim target) {
  if (plan.numel() == 0) return;
  const PackIndexer<2> elements(plan, 1);
  const FaultReporter fault(target.raises_index_error ? raise_bad_index<true>
                                                      : raise_bad_index<false>);
  const auto kernel =
      plan.operands[1].dtype == kInt ? add_offsets_kernel<int32_t> : add_offsets_kernel<int64_t>;
  launch_threads("index offsets", kernel, elements.count, elements, plan.operands[0].data,
                 plan.operands[1].data, target, fault);
}

void indexed(Indexed access, const impl::LoopPlan& plan, const IndexedOptions& options) {
  if (plan.numel() == 0) return;
  const ScalarType dtype = plan.operands[0].dtype;
  const IndexedArrays arrays{plan.operands[0].data, plan.operands[1].data, plan.operands[2].data};
  if (access == Indexed::Read || (access == Indexed::Write && !options.is_ordered)) {
    return visit_width(dtype, [&]<class T>() {
      // One offset for a whole row is the case of an embedding.
      if (plan.operands[2].strides[0] != 0) return move_packs<T, 1>(access, plan, arrays);
      move_packs<T, kPackBytes / sizeof(T)>(access, plan, arrays);
    });
  }

  // A sum of integers is the same in any order.
  const bool may_be_atomic = dtype == kInt || dtype == kLong ||
                             ((dtype == kFloat || dtype == kDouble) && !options.is_ordered);
  if (access != Indexed::Accumulate || !may_be_atomic)
    return scatter_in_groups(access, plan, options);
  const PackIndexer<3> elements(plan, 1);
  visit_among<float, double, int32_t, int64_t>(dtype, [&]<class T>() {
    launch_threads(name_of(access), atomic_add_kernel<Atomic<T>>, elements.count, elements, arrays,
                   static_cast<Atomic<T>>(options.alpha_for<T>()));
  });
}

}  // namespace at::native::cuda
