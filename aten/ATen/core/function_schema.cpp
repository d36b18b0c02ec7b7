#include <ATen/core/function_schema.h>

#include <algorithm>
#include <ostream>

namespace c10 {
namespace {

void print_arguments(std::ostream& out, const std::vector<Argument>& arguments) {
  bool past_star = false;
  out << '(';
  for (const Argument& argument : arguments) {
    if (&argument != arguments.data()) out << ", ";
    if (argument.kwarg_only() && !std::exchange(past_star, true)) out << "*, ";
    out << argument;
  }
  out << ')';
}

}  // namespace

std::string toString(const OperatorName& name) {
  return name.overload_name.empty() ? name.name : name.name + "." + name.overload_name;
}

std::ostream& operator<<(std::ostream& out, const OperatorName& name) {
  return out << toString(name);
}

bool FunctionSchema::is_mutable() const {
  return std::ranges::any_of(arguments_,
                             [](const Argument& a) { return a.schema_type().is_written; });
}

std::ostream& operator<<(std::ostream& out, const Argument& argument) {
  out << argument.type_.text;
  if (!argument.name_.empty()) out << ' ' << argument.name_;
  return argument.default_value_ ? out << '=' << argument.default_text_ : out;
}

std::ostream& operator<<(std::ostream& out, const FunctionSchema& schema) {
  out << schema.operator_name();
  print_arguments(out, schema.arguments());
  out << " -> ";
  if (schema.returns().size() == 1) return out << schema.returns()[0];
  print_arguments(out, schema.returns());
  return out;
}

}  // namespace c10
