// Moves elements by offsets. See Note [Indices become offsets].
//
// A bad index cannot stop the kernels that are queued behind it. It makes its offset negative
// instead, so that nothing is written for it and a zero is read.
#include <ATen/native/cuda/Kernels.h>

#include <ATen/native/cuda/Elementwise.cuh>
#include <ATen/native/cuda/Fault.cuh>
#include <cstring>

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
__global__ void add_offsets_kernel(const __grid_constant__ PackIndexer<2> elements, char* offsets,
                                   const char* indices, IndexedDim target, FaultReporter fault) {
  for (const int64_t i : grid_indices(elements.count)) {
    const PackPlace<2> place = elements(i);
    int64_t& offset = *reinterpret_cast<int64_t*>(offsets + place.of[0]);
    const int64_t index = *reinterpret_cast<const int64_t*>(indices + place.of[1]);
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

// Adds to or multiplies an element that other threads may be changing. It works out the new value
// of the word that holds the element, and tries again if somebody changed that word meanwhile.
template <class T>
__device__ void combine_by_swapping(char* address, T value, bool multiplies) {
  using Word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  const size_t skipped = reinterpret_cast<uintptr_t>(address) % sizeof(Word);
  auto* word = reinterpret_cast<Word*>(address - skipped);
  const auto operand = cast<Computed<T>>(value);
  for (Word guess = 0;;) {
    T element;
    const Word shifted = guess >> 8 * skipped;
    memcpy(&element, &shifted, sizeof(T));
    const auto old = cast<Computed<T>>(element);
    element = cast<T>(multiplies ? old * operand : old + operand);
    Word replaced = shifted;
    memcpy(&replaced, &element, sizeof(T));
    const Word found = atomicCAS(word, guess, guess ^ ((shifted ^ replaced) << 8 * skipped));
    if (found == guess) return;
    guess = found;
  }
}

template <class T>
__global__ void combine_kernel(const __grid_constant__ PackIndexer<3> elements,
                               IndexedArrays arrays, bool multiplies) {
  for (const int64_t i : grid_indices(elements.count)) {
    const PackPlace<3> place = elements(i);
    const int64_t offset = arrays.offset(place);
    if (offset < 0) continue;
    char* to = arrays.to + place.of[0] + offset;
    const T value = *reinterpret_cast<const T*>(arrays.from + place.of[1]);
    if constexpr (std::is_floating_point_v<T>) {
      if (!multiplies) {
        atomicAdd(reinterpret_cast<T*>(to), value);
        continue;
      }
    }
    combine_by_swapping(to, value, multiplies);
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
  launch_threads("index offsets", add_offsets_kernel, elements.count, elements,
                 plan.operands[0].data, plan.operands[1].data, target, fault);
}

void indexed(Indexed access, const impl::LoopPlan& plan) {
  if (plan.numel() == 0) return;
  const IndexedArrays arrays{plan.operands[0].data, plan.operands[1].data, plan.operands[2].data};
  if (access == Indexed::Read || access == Indexed::Write) {
    return visit_width(plan.operands[0].dtype, [&]<class T>() {
      // One offset for a whole row is the case of an embedding.
      if (plan.operands[2].strides[0] != 0) return move_packs<T, 1>(access, plan, arrays);
      move_packs<T, kPackBytes / sizeof(T)>(access, plan, arrays);
    });
  }
  TORCH_CHECK_NOT_IMPLEMENTED(access == Indexed::Accumulate || access == Indexed::Multiply,
                              "there is no indexed ", name_of(access), " kernel for a GPU");
  const PackIndexer<3> elements(plan, 1);
  c10::impl::visit_dtype(plan.operands[0].dtype, [&]<class T>() {
    launch_threads(name_of(access), combine_kernel<T>, elements.count, elements, arrays,
                   access == Indexed::Multiply);
  });
}

}  // namespace at::native::cuda
