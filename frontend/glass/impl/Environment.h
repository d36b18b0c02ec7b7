/// \file
/// Traces a whole program that knows nothing of tracing.
#pragma once

#include <glass/Trace.h>

namespace glass::impl {

/// Records from now until the program ends. The path `-` prints each line on stderr as it happens.
void trace_until_exit(const TraceOptions& options);

/// Acts on `TENSORGLASS_TRACE`, and the variables whose names go on `_LAYERS`, `_EVENTS`, `_STEPS`.
void start_trace_from_environment();

/// The layers that `options` ask for.
c10::impl::trace::LayerMask layers_of(const TraceOptions& options);

}  // namespace glass::impl
