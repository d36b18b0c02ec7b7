/// \file
/// Shows in a trace when a GPU really ran its work.
///
/// No thread of ours runs a GPU's stream, so nobody is there to read a clock. Each piece of work is
/// put between two timed events instead. Once the GPU has passed them, their distance from an event
/// whose time on the host's clock is known places the work in its stream's lane.
///
/// PyTorch's profiler asks the driver for this, through CUPTI.
#pragma once

#include <c10/core/Stream.h>
#include <c10/trace/Entry.h>
#include <c10/util/FunctionRef.h>

namespace c10::cuda::impl {

/// Calls `queue`, which puts work on `stream`, and later reports `entry` for the time that the work
/// took. The stream's device must be current.
void time_in_lane(const Stream& stream, const c10::impl::trace::Entry& entry,
                  function_ref<void()> queue);

/// Reports the work that has finished. It is called whenever the program has waited for a GPU.
void report_finished_work();

}  // namespace c10::cuda::impl
