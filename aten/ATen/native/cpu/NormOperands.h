/// \file
/// Shows the operands of a normalisation to its loops as floats or doubles, whatever their dtype.
#pragma once

#include <ATen/native/cpu/WideArray.h>
#include <ATen/native/stubs/Normalization.h>

#include <algorithm>
#include <vector>

namespace at::native::cpu {

/// The input, the gradient of the output if it is backward, and the result. `kTiled` says that they
/// are not of `T`s, and so pass through tiles. Rows may be short, so the others test for nothing.
template <class T, bool kTiled>
class NormArrays {
 public:
  /// A part of a row: all of it, unless it has to be converted.
  struct Run {
    int64_t first;  ///< From the start of the row.
    int64_t count;
    const T* x;
    const T* g;  ///< Null in forward.
    T* out;      ///< It may be `x`.
  };

  NormArrays(const NormProblem& problem, const void* grad, void* out)
      : input_{const_cast<void*>(problem.input), problem.dtype},
        x_(input_),
        g_({const_cast<void*>(grad), problem.dtype}),
        out_({out, problem.dtype}) {}

  T input(int64_t at) const {
    return kTiled ? input_.get<T>(at) : static_cast<const T*>(input_.data)[at];
  }

  /// Shows `visit` the runs of the `count` elements from `at`.
  template <class Visit>
  C10_ALWAYS_INLINE void read(int64_t at, int64_t count, const Visit& visit) const {
    for_each_run(at, count, /*writes=*/false, visit);
  }
  /// The same for a `visit` that writes the `out` of each.
  template <class Visit>
  C10_ALWAYS_INLINE void map(int64_t at, int64_t count, const Visit& visit) const {
    for_each_run(at, count, /*writes=*/true, visit);
  }

 private:
  template <class Visit>
  C10_ALWAYS_INLINE void for_each_run(int64_t at, int64_t count, bool writes,
                                      const Visit& visit) const {
    if constexpr (kTiled) {
      for_each_tile(at, count, writes, visit);
    } else {
      visit(Run{0, count, static_cast<const T*>(input_.data) + at, g_.in_place(at),
                out_.in_place(at)});
    }
  }

  template <class Visit>
  void for_each_tile(int64_t at, int64_t count, bool writes, const Visit& visit) const {
    constexpr int64_t kTile = 1024;
    alignas(64) T x_tile[kTile];
    alignas(64) T g_tile[kTile];
    for (int64_t first = 0; first < count; first += kTile, at += kTile) {
      const int64_t n = std::min(kTile, count - first);
      const Run run{first, n, x_.read(at, n, x_tile), g_.read(at, n, g_tile),
                    out_.target(at, x_tile)};
      visit(run);
      if (writes) out_.commit(at, n, run.out);
    }
  }

  RealArray input_;
  WideArray<T> x_;
  WideArray<T> g_;
  WideArray<T> out_;
};

/// A number for each channel or set, such as a weight. If they have 16 bits they are converted
/// once.
template <class T>
class NormParameter {
 public:
  NormParameter(RealArray array, int64_t count) {
    const WideArray<T> wide(array);
    if (wide.converts()) converted_.resize(count);
    values_ = wide.read(0, count, converted_.data());
  }
  NormParameter(const NormParameter&) = delete;
  NormParameter& operator=(const NormParameter&) = delete;

  /// The values from this one on; null if there are none.
  const T* from(int64_t channel) const { return values_ != nullptr ? values_ + channel : nullptr; }

 private:
  std::vector<T> converted_;
  const T* values_;
};

}  // namespace at::native::cpu
