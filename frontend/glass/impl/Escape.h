/// \file
/// Keeps a user's text mere text in what we write, whatever bytes it holds.
#pragma once

#include <string>
#include <string_view>

namespace glass::impl {

/// `text`, with U+FFFD for each byte that is not part of a character in UTF-8.
std::string valid_utf8(std::string_view text);

/// Appends `text` in quotes. The result is also safe inside an HTML `<script>`.
void append_json_string(std::string& out, std::string_view text);

/// `text` for the inside of an element or of a quoted attribute, in HTML or SVG.
std::string xml_text(std::string_view text);

/// `text` for the inside of a quoted label in DOT.
std::string dot_text(std::string_view text);

}  // namespace glass::impl
