// Reduces the rows of each bag to one. Threads share the bags. See Note [A bag is a sparse row].
#include <ATen/Parallel.h>
#include <ATen/native/cpu/Kernels.h>

namespace at::native::cpu {
namespace {

// The totals of this many columns stay in the cache while each row of a bag is added to them.
constexpr int64_t kTile = 1024;

// Checks a bag, writes what is recorded of it, and returns its size.
int64_t survey(const BagProblem& p, int64_t bag) {
  int64_t size = 0;
  for (int64_t i = p.offsets[bag], end = p.end_of(bag); i < end; ++i) {
    p.bag_of.set(i, bag);
    const int64_t index = p.indices[i];
    if (index == p.padding && index >= 0) continue;
    if (index < 0 || index >= p.table.rows) fail_bag_index(index, p.table.rows);
    ++size;
  }
  p.sizes.set(bag, size);
  return size;
}

// Reduces `count` columns of a bag, from the column `first`.
template <class T>
void reduce_columns(const BagProblem& p, int64_t bag, int64_t size, int64_t first, int64_t count) {
  using Wide = functors::Combined<T>;
  const int64_t step = p.table.column_stride;
  const int64_t place = bag * p.table.columns + first;
  Wide totals[kTile];
  std::fill_n(totals, count, 0);
  if (p.mode == kBagMax && size == 0) {
    for (int64_t c = 0; c < count; ++c) p.winners.set(place + c, 0);
  }

  bool is_first = true;
  for (int64_t i = p.offsets[bag], end = p.end_of(bag); i < end; ++i) {
    const int64_t index = p.indices[i];
    if (index == p.padding) continue;
    const T* row = p.table.row<T>(index) + first * step;
    if (p.mode != kBagMax) {
      const auto factor = p.factor_of<T, Wide>(i, index);
      for (int64_t c = 0; c < count; ++c) totals[c] += factor * static_cast<Wide>(row[c * step]);
      continue;
    }
    for (int64_t c = 0; c < count; ++c) {
      const auto value = static_cast<Wide>(row[c * step]);
      if (!is_first && !beats(value, totals[c])) continue;
      totals[c] = value;
      p.winners.set(place + c, index);
    }
    is_first = false;
  }

  if (p.mode == kBagMean && size > 1) {
    for (int64_t c = 0; c < count; ++c) totals[c] /= static_cast<Wide>(size);
  }
  T* result = static_cast<T*>(p.result) + place;
  for (int64_t c = 0; c < count; ++c) result[c] = static_cast<T>(totals[c]);
}

template <class T>
void multiply_rows(const BagProductProblem& p, int64_t begin, int64_t end) {
  using Wide = functors::Combined<T>;
  for (int64_t i = begin; i < end; ++i) {
    Wide total = 0;
    if (p.has_rows(i)) {
      const T* row = p.table.row<T>(p.indices[i]);
      const T* bag = p.bags.row<T>(p.bag_of[i]);
      for (int64_t c = 0; c < p.table.columns; ++c) {
        total += static_cast<Wide>(row[c * p.table.column_stride]) *
                 static_cast<Wide>(bag[c * p.bags.column_stride]);
      }
    }
    static_cast<T*>(p.result)[i] = static_cast<T>(total);
  }
}

// Calls `visitor` with the type of `dtype`, which is a real one.
template <class Visitor>
void visit_real(ScalarType dtype, const Visitor& visitor) {
  c10::impl::visit_dtype(dtype, [&]<class T>() {
    if constexpr (!std::is_integral_v<T>) visitor.template operator()<T>();
  });
}

}  // namespace

void bags_kernel(const BagProblem& p) {
  for (int64_t bag = 0; bag < p.offsets.size; ++bag) {
    if (!p.is_sound(bag)) fail_bag_offsets(p.indices.size);
  }
  for (int64_t i = p.bags > 0 ? p.end_of(p.bags - 1) : 0; i < p.indices.size; ++i)
    p.bag_of.set(i, p.bags);
  if (p.bags == 0) return;

  const int64_t columns = p.table.columns;
  const int64_t work_per_bag = (1 + p.indices.size / p.bags) * (1 + columns);
  parallel_for(0, p.bags, 1 + internal::GRAIN_SIZE / work_per_bag, [&](int64_t begin, int64_t end) {
    visit_real(p.dtype, [&]<class T>() {
      for (int64_t bag = begin; bag < end; ++bag) {
        const int64_t size = survey(p, bag);
        for (int64_t first = 0; first < columns; first += kTile)
          reduce_columns<T>(p, bag, size, first, std::min(kTile, columns - first));
      }
    });
  });
}

void bag_products_kernel(const BagProductProblem& p) {
  const int64_t grain = 1 + internal::GRAIN_SIZE / (1 + p.table.columns);
  parallel_for(0, p.indices.size, grain, [&](int64_t begin, int64_t end) {
    visit_real(p.dtype, [&]<class T>() { multiply_rows<T>(p, begin, end); });
  });
}

}  // namespace at::native::cpu
