/// \file
/// The phrases that the text of a trace and the answers share.
#pragma once

#include <glass/Event.h>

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
/// Such as "1 node" or "3 nodes".
std::string counted(int64_t count, std::string_view noun);
/// A user's text, with nothing in it that could break a line or steer a terminal.
std::string printable(std::string_view text);
/// The same, in quotes.
std::string in_quotes(std::string_view text);

/// Calls `visit` for each TENSOR in `value`, however deep.
template <class Visit>
void for_each_tensor(const Value& value, const Visit& visit) {
  if (!value["strides"].is_null() && !value["tensor"].is_null()) return visit(value);
  for (const Value& item : value.items()) for_each_tensor(item, visit);
  for (const Field& field : value.fields()) for_each_tensor(field.value, visit);
}

}  // namespace glass::impl
