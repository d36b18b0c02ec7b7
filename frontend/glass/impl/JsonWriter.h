/// \file
/// Writes a tape in Chrome's trace event format, as docs/trace-format.md describes it.
#pragma once

#include <glass/impl/Tape.h>

namespace glass::impl {

/// Raised only when something that a reader relies on changes its meaning.
inline constexpr int kTraceFormatVersion = 2;

/// Who will read the text.
enum class Audience : uint8_t {
  Anyone,       ///< The user's folders are taken out of it. See Paths.h.
  ThisProgram,  ///< Paths stay as the program knows them.
};

/// Gives the text to `write` a piece at a time.
void write_json(const Tape& tape, c10::function_ref<void(std::string_view)> write,
                Measuring measuring = Measuring::IfNeeded, Audience audience = Audience::Anyone);

/// Says in later traces which program ran. Until then they name the executable.
void set_program_name(std::string_view name);

}  // namespace glass::impl
