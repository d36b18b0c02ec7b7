/// \file
/// The two encodings that pickles use. Protocol 2 has no bytes, and spells them as Latin-1 text.
#pragma once

#include <string>
#include <string_view>

namespace torch::serialize::impl {

bool is_utf8(std::string_view text);
std::string utf8_from_latin1(std::string_view bytes);
/// Throws if a character is past U+00FF.
std::string latin1_from_utf8(std::string_view text);

}  // namespace torch::serialize::impl
