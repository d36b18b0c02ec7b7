/// \file
/// Lists the members of an optimizer's settings or state by name.
///
/// Saving, loading, comparing and inheriting are then written once, and not for each optimizer.
#pragma once

#include <ATen/core/TensorBody.h>

#include <variant>

namespace torch::serialize {
class InputArchive;
class OutputArchive;
}  // namespace torch::serialize

namespace torch::optim::impl {

struct Field {
  const char* name;  ///< As Python's `state_dict` spells it.
  std::variant<double*, bool*, int64_t*, std::tuple<double, double>*, at::Tensor*> member;
  bool is_optional = false;  ///< Whether a file may lack it, as it may any tensor.
};

/// An object that may list its members. Users' subclasses list none.
class HasFields {
 public:
  virtual ~HasFields() = default;
  virtual std::vector<Field> list_fields() { return {}; }
};

void write_fields(const HasFields& object, serialize::OutputArchive& archive);
void read_fields(HasFields& object, serialize::InputArchive& archive);
/// For two objects of one class.
bool have_equal_fields(const HasFields& a, const HasFields& b);
/// Gives `object` the value in `source` of each field that it has in common with `untouched`.
void inherit_fields(HasFields& object, const HasFields& source, const HasFields& untouched);

}  // namespace torch::optim::impl
