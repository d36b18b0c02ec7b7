/// \file
/// The kernel's side of Note [A kernel cannot throw].
#pragma once

#include <c10/cuda/Fault.h>

namespace at::native::cuda {

/// Made on the host and passed to a kernel, which may report one kind of fault through it.
class FaultReporter {
 public:
  using Fault = c10::cuda::impl::Fault;

  /// For a kernel that will report nothing.
  FaultReporter() = default;
  /// The host will call `raise` with the reported numbers, and it must throw.
  explicit FaultReporter(void (*raise)(const int64_t* values))
      : slot_(c10::cuda::impl::fault_slot()), raise_(raise) {}
  /// For a kernel that was passed the two pointers.
  __device__ FaultReporter(Fault* slot, void (*raise)(const int64_t* values))
      : slot_(slot), raise_(raise) {}

  __device__ void report(int64_t a = 0, int64_t b = 0, int64_t c = 0) const {
    // The slot is across the bus, and every thread may have a fault. So one at a time goes to it,
    // and those that find another on its way drop theirs. This flag is in the device's memory.
    static int is_busy = 0;
    if (*static_cast<volatile int*>(&is_busy) != 0 || atomicCAS(&is_busy, 0, 1) != 0) return;
    volatile int* state = &slot_->state;
    if (*state == Fault::kClear &&
        atomicCAS(&slot_->state, Fault::kClear, Fault::kClaimed) == Fault::kClear) {
      slot_->raise = raise_;
      slot_->values[0] = a;
      slot_->values[1] = b;
      slot_->values[2] = c;
      __threadfence_system();  // The host must not see the new state before the numbers.
      *state = Fault::kReported;
    }
    *static_cast<volatile int*>(&is_busy) = 0;
  }

 private:
  Fault* slot_ = nullptr;
  void (*raise_)(const int64_t*) = nullptr;
};

}  // namespace at::native::cuda
