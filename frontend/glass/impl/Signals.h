/// \file
/// Writes the traces that are owed when a signal is about to end the program.
///
/// Note [A handler can do almost nothing]
/// The thread that a signal stops may hold any lock, that of `malloc` included. So the handler only
/// wakes a thread that was started for this, which writes the files as ordinary code.
///
/// - After a request to stop, such as SIGTERM, the handler returns at once, so that its thread lets
///   go of what it holds. The writer then sends the signal again, with no handler.
/// - After a fault, such as SIGSEGV or SIGABRT, the thread cannot go on, and waits in the handler.
///   If the writer needs one of its locks, the wait runs out, and the program ends with no file.
///
/// Either way the program ends by the same signal as it would have.
#pragma once

namespace glass::impl {

/// Takes the faults, and those requests to stop that the program neither handles nor ignores.
void write_traces_at_signals();

/// Never returns if a signal is being dealt with, so that the program cannot outrun it and exit.
void yield_to_signal();

}  // namespace glass::impl
