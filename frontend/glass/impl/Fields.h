/// \file
/// Changes the fields of an event or a TENSOR, for the code that completes them.
#pragma once

#include <glass/Event.h>

namespace glass::impl {

inline std::vector<Field>& fields_of(Value& object) {
  return std::get<std::vector<Field>>(object.held);
}

inline void erase_field(Value& object, std::string_view key) {
  std::erase_if(fields_of(object), [&](const Field& field) { return field.key == key; });
}

/// Adds a field, in the place of any with that key.
inline void set_field(Value& object, std::string key, Value value) {
  erase_field(object, key);
  fields_of(object).push_back({std::move(key), std::move(value)});
}

/// How many elements a TENSOR has; 0 for anything else.
inline int64_t elements_of(const Value& tensor) {
  const Value& sizes = tensor["sizes"];
  int64_t count = sizes.is_null() ? 0 : 1;
  for (const Value& size : sizes.items()) count *= size.integer();
  return count;
}

}  // namespace glass::impl
