/// \file
/// Stubs that only a GPU serves. Each does in one launch what the CPU does in several cheap steps,
/// or does on the device what would else be made on the host and copied there.
#pragma once

#include <ATen/native/stubs/Indexed.h>
#include <ATen/native/stubs/OptionalStub.h>

#include <cmath>
#include <vector>

namespace at::native {

/// Each plan is one for copy_stub, into its own part of one result. Unlike those of copy_list_stub,
/// they share a launch even if their rows have gaps between them. None is empty.
inline constinit OptionalStub<const std::vector<impl::LoopPlan>&> join_stub("join");
/// The same for the CPU, which has no launches to save, but can share large joins among its
/// threads.
inline constinit DispatchStub<const std::vector<impl::LoopPlan>&> threaded_join_stub("join");

/// A contiguous vector of evenly spaced numbers, each worked out in 64 bits and rounded once.
struct RangeProblem {
  /// Element `i`, if it `is_whole`. A product may wrap round where the sum does not.
  C10_HOST_DEVICE int64_t whole_at(int64_t i) const {
    return static_cast<int64_t>(whole_first + whole_step * static_cast<uint64_t>(i));
  }
  /// Element `i`, otherwise.
  C10_HOST_DEVICE double real_at(int64_t i) const {
    const double value = i < count - from_last ? first + step * static_cast<double>(i)
                                               : last - step * static_cast<double>(count - 1 - i);
    return is_exponent ? std::pow(base, value) : value;
  }

  void* values = nullptr;
  ScalarType dtype = ScalarType::Undefined;
  int64_t count = 0;
  bool is_whole = false;
  uint64_t whole_first = 0;
  uint64_t whole_step = 0;
  double first = 0;
  double step = 0;
  double last = 0;
  int64_t from_last = 0;     ///< How many count back from `last`, so that it is exact too.
  bool is_exponent = false;  ///< Whether `base` is raised to each number.
  double base = 0;
};

inline constinit OptionalStub<const RangeProblem&> range_stub("range");

}  // namespace at::native
