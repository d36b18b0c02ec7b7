#include <tests/aten/operators/Table.h>

#include <fstream>

namespace torch::test {
namespace {

constexpr std::string_view kDtypeLetters = "?Bbhilerfd";

// Splits at the commas that stand outside brackets and quotes.
Strings split(std::string_view text) {
  Strings parts(text.empty() ? 0 : 1);
  int depth = 0;
  bool is_quoted = false;
  for (const char c : text) {
    is_quoted ^= c == '\'';
    depth += static_cast<int>(c == '[') - static_cast<int>(c == ']');
    if (c == ',' && depth == 0 && !is_quoted) {
      parts.emplace_back();
    } else if (c != ' ') {
      parts.back() += c;
    }
  }
  return parts;
}

Strings inside_brackets(const std::string& text) {
  const size_t open = text.find('[');
  return split(text.substr(open + 1, text.size() - open - 2));
}

std::vector<int64_t> sizes_of(const std::string& text, Shape shape) {
  std::vector<int64_t> sizes;
  for (const std::string& size : inside_brackets(text)) {
    if (size == "*" && shape == Shape::ZeroDim) continue;
    sizes.push_back(size == "*" || size == "n" ? (shape == Shape::Empty ? 0 : 2) : std::stol(size));
    if (size == "*") sizes.push_back(3);
  }
  return sizes;
}

// Element `i` of a call's `number`th tensor. from_pytorch.py has the same formulas.
double real_element(char kind, int number, int64_t i) {
  // Steps of the golden ratio spread out, so there are no ties and no round numbers.
  const double f = std::fmod(static_cast<double>(i + 1) * 0.6180339887 + number * 0.37, 1);
  switch (kind) {
    case 'u': return 0.05 + 0.9 * f;
    case 'g': return 1.25 + 2 * f;
    case 's': return 0.6 * static_cast<double>(i) + 0.1;
    case 'p':
    case 'c': return 0.25 + 2 * f;
    default: return 4 * f - 2 + (f < 0.5 ? -0.25 : 0.25);
  }
}

Tensor make_tensor(const std::string& text, int number, ScalarType dtype, Shape shape) {
  const char kind = text[0];
  if (kind == 'i' || kind == 'm') dtype = kind == 'i' ? kLong : kBool;
  Tensor result = at::empty(sizes_of(text, shape), dtype);
  Values values;
  for (int64_t i = 0; i < result.numel(); ++i) {
    double value = real_element(kind, number, i);
    if (kind == 'i') {
      const int64_t bound = std::stol(text.substr(1));
      value = static_cast<double>(bound - 1 - i % bound);
    } else if (dtype == kBool) {
      value = value > 0 ? 1 : 0;
    } else if (!isFloatingType(dtype)) {
      value = std::copysign(std::ceil(2 * std::abs(value)), dtype == kByte ? 1 : value);
    }
    values.push_back(value);
  }
  assign(result, values);
  return result;
}

// The names and types of the arguments that all the forms of an operator share.
std::string shared_arguments(const FunctionSchema& schema) {
  const bool is_factory = std::ranges::count(schema.arguments(), "pin_memory", &Argument::name) > 0;
  const Strings options{"dtype", "layout", "device", "pin_memory"};
  std::string text;
  for (const Argument& argument : schema.arguments()) {
    if (argument.is_out() || (is_factory && std::ranges::count(options, argument.name()) > 0))
      continue;
    const auto& type = argument.schema_type();
    text += str(argument.name(), static_cast<int>(type.kind), type.is_list, type.is_optional);
  }
  return text;
}

}  // namespace

std::optional<ScalarType> Row::result_dtype(ScalarType dtype) const {
  const char letter = result_dtypes.at(std::ranges::find(kAllDtypes, dtype) - kAllDtypes);
  return letter == '-' ? std::nullopt : std::optional(kAllDtypes[kDtypeLetters.find(letter)]);
}

ScalarType Row::widest_dtype() const { return kAllDtypes[result_dtypes.find_last_not_of('-')]; }

OperatorHandle Row::op() const {
  const size_t dot = name.find('.');
  const std::string overload = dot == std::string::npos ? "" : name.substr(dot + 1);
  return Dispatcher::singleton().findSchemaOrThrow(("aten::" + name.substr(0, dot)).c_str(),
                                                   overload.c_str());
}

std::ostream& operator<<(std::ostream& out, const Row& row) {
  return out << "table.txt:" << row.line << " " << row.name << ArrayRef<std::string>(row.arguments);
}

const std::vector<Row>& table() {
  static const std::vector<Row> rows = [] {
    std::ifstream file(OPERATOR_TABLE);
    TORCH_CHECK(file, "cannot read " OPERATOR_TABLE);
    std::vector<Row> all;
    std::string text;
    for (int line = 1; std::getline(file, text); ++line) {
      if (text.empty() || text[0] == '#') continue;
      const size_t open = text.find('(');
      const size_t close = text.rfind(')');
      Row row{
          line,      text.substr(0, open), split(text.substr(open + 1, close - open - 1)), "", "",
          Strings(3)};
      std::istringstream facts(text.substr(close + 1));
      facts >> row.result_dtypes >> row.checks;
      for (std::string& checksum : row.checksums) facts >> checksum;
      TORCH_CHECK(facts && row.result_dtypes.size() == kDtypeLetters.size(), row,
                  " is incomplete; run from_pytorch.py");
      all.push_back(std::move(row));
    }
    return all;
  }();
  return rows;
}

Call::Call(const Row& row, ScalarType dtype, Shape shape) {
  int count = 0;
  const auto tensor_of = [&](const std::string& text) -> std::optional<Tensor> {
    if (text == "None") return std::nullopt;
    Tensor made = make_tensor(text, count++, dtype, shape).to(row.device);
    if (made.is_floating_point() && text[0] != 'c') differentiable.push_back(made);
    return made;
  };
  const auto value_of = [&](const std::string& text, const c10::impl::SchemaType& type) -> IValue {
    if (text == "T") return dtype;
    if (type.kind == c10::impl::SchemaType::Kind::Bool && type.is_list) {
      std::vector<bool> mask;
      for (const std::string& item : inside_brackets(text)) mask.push_back(item == "True");
      return mask;
    }
    if (type.kind != c10::impl::SchemaType::Kind::Tensor) {
      if (text.find_first_of("*n") != std::string::npos && text[0] == '[')
        return sizes_of(text, shape);
      return *FunctionSchema::parse(str("f(", type.text, " a=", text, ") -> ()"))
                  .arguments()[0]
                  .default_value();
    }
    if (!type.is_list) return tensor_of(text);
    List<std::optional<Tensor>> items;
    for (const std::string& item : inside_brackets(text)) items.push_back(tensor_of(item));
    if (type.text == "Tensor?[]") return items;
    std::vector<Tensor> tensors;
    for (const auto& item : items) tensors.push_back(*item);
    return tensors;
  };

  if (!row.device.is_cpu()) arguments["device"] = row.device;
  const std::vector<Argument>& declared = row.op().schema().arguments();
  for (size_t i = 0; i < row.arguments.size(); ++i) {
    const std::string& text = row.arguments[i];
    const size_t equals = text.find('=');
    const std::string name =
        equals == std::string::npos ? declared.at(i).name() : text.substr(0, equals);
    const auto argument = std::ranges::find(declared, name, &Argument::name);
    TORCH_CHECK(argument != declared.end(), row, " has no argument ", name);
    arguments[name] = value_of(text.substr(equals + 1), argument->schema_type());
  }
}

Call Call::with(const std::function<Tensor(const Tensor&)>& change) const {
  Call changed = *this;
  for (auto& [name, value] : changed.arguments) {
    if (value.isTensor()) {
      value = change(value.toTensor());
    } else if (value.isTensorList()) {
      std::vector<Tensor> items = value.toTensorVector();
      for (Tensor& item : items) item = change(item);
      value = items;
    } else if (value.isOptionalTensorList()) {
      List<std::optional<Tensor>> items = value.toOptionalTensorList();
      for (auto& item : items) item = item ? change(*item) : item;
      value = items;
    }
  }
  return changed;
}

std::vector<Tensor> Call::tensors() const {
  std::vector<Tensor> all;
  with([&](const Tensor& tensor) { return all.emplace_back(tensor); });
  return all;
}

std::vector<Tensor> Call::run(const OperatorHandle& op, bool decomposed) const {
  Stack stack;
  for (const Argument& argument : op.schema().arguments()) {
    const auto given = arguments.find(argument.name());
    stack.push_back(given != arguments.end() ? given->second : argument.default_value().value());
  }
  manual_seed(0);
  if (decomposed) {
    c10::impl::run_boxed(*op.entry().decomposition(), op.entry(), {}, &stack);
  } else {
    op.callBoxed(stack);
  }

  std::vector<Tensor> results;
  for (const IValue& value : stack) {
    if (value.isTensorList()) {
      results.insert(results.end(), value.toTensorList().begin(), value.toTensorList().end());
    } else if (value.isTensor()) {
      results.push_back(value.toTensor());
    } else {
      results.push_back(at::scalar_tensor(value.toScalar(), value.toScalar().type()));
    }
  }
  return results;
}

std::optional<OperatorHandle> other_form(const OperatorHandle& op, bool in_place) {
  static const std::vector<OperatorName> names = Dispatcher::singleton().getAllOpNames();
  const std::string wanted = op.schema().name() + (in_place ? "_" : "");
  for (const OperatorName& name : names) {
    if (name.name != wanted) continue;
    const OperatorHandle other = *Dispatcher::singleton().findSchema(name);
    if (other != op && other.schema().is_mutable() &&
        shared_arguments(other.schema()) == shared_arguments(op.schema())) {
      return other;
    }
  }
  return std::nullopt;
}

}  // namespace torch::test
