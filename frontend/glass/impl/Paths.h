/// \file
/// Takes a user's folders out of what a trace shows, so that it can be passed on.
#pragma once

#include <string>
#include <string_view>

namespace glass::impl {

/// Makes paths relative to the project that the working folder is in, from now on. That is the
/// nearest folder from there upward that has `.git` or `pyproject.toml`, or else the folder itself.
void note_working_folder();
/// Does the same for the project of a script, which may lie elsewhere.
void note_program_folder(const std::string& folder);

/// `text`, with each path in it relative to the project, or from `site-packages/`, or from `~`.
std::string shareable(std::string_view text);

}  // namespace glass::impl
