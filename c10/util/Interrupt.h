/// \file
/// Lets an interpreter stop long work, such as a backward pass, when its user presses Ctrl-C.
///
/// Python acts on a signal only when it is asked to, so work that may last asks between its steps.
/// In a C++ program nobody is registered, and a signal does what it always does.
#pragma once

namespace c10::impl {

/// Throws if the work should stop. Call it with no lock held, since it may run the user's code.
void check_for_interrupt();

/// Says what check_for_interrupt() calls. It is called often, on any thread.
void set_interrupt_check(void (*check)());

}  // namespace c10::impl
