#include <glass/impl/Escape.h>

#include <algorithm>

namespace glass::impl {
namespace {

// How many bytes the first character has, or 0 if it is cut short, too long, or no character.
size_t character_length(std::string_view text) {
  const auto byte = [&](size_t i) { return static_cast<unsigned char>(text[i]); };
  if (byte(0) < 0x80) return 1;
  const size_t length = byte(0) >= 0xf0 ? 4 : byte(0) >= 0xe0 ? 3 : 2;
  if (byte(0) < 0xc2 || byte(0) > 0xf4 || text.size() < length) return 0;
  char32_t code = byte(0) & (0x7f >> length);
  for (size_t i = 1; i < length; ++i) {
    if ((byte(i) & 0xc0) != 0x80) return 0;
    code = code << 6 | (byte(i) & 0x3f);
  }
  constexpr char32_t kLeast[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xd800 && code < 0xe000;
  return code < kLeast[length] || code > 0x10ffff || is_surrogate ? 0 : length;
}

bool is_control(char c) { return static_cast<unsigned char>(c) < 0x20 || c == 0x7f; }

bool needs_json_escape(char c) {
  return is_control(c) || c == '"' || c == '\\' || c == '<' || c == '>' || c == '&';
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t length = character_length(text);
    result += length > 0 ? text.substr(0, length) : "\xef\xbf\xbd";
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return result;
}

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  const auto is_plain = [](char c) { return (c & 0x80) == 0 && !needs_json_escape(c); };
  if (std::ranges::all_of(text, is_plain)) {
    out += text;
  } else {
    for (const char c : valid_utf8(text)) {
      constexpr const char* kDigits = "0123456789abcdef";
      if (needs_json_escape(c)) {
        out += {'\\', 'u', '0', '0', kDigits[c >> 4], kDigits[c & 15]};
      } else {
        out += c;
      }
    }
  }
  out += '"';
}

std::string xml_text(std::string_view text) {
  std::string result;
  for (const char c : valid_utf8(text)) {
    switch (c) {
      case '&': result += "&amp;"; break;
      case '<': result += "&lt;"; break;
      case '>': result += "&gt;"; break;
      case '"': result += "&quot;"; break;
      default: result += is_control(c) ? ' ' : c;
    }
  }
  return result;
}

std::string dot_text(std::string_view text) {
  std::string result;
  for (const char c : valid_utf8(text)) {
    if (c == '"' || c == '\\') result += '\\';
    result += is_control(c) ? ' ' : c;
    if (c == '&') result += "amp;";  // Graphviz reads entities even in a plain label.
  }
  return result;
}

}  // namespace glass::impl
