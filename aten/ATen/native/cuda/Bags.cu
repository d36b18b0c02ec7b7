// Reduces the rows of each bag to one, with a thread for each element of the result. Neighbouring
// threads read neighbouring columns of a row. See Note [A bag is a sparse row].
//
// A bag whose offsets are bad counts as empty, and a bad index is left out. Both are reported.
#include <ATen/native/cuda/Kernels.h>
#include <ATen/native/cuda/Temporary.h>

#include <ATen/native/cuda/Elements.cuh>
#include <ATen/native/cuda/Fault.cuh>
#include <ATen/native/cuda/Indexer.cuh>

namespace at::native::cuda {
namespace {

void raise_bad_offsets(const int64_t* values) { fail_bag_offsets(values[0]); }
void raise_bad_bag_index(const int64_t* values) { fail_bag_index(values[0], values[1]); }

__device__ bool counts(const BagProblem& p, int64_t index) {
  return index != p.padding && index >= 0 && index < p.table.rows;
}

// A thread for each offset checks its run of indices, and writes what is recorded of it.
__global__ void survey_kernel(BagProblem p, FaultReporter bad_offsets, FaultReporter bad_index) {
  for (const int64_t bag : grid_indices(p.offsets.size)) {
    const bool is_sound = p.is_sound(bag);
    if (!is_sound) bad_offsets.report(p.indices.size);
    int64_t size = 0;
    for (int64_t i = p.offsets[bag]; is_sound && i < p.end_of(bag); ++i) {
      p.bag_of.set(i, bag);
      const int64_t index = p.indices[i];
      size += counts(p, index) ? 1 : 0;
      if (bag < p.bags && !counts(p, index) && (index != p.padding || index < 0))
        bad_index.report(index, p.table.rows);
    }
    if (bag < p.bags) p.sizes.set(bag, size);
  }
}

template <class T>
__global__ void bags_kernel(BagProblem p, Divisor columns) {
  using Wide = functors::Combined<T>;
  for (const int64_t place : grid_indices(p.bags * columns.value)) {
    int64_t bag = place;
    const int64_t column = columns.take_from(bag);
    Wide total = 0;
    int64_t size = 0;
    int64_t winner = 0;
    const int64_t start = p.offsets[bag];
    const int64_t end = p.is_sound(bag) ? p.end_of(bag) : start;
    for (int64_t i = start; i < end; ++i) {
      const int64_t index = p.indices[i];
      if (!counts(p, index)) continue;
      const auto value = cast<Wide>(p.table.row<T>(index)[column * p.table.column_stride]);
      if (p.mode != kBagMax) {
        total += p.factor_of<T, Wide>(i, index) * value;
      } else if (size == 0 || beats(value, total)) {
        total = value;
        winner = index;
      }
      ++size;
    }
    if (p.mode == kBagMean && size > 1) total /= static_cast<Wide>(size);
    static_cast<T*>(p.result)[place] = cast<T>(total);
    p.winners.set(place, winner);
  }
}

template <class T>
__global__ void bag_products_kernel(BagProductProblem p) {
  using Wide = functors::Combined<T>;
  for (const int64_t i : grid_indices(p.indices.size)) {
    Wide total = 0;
    if (p.has_rows(i)) {
      const T* row = p.table.row<T>(p.indices[i]);
      const T* bag = p.bags.row<T>(p.bag_of[i]);
      for (int64_t c = 0; c < p.table.columns; ++c) {
        total +=
            cast<Wide>(row[c * p.table.column_stride]) * cast<Wide>(bag[c * p.bags.column_stride]);
      }
    }
    static_cast<T*>(p.result)[i] = cast<T>(total);
  }
}

}  // namespace

void bags(const BagProblem& p) {
  // An index that no sound run covers would otherwise have no bag written.
  if (p.bag_of.data != nullptr)
    fill_zeros(p.bag_of.data, p.bag_of.is_long ? kLong : kInt, p.bag_of.size);
  launch_threads("survey bags", survey_kernel, p.offsets.size, p, FaultReporter(raise_bad_offsets),
                 FaultReporter(raise_bad_bag_index));
  if (p.table.columns == 0) return;
  visit_among<Half, BFloat16, float, double>(p.dtype, [&]<class T>() {
    launch_threads("bags", bags_kernel<T>, p.bags * p.table.columns, p, Divisor(p.table.columns));
  });
}

void bag_products(const BagProductProblem& p) {
  visit_among<Half, BFloat16, float, double>(p.dtype, [&]<class T>() {
    launch_threads("bag products", bag_products_kernel<T>, p.indices.size, p);
  });
}

}  // namespace at::native::cuda
