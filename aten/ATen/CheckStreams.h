/// \file
/// The switch of the race checker.
///
/// A queued copy may still be reading or writing a pinned tensor when a CPU operator touches it. So
/// while the checker is on, a boxed kernel stands in front of the CPU's, and reports that use too.
#pragma once

namespace at::impl {

void set_check_streams(bool enabled);
/// Switches it on if `TENSORGLASS_CHECK_STREAMS` asks for it.
void check_streams_from_environment();

}  // namespace at::impl
