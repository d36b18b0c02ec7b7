#include <c10/util/StringUtil.h>
#include <glass/impl/Describe.h>
#include <glass/impl/Escape.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace glass::impl {
namespace {

using c10::str;

bool is_tensor(const Value& value) { return !value["strides"].is_null(); }

// Dtypes, devices and formats are words, and need no quotes.
bool is_word(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == ':';
  });
}

std::string full_tensor_text(const Value& tensor) {
  std::string text = str("#", tensor["tensor"].integer(), " ", tensor_text(tensor));
  if (!tensor["strides"].items().empty()) text += " strides " + list_text(tensor["strides"]);
  if (tensor["offset"].integer() != 0) text += str(" offset ", tensor["offset"].integer());
  return text;
}

}  // namespace

std::string list_text(const Value& numbers) { return value_text(numbers); }

std::string tensor_text(const Value& tensor) {
  const Value& device = tensor["device"];
  return tensor["dtype"].text() + list_text(tensor["sizes"]) +
         (device.is_null() ? "" : " on " + device.text());
}

std::string value_text(const Value& value, bool in_full) {
  if (value.is_null()) return "None";
  if (is_tensor(value)) return in_full ? full_tensor_text(value) : tensor_text(value);
  if (std::holds_alternative<bool>(value.held)) return value.truth() ? "True" : "False";
  if (std::holds_alternative<int64_t>(value.held)) return std::to_string(value.integer());
  if (std::holds_alternative<double>(value.held)) return str(value.real());
  if (std::holds_alternative<std::string>(value.held))  // A file spells an infinity as text.
    return is_word(value.text()) || value.text() == "-inf" ? value.text() : in_quotes(value.text());

  std::string parts;
  const auto add = [&](const std::string& part) { parts += (parts.empty() ? "" : ", ") + part; };
  for (const Value& item : value.items()) add(value_text(item, in_full));
  for (const Field& field : value.fields()) add(field.key + "=" + value_text(field.value, in_full));
  return value.fields().empty() ? "[" + parts + "]" : "{" + parts + "}";
}

std::string call_text(const Event& op, bool in_full) {
  std::string text = op.name + "(";
  int64_t position = 0;
  for (const Field& input : op["inputs"].fields()) {
    if (position > 0) text += ", ";
    if (position++ >= op["positional"].integer()) text += input.key + "=";
    text += value_text(input.value, in_full);
  }
  return text + ")";
}

std::string bytes_text(int64_t bytes) {
  if (bytes < 10'000) return counted(bytes, "byte");
  static constexpr const char* kUnits[] = {"KiB", "MiB", "GiB", "TiB"};
  size_t unit = 0;
  int64_t scale = 1024;
  for (; bytes / scale >= 1024 && unit + 1 < std::size(kUnits); scale *= 1024) ++unit;
  const int64_t tenths = std::llround(10.0 * static_cast<double>(bytes) / scale);
  return str(tenths / 10, ".", tenths % 10, " ", kUnits[unit]);
}

std::string duration_text(int64_t ns) {
  static constexpr const char* kUnits[] = {"ns", "us", "ms", "s"};
  auto amount = static_cast<double>(ns);
  size_t unit = 0;
  for (; amount >= 999.5 && unit + 1 < std::size(kUnits); amount /= 1000) ++unit;
  return str(number_text(amount, amount < 999.5 ? 3 : 9), " ", kUnits[unit]);
}

std::string number_text(double number, int digits) {
  char text[40];
  std::snprintf(text, sizeof text, "%.*g", digits, number);
  return text;
}

std::string counted(int64_t count, std::string_view noun) {
  return str(count, " ", noun, count == 1 ? "" : "s");
}

std::string printable(std::string_view text) {
  std::string result;
  for (const char c : valid_utf8(text)) {
    constexpr const char* kDigits = "0123456789abcdef";
    if (static_cast<unsigned char>(c) < 0x20 || c == 0x7f) {
      result += {'\\', 'x', kDigits[c >> 4], kDigits[c & 15]};
    } else {
      result += c;
    }
  }
  return result;
}

std::string in_quotes(std::string_view text) { return '"' + printable(text) + '"'; }

std::string_view bare_name(const Event& op) {
  std::string_view name = op.name;
  if (const size_t colon = name.rfind(':'); colon != std::string_view::npos)
    name.remove_prefix(colon + 1);
  return name.substr(0, name.find('.'));
}

const std::string& device_of(const Value& tensor) {
  static const auto* const kCpu = new std::string("cpu");
  const Value& device = tensor["device"];
  return device.is_null() ? *kCpu : device.text();
}

bool mentions(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

std::string pattern_of(std::string_view path) {
  std::string pattern;
  for (size_t start = 0; start < path.size();) {
    const std::string_view part = path.substr(start, path.find('.', start) - start);
    const bool is_index = part.find_first_not_of("0123456789") == std::string_view::npos;
    pattern.append(start > 0 ? "." : "").append(is_index ? "*" : part);
    start += part.size() + 1;
  }
  return pattern;
}

}  // namespace glass::impl
