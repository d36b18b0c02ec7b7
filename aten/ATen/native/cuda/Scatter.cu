// A scatter without atomics. See Note [Scatters round once].
//
// A stable sort by destination puts the updates that meet side by side, in the order that the CPU
// takes them. The thread that has the first of a group folds all of it, and stores once. So the
// result is the same in every run, but one thread does all the work for a popular element.
//
// In PyTorch: `index_put_with_sort_kernel`, in ATen/native/cuda/Indexing.cu.
#include <ATen/native/cuda/Kernels.h>
#include <ATen/native/cuda/Scatter.h>

#include <ATen/native/cuda/Elements.cuh>
#include <ATen/native/cuda/Indexer.cuh>

namespace at::native::cuda {
namespace {

// Some of the dimensions of a plan.
struct PartOfPlan {
  Indexer<3> places;
  int64_t count;
};

// A dimension along which the destination moves and the offset does not lies within an update, as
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

// The bytes from the start of the destination to each update. A bad index leaves that negative.
__global__ void destinations_kernel(const __grid_constant__ PartOfPlan updates, const char* offsets,
                                    int64_t* destinations) {
  for (const int64_t i : grid_indices(updates.count)) {
    const Offsets<3> place = updates.places(i);
    destinations[i] = place.of[0] + *reinterpret_cast<const int64_t*>(offsets + place.of[2]);
  }
}

struct SortedUpdates {
  PartOfPlan updates;
  Indexer<3> within;
  Divisor width;
  const int64_t* destinations;  // In order.
  const int64_t* numbers;       // Of the updates that go there.
  char* to;
  const char* from;
  ScalarType dtype;
  Indexed access;
  bool counts_self;
};

// [fold]
template <class Wide>
__global__ void fold_groups_kernel(const __grid_constant__ SortedUpdates p, Wide alpha) {
  for (int64_t first : grid_indices(p.updates.count * p.width.value)) {
    const Offsets<3> column = p.within(p.width.take_from(first));
    const int64_t destination = p.destinations[first];
    if (destination < 0 || (first > 0 && p.destinations[first - 1] == destination)) continue;

    char* to = p.to + destination + column.of[0];
    Wide total = read_as<Wide>(to, p.dtype);
    int64_t last = first;
    for (; last < p.updates.count && p.destinations[last] == destination; ++last) {
      const char* from = p.from + p.updates.places(p.numbers[last]).of[1] + column.of[1];
      total = functors::combine(p.access, total, alpha * read_as<Wide>(from, p.dtype));
    }
    if (p.access == Indexed::Mean) total = functors::mean_of(total, last - first + p.counts_self);
    write_as(to, p.dtype, total);
  }
}
// [fold]

// Sorts `count` keys into `sorted`, and says where each stood.
void sort_keys(int64_t count, int64_t* keys, int64_t* sorted, int64_t* places) {
  OrderProblem problem{.length = count, .first = 0, .count = count};
  problem.lines.shape.push_back(1);
  for (int64_t* array : {sorted, places, keys}) {
    problem.lines.operands.emplace_back(array, kLong).strides.push_back(0);
    problem.steps.push_back(sizeof(int64_t));
  }
  order(problem);
}

}  // namespace

void scatter_in_groups(Indexed access, const impl::LoopPlan& plan, const IndexedOptions& options) {
  const PartOfPlan updates = part_of(plan, /*within_updates=*/false);
  const PartOfPlan within = part_of(plan, /*within_updates=*/true);
  const Scratch memory(3 * updates.count * sizeof(int64_t));
  int64_t* unsorted = memory.get<int64_t>();
  int64_t* destinations = unsorted + updates.count;
  int64_t* numbers = destinations + updates.count;
  launch_threads("destinations", destinations_kernel, updates.count, updates, plan.operands[2].data,
                 unsorted);
  sort_keys(updates.count, unsorted, destinations, numbers);

  const ScalarType dtype = plan.operands[0].dtype;
  const SortedUpdates sorted{updates, within.places,         within.count,          destinations,
                             numbers, plan.operands[0].data, plan.operands[1].data, dtype,
                             access,  options.counts_self};
  c10::impl::visit_dtype(dtype, [&]<class T>() {
    launch_threads(name_of(access), fold_groups_kernel<functors::Combined<T>>, plan.numel(), sorted,
                   options.alpha_for<T>());
  });
}

}  // namespace at::native::cuda
