#include <glass/Event.h>

namespace glass {
namespace {

// The empty one is never destroyed, since a trace may be written after our statics are.
template <class T>
const T& held_or_empty(const Value& value) {
  static const T* const empty = new T();
  const T* held = std::get_if<T>(&value.held);
  return held != nullptr ? *held : *empty;
}

}  // namespace

bool Value::is_null() const { return std::holds_alternative<std::monostate>(held); }

bool Value::truth() const { return held_or_empty<bool>(*this); }

int64_t Value::integer() const { return held_or_empty<int64_t>(*this); }

double Value::real() const {
  return std::holds_alternative<double>(held) ? std::get<double>(held)
                                              : static_cast<double>(integer());
}

const std::string& Value::text() const { return held_or_empty<std::string>(*this); }

const std::vector<Value>& Value::items() const { return held_or_empty<std::vector<Value>>(*this); }

std::vector<int64_t> Value::integers() const {
  std::vector<int64_t> numbers;
  numbers.reserve(items().size());
  for (const Value& item : items()) numbers.push_back(item.integer());
  return numbers;
}

const std::vector<Field>& Value::fields() const { return held_or_empty<std::vector<Field>>(*this); }

const Value& Value::operator[](std::string_view key) const {
  for (const Field& field : fields()) {
    if (field.key == key) return field.value;
  }
  static const Value* const null = new Value();
  return *null;
}

std::string Place::str() const { return line > 0 ? file + ":" + std::to_string(line) : function; }

}  // namespace glass
