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
void save_tape(const Tape& tape, const std::string& path);

/// The viewer, with `tape` in it.
std::string tape_as_html(const Tape& tape);

/// Starts `tape` recording. Unless `path` is empty, throws if it could not be written later.
void start_tape(Tape& tape, const std::string& path);
/// Stops `tape`, and writes its file if that is still owed. `failure` is an uncaught exception.
void finish_tape(Tape& tape, const std::string& failure = "");
/// Finishes every tape that is owed to a file, and warns of those that cannot be written.
void finish_all_tapes(const std::string& failure);

}  // namespace glass::impl
