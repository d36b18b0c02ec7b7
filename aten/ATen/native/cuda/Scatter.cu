// A scatter without atomics. See Note [Scatters round once].
//
// A stable sort by destination puts the updates that meet side by side. The thread that has the
// first of a group folds all of it, and stores once, so the result is the same in every run.
//
// One element may get most of the updates. So the sorted list is cut into chunks of about the root
// of its length, and an earlier launch folds each chunk that lies within one group. No thread then
// takes more than a few times that root of steps.
//
// In PyTorch: `index_put_with_sort_kernel`, in ATen/native/cuda/Indexing.cu.
#include <ATen/native/cuda/Cub.h>

#include <ATen/native/cuda/AnyElements.cuh>
#include <ATen/native/cuda/Picker.cuh>
#include <ATen/native/cuda/Units.cuh>

namespace at::native::cuda {
namespace {

// Some of the dimensions of a plan.
struct PartOfPlan {
  Indexer<3> places;
  int64_t count;
};

// A dimension along which the destination moves and the indices do not lies within an update, as
// the row of an embedding does. The others count the updates, and only those need sorting.
PartOfPlan part_of(const impl::LoopPlan& plan, bool within_updates) {
  DimVector shape;
  DimVector strides[3];
  int64_t count = 1;
  for (size_t d = 0; d < plan.shape.size(); ++d) {
    const bool is_within = plan.operands[0].strides[d] != 0 && plan.operands[2].strides[d] == 0;
    if (is_within != within_updates) continue;
    shape.push_back(plan.shape[d]);
    count *= plan.shape[d];
    for (size_t k = 0; k < 3; ++k) strides[k].push_back(plan.operands[k].strides[d]);
  }
  PartOfPlan part{Indexer<3>(shape), count};
  for (int k = 0; k < 3; ++k) part.places.set_strides(k, strides[k]);
  return part;
}

// The key of an update is the bytes from the start of the destination, or else `nowhere`.
__global__ void destinations_kernel(const __grid_constant__ PartOfPlan updates,
                                    const __grid_constant__ Picker picker, uint64_t nowhere,
                                    Pairs pairs) {
  for (const int64_t i : grid_indices(updates.count)) {
    const Offsets<3> place = updates.places(i);
    const int64_t offset = picker.offset(place.of[2]);
    pairs.keys[i] = offset >= 0 ? static_cast<uint64_t>(place.of[0] + offset) : nowhere;
    pairs.numbers[i] = static_cast<uint32_t>(i);
  }
}

struct SortedUpdates {
  __device__ const char* source(int64_t rank, const Offsets<3>& column) const {
    return from + updates.places(sorted.numbers[rank]).of[1] + column.of[1];
  }
  // Whether the update of this rank, if there is one, goes to `destination`.
  __device__ bool goes_to(int64_t rank, uint64_t destination) const {
    return rank >= 0 && rank < updates.count && sorted.keys[rank] == destination;
  }

  PartOfPlan updates;
  Indexer<3> within;
  Divisor width;
  Pairs sorted;
  uint64_t nowhere;
  int64_t chunk;  // A power of two.
  char* to;
  const char* from;
  ScalarType dtype;
  Indexed access;
  bool counts_self;
};

__global__ void last_wins_kernel(const __grid_constant__ SortedUpdates p, int unit) {
  for (int64_t rank : grid_indices(p.updates.count * p.width.value)) {
    const Offsets<3> column = p.within(p.width.take_from(rank));
    const uint64_t destination = p.sorted.keys[rank];
    if (destination == p.nowhere || p.goes_to(rank + 1, destination)) continue;
    move_unit(p.to + destination + column.of[0], p.source(rank, column), unit);
  }
}

// `totals` has a row for each whole chunk, which is written if that lies within one group.
template <class Wide>
__global__ void fold_chunks_kernel(const __grid_constant__ SortedUpdates p, Wide alpha,
                                   Wide* totals, int64_t count) {
  for (const int64_t index : grid_indices(count)) {
    int64_t chunk = index;
    const Offsets<3> column = p.within(p.width.take_from(chunk));
    const int64_t first = chunk * p.chunk;
    if (!p.goes_to(first + p.chunk - 1, p.sorted.keys[first])) continue;
    Wide total = alpha * read_as<Wide>(p.source(first, column), p.dtype);
    for (int64_t rank = first + 1; rank < first + p.chunk; ++rank) {
      const Wide value = read_as<Wide>(p.source(rank, column), p.dtype);
      total = functors::combine(p.access, total, alpha * value);
    }
    totals[index] = total;
  }
}

template <class Wide>
__global__ void fold_groups_kernel(const __grid_constant__ SortedUpdates p, Wide alpha,
                                   const Wide* chunks, Divisor chunk) {
  for (int64_t first : grid_indices(p.updates.count * p.width.value)) {
    const int64_t across = p.width.take_from(first);
    const uint64_t destination = p.sorted.keys[first];
    if (destination == p.nowhere || p.goes_to(first - 1, destination)) continue;

    const Offsets<3> column = p.within(across);
    char* to = p.to + destination + column.of[0];
    Wide total = read_as<Wide>(to, p.dtype);
    int64_t rank = first;
    while (p.goes_to(rank, destination)) {
      const bool skips = (rank & (p.chunk - 1)) == 0 && p.goes_to(rank + p.chunk - 1, destination);
      const Wide value = skips ? chunks[chunk.quotient(rank) * p.width.value + across]
                               : alpha * read_as<Wide>(p.source(rank, column), p.dtype);
      total = functors::combine(p.access, total, value);
      rank += skips ? p.chunk : 1;
    }
    if (p.access == Indexed::Mean) total = functors::mean_of(total, rank - first + p.counts_self);
    write_as(to, p.dtype, total);
  }
}

template <class Wide>
void fold_groups(const SortedUpdates& p, Wide alpha) {
  const int64_t count = p.updates.count / p.chunk * p.width.value;
  const Scratch memory(count * sizeof(Wide));
  launch_threads("fold chunks", fold_chunks_kernel<Wide>, count, p, alpha, memory.get<Wide>(),
                 count);
  launch_threads(name_of(p.access), fold_groups_kernel<Wide>, p.updates.count * p.width.value, p,
                 alpha, memory.get<Wide>(), Divisor(p.chunk));
}

}  // namespace

void scatter_in_groups(Indexed access, impl::LoopPlan plan, const Picker& picker,
                       const IndexedOptions& options) {
  const int unit = access == Indexed::Write ? widen_units(plan, picker.stride_bits) : 0;
  const PartOfPlan updates = part_of(plan, /*within_updates=*/false);
  const PartOfPlan within = part_of(plan, /*within_updates=*/true);

  // A radix sort takes a pass for every 8 bits, so leave out those in which no destinations differ.
  auto stride_bits = static_cast<uint64_t>(picker.stride_bits);
  auto farthest = static_cast<uint64_t>(picker.farthest);
  for (int d = 0; d < updates.places.rank; ++d) {
    stride_bits |= updates.places.strides[d][0];
    farthest += (updates.places.sizes[d].value - 1) * updates.places.strides[d][0];
  }
  const uint64_t nowhere = std::bit_ceil(farthest + 1);
  PairSorter sorter(updates.count);
  launch_threads("destinations", destinations_kernel, updates.count, updates, picker, nowhere,
                 sorter.pairs());
  sorter.sort(std::countr_zero(stride_bits | nowhere), std::countr_zero(nowhere) + 1);

  const int count_bits = std::bit_width(static_cast<uint64_t>(updates.count));
  const SortedUpdates sorted{.updates = updates,
                             .within = within.places,
                             .width = within.count,
                             .sorted = sorter.pairs(),
                             .nowhere = nowhere,
                             .chunk = int64_t{1} << std::max(5, count_bits / 2),
                             .to = plan.operands[0].data,
                             .from = plan.operands[1].data,
                             .dtype = plan.operands[0].dtype,
                             .access = access,
                             .counts_self = options.counts_self};
  if (access == Indexed::Write)
    return launch_threads(name_of(access), last_wins_kernel, plan.numel(), sorted, unit);
  if (sorted.dtype == kBool) return fold_groups(sorted, options.alpha_for<bool>());
  visit_among<float, double, int64_t>(sum_dtype(sorted.dtype), [&]<class Wide>() {
    fold_groups(sorted, options.alpha_for<Wide>());
  });
}

}  // namespace at::native::cuda
