/// \file
/// The stubs behind `embedding_bag`, which reduce rows of a table without first copying them out.
///
/// Note [A bag is a sparse row]
/// Indices, offsets and per-sample weights are the columns, row starts and values of a sparse
/// matrix A in CSR form, and the sums of the bags are the product A · table. The table's gradient
/// is then Aᵀ · grad, and sorting the indices gives Aᵀ in the same form. So one kernel serves both
/// directions. It adds in a fixed order, in Float or Double, and stores each result once.
#pragma once

#include <ATen/native/functors/Scatter.h>
#include <ATen/native/stubs/DispatchStub.h>
#include <c10/core/ScalarType.h>

namespace at::native {

/// PyTorch's numbers for the argument `mode`.
enum BagMode : uint8_t { kBagSum, kBagMean, kBagMax };

/// A contiguous array of Long or Int.
struct IndexArray {
  C10_HOST_DEVICE int64_t operator[](int64_t i) const {
    return is_long ? static_cast<const int64_t*>(data)[i] : static_cast<const int32_t*>(data)[i];
  }
  /// Does nothing if there is no array.
  C10_HOST_DEVICE void set(int64_t i, int64_t value) const {
    if (data == nullptr) return;
    if (is_long) {
      static_cast<int64_t*>(data)[i] = value;
    } else {
      static_cast<int32_t*>(data)[i] = static_cast<int32_t>(value);
    }
  }

  void* data = nullptr;
  int64_t size = 0;
  bool is_long = true;
};

/// A matrix of reals with any strides, which count elements.
struct Table {
  template <class T>
  C10_HOST_DEVICE const T* row(int64_t i) const {
    return static_cast<const T*>(data) + i * row_stride;
  }

  const void* data;
  int64_t rows;
  int64_t columns;
  int64_t row_stride;
  int64_t column_stride;
};

struct BagProblem {
  /// Where a bag ends in `indices`. The last offset only ends a bag if there are fewer bags.
  C10_HOST_DEVICE int64_t end_of(int64_t bag) const {
    return bag + 1 < offsets.size ? offsets[bag + 1] : indices.size;
  }
  /// Whether the run that starts at this offset lies as it should.
  C10_HOST_DEVICE bool is_sound(int64_t bag) const {
    const int64_t start = offsets[bag];
    return (bag == 0 ? start == 0 : start >= 0) && start <= end_of(bag) &&
           end_of(bag) <= indices.size;
  }
  /// What the row `index` is multiplied by, where it stands at place `i` of `indices`.
  template <class T, class Wide>
  C10_HOST_DEVICE Wide factor_of(int64_t i, int64_t index) const {
    const Wide weight =
        weights != nullptr ? static_cast<Wide>(static_cast<const T*>(weights)[i]) : 1;
    return divisors.data != nullptr ? weight / static_cast<Wide>(divisors[index]) : weight;
  }

  ScalarType dtype;
  Table table;
  IndexArray indices;
  IndexArray offsets;
  int64_t bags;
  BagMode mode;
  int64_t padding;                ///< The index that is left out; negative if there is none.
  const void* weights = nullptr;  ///< A factor for each index, for a sum.
  IndexArray divisors = {};       ///< If given, row `i` of the table is divided by element `i`.

  void* result;  ///< `[bags, columns]`, contiguous. An empty bag gives zeros.
  /// \name Written if they are given
  /// @{
  IndexArray bag_of = {};   ///< For each index. It is `bags` for those after the last bag.
  IndexArray sizes = {};    ///< For each bag, not counting padding.
  IndexArray winners = {};  ///< For each element of the result, the row that had the maximum.
  /// @}
};

/// Whether `value` takes the place of a bag's maximum so far. The first NaN wins, and stays.
template <class T>
C10_HOST_DEVICE bool beats(T value, T largest) {
  return value > largest || (functors::is_nan(value) && !functors::is_nan(largest));
}

/// \name What a kernel raises
/// @{
[[noreturn]] inline void fail_bag_offsets(int64_t count) {
  AT_ERROR("`offsets` should start at 0, never fall, and not pass the ", count, " indices");
}
[[noreturn]] inline void fail_bag_index(int64_t index, int64_t rows) {
  AT_ERROR("the index ", index, " is out of range for a table of ", rows, " rows");
}
/// @}

/// Checks the offsets and the indices, and reduces the rows of each bag to one.
inline constinit DispatchStub<const BagProblem&> bags_stub("bags");

/// For each `i`, the dot product of row `indices[i]` of `table` and row `bag_of[i]` of `bags`.
struct BagProductProblem {
  /// Whether there are such rows. If not, the product is 0.
  C10_HOST_DEVICE bool has_rows(int64_t i) const {
    return indices[i] != padding && indices[i] >= 0 && indices[i] < table.rows && bag_of[i] >= 0 &&
           bag_of[i] < bags.rows;
  }

  ScalarType dtype;
  Table table;
  Table bags;
  IndexArray indices;
  IndexArray bag_of;
  int64_t padding;
  void* result;
};

inline constinit DispatchStub<const BagProductProblem&> bag_products_stub("bag products");

}  // namespace at::native
