#include <glass/impl/Describe.h>
#include <glass/impl/Fields.h>
#include <glass/impl/Measurements.h>

namespace glass::impl {
namespace {

// Aliases that lie alike have the same key.
std::string key_of(const Value& tensor) {
  std::string key = tensor["dtype"].text();
  for (const char* field : {"storage", "offset", "version"})
    key.append(" ").append(std::to_string(tensor[field].integer()));
  return key + list_text(tensor["sizes"]) + list_text(tensor["strides"]);
}

void copy_values(const Value& from, Value& to) {
  for (const char* key : {"stats", "values", "ticket"}) {
    if (!from[key].is_null()) set_field(to, key, from[key]);
  }
}

}  // namespace

void Measurements::learn(const Value& value) {
  for_each_tensor(value, [&](const Value& tensor) {
    if (tensor["stats"].is_null() && tensor["ticket"].is_null()) return;
    const auto [known, is_new] =
        by_elements_.try_emplace(key_of(tensor), Value{std::vector<Field>()});
    if (is_new) return copy_values(tensor, known->second);
    const Value &before = known->second["stats"], &now = tensor["stats"];
    if (!before.is_null() && !now.is_null() && before["crc"].integer() != now["crc"].integer())
      known->second = {};
  });
}

void Measurements::fill_in(Value& value, const Asides& asides, bool spreads) const {
  if (auto* items = std::get_if<std::vector<Value>>(&value.held)) {
    for (Value& item : *items) fill_in(item, asides, spreads);
  } else if (value["strides"].is_null() || value["tensor"].is_null()) {
    if (value.fields().empty()) return;
    for (Field& field : fields_of(value)) fill_in(field.value, asides, spreads);
  } else if (value["stats"].is_null()) {
    if (spreads && value["ticket"].is_null()) {
      const auto known = by_elements_.find(key_of(value));
      if (known != by_elements_.end()) copy_values(known->second, value);
    }
    const auto late = asides.late_values.find(value["ticket"].integer());
    if (late != asides.late_values.end()) copy_values(late->second, value);
    erase_field(value, "ticket");
  }
}

}  // namespace glass::impl
