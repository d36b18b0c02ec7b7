/// \file
/// The phrases that the text of a trace and the answers share.
#pragma once

#include <glass/impl/Fields.h>

namespace glass::impl {

/// Such as "[2, 3]".
std::string list_text(const Value& numbers);
/// Such as "Float[2, 3]", for a TENSOR.
std::string tensor_text(const Value& tensor);
/// Any value. With `in_full`, a TENSOR comes with its numbers, strides and offset.
std::string value_text(const Value& value, bool in_full = false);
/// Such as "aten::add.Tensor(Float[3], Float[3], alpha=2)", for an `op` event.
std::string call_text(const Event& op, bool in_full = false);
/// Such as "24 bytes" or "1.5 MiB".
std::string bytes_text(int64_t bytes);
/// Such as "850 ns" or "1.25 ms".
std::string duration_text(int64_t ns);
/// A number to `digits` significant digits, such as "0.0123" or "3e+38".
std::string number_text(double number, int digits = 3);
/// Such as "1 node" or "3 nodes".
std::string counted(int64_t count, std::string_view noun);
/// A user's text, with nothing in it that could break a line or steer a terminal.
std::string printable(std::string_view text);
/// The same, in quotes.
std::string in_quotes(std::string_view text);

/// Such as "add_" for "aten::add_.Tensor".
std::string_view bare_name(const Event& op);
/// Such as "cpu" or "cuda:0", for a TENSOR.
const std::string& device_of(const Value& tensor);
/// Whether `text` has any of `parts` in it.
bool mentions(std::string_view text, std::initializer_list<std::string_view> parts);
/// Such as "GPT.h.*.mlp" for "GPT.h.2.mlp": the name that a module shares with its siblings.
std::string pattern_of(std::string_view path);

/// Calls `visit` for each TENSOR in `value`, however deep.
template <class Visit>
void for_each_tensor(const Value& value, const Visit& visit) {
  if (!value["strides"].is_null() && !value["tensor"].is_null()) return visit(value);
  for (const Value& item : value.items()) for_each_tensor(item, visit);
  for (const Field& field : value.fields()) for_each_tensor(field.value, visit);
}

}  // namespace glass::impl
