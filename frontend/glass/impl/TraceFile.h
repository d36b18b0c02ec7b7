/// \file
/// Gets a tape into its file, however the program ends.
///
/// A tape is written when its trace stops. An uncaught exception or a call of `exit` runs no
/// destructor, so tapes that are still owed to a file are kept on a list, which handlers go
/// through.
#pragma once

#include <glass/impl/Tape.h>

namespace glass::impl {

/// Writes `tape` in the form that the ending of `path` names. The file is whole or not there.
void save_tape(const Tape& tape, const std::string& path,
               Measuring measuring = Measuring::IfNeeded);

/// The viewer, with `tape` in it.
std::string tape_as_html(const Tape& tape, Measuring measuring = Measuring::IfNeeded);

/// How much of a program a tape is for.
enum class Reach : uint8_t {
  Part,   ///< Some code stops it. The terminal hears of it only if events were dropped.
  Whole,  ///< It is never destroyed. It is written once its steps are over, and the terminal is
          ///< told.
};

/// Starts `tape` recording. Unless `path` is empty, throws if it could not be written later.
void start_tape(Tape& tape, const std::string& path, Reach reach = Reach::Part);
/// Stops `tape`, and writes its file if that is still owed.
void finish_tape(Tape& tape);
/// Finishes every tape that is owed to a file, and warns of those that cannot be written. `failure`
/// is the uncaught exception or the signal that is ending the program, if one is.
void finish_all_tapes(const std::string& failure, Measuring measuring);

/// Shows `visit` each tape that has started and not stopped. None can stop meanwhile.
void for_each_recording_tape(c10::function_ref<void(const Tape&)> visit);

}  // namespace glass::impl
