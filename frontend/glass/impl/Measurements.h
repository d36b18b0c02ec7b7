/// \file
/// Spreads the values that primitives measured to the other events that mention those elements.
#pragma once

#include <glass/impl/Asides.h>

namespace glass::impl {

class Measurements {
 public:
  /// Remembers the measured TENSORs in `value`, however deep.
  void learn(const Value& value);
  /// Gives each TENSOR in `value` the values that its ticket stands for, or with `spreads`, those
  /// that the same elements had at the same version.
  void fill_in(Value& value, const Asides& asides, bool spreads) const;

 private:
  // Null where two measurements differ, since not every write changes a version.
  std::unordered_map<std::string, Value> by_elements_;
};

}  // namespace glass::impl
