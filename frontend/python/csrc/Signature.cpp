#include <ATen/EmptyTensor.h>
#include <ATen/core/Dict.h>
#include <python/csrc/Boxed.h>
#include <python/csrc/Devices.h>
#include <python/csrc/Overrides.h>
#include <python/csrc/Signature.h>

#include <algorithm>

namespace glass::python {
namespace {

using c10::IValue;
using c10::impl::SchemaType;
using Kind = SchemaType::Kind;

// Below this, a kernel is over sooner than another thread could take the GIL.
constexpr int64_t kElementsWorthReleasingGil = 4096;

constinit c10::Stack spare_stack;

// NumPy's names are understood too.
std::string_view canonical(std::string_view keyword) {
  static constexpr std::pair<std::string_view, std::string_view> kAliases[] = {
      {"axis", "dim"}, {"keepdims", "keepdim"}, {"x", "input"},
      {"a", "input"},  {"x1", "input"},         {"x2", "other"}};
  for (const auto& [alias, name] : kAliases) {
    if (keyword == alias) return name;
  }
  return keyword;
}

const at::Tensor& note_tensor(PyObject* object, Match& match) {
  match.saw_subclass |= may_override(Py_TYPE(object));
  match.largest = std::max(match.largest, unwrap(object).numel());
  match.may_wait |= unwrap(object).device().is_accelerator();
  return unwrap(object);
}

template <class T>
bool store(std::optional<T> value, IValue& boxed) {
  if (!value) return false;
  boxed = *std::move(value);
  return true;
}

std::optional<c10::Scalar> number_in(PyObject* object, bool reads_tensors) {
  if (!is_tensor(object)) return as_number(object);
  const at::Tensor& tensor = unwrap(object);
  // A number has no history, so a gradient would be lost without a word.
  if (!reads_tensors || tensor.dim() != 0 || tensor.requires_grad()) return std::nullopt;
  const WithoutGil others_may_run(tensor.device().is_accelerator());
  return tensor.item();
}

bool box_single(Kind kind, PyObject* object, bool reads_tensors, IValue& boxed) {
  switch (kind) {
    case Kind::Int:
      return (reads_tensors || !is_tensor(object)) && store(as_integer(object), boxed);
    case Kind::Scalar: return store(number_in(object, reads_tensors), boxed);
    case Kind::Float: {
      const auto number = number_in(object, reads_tensors);
      return number && !number->isComplex() && store(std::optional(number->toDouble()), boxed);
    }
    case Kind::Bool: {
      const auto number = as_number(object);
      return number && number->isBoolean() && store(number, boxed);
    }
    case Kind::String:
      return PyUnicode_Check(object) &&
             store(std::optional(from_python<std::string>(object)), boxed);
    case Kind::ScalarType: return store(as_constant(package().dtypes, object), boxed);
    case Kind::Layout: return store(as_constant(package().layouts, object), boxed);
    case Kind::MemoryFormat: return store(as_constant(package().memory_formats, object), boxed);
    case Kind::Device: return store(as_device(object), boxed);
    case Kind::Generator: return store(as_generator(object), boxed);
    case Kind::Storage:
      return PyObject_TypeCheck(object, package().storage) != 0 &&
             store(std::optional(from_python<at::Tensor>(attribute(object, "_owner")).storage()),
                   boxed);
    default: return false;
  }
}

bool box_integers(std::span<PyObject* const> items, IValue& boxed, Match& match) {
  c10::DimVector list;
  int64_t product = 1;
  for (PyObject* item : items) {
    const std::optional<int64_t> integer = as_integer(item);
    if (!integer) return false;
    list.push_back(*integer);
    product = std::min(product * std::clamp<int64_t>(*integer, 1, kElementsWorthReleasingGil),
                       kElementsWorthReleasingGil);
  }
  match.largest = std::max(match.largest, product);
  boxed = c10::IntArrayRef(list);
  return true;
}

template <class List>
bool box_tensors(std::span<PyObject* const> items, IValue& boxed, Match& match) {
  List list;
  for (PyObject* item : items) {
    if (is_tensor(item)) {
      list.emplace_back(note_tensor(item, match));
    } else if (item == Py_None && c10::detail::Optional<typename List::value_type>) {
      list.emplace_back();
    } else {
      return false;
    }
  }
  boxed = std::move(list);
  return true;
}

template <class T>
bool box_plain_list(Kind kind, std::span<PyObject* const> items, IValue& boxed) {
  std::vector<T> list;
  for (PyObject* item : items) {
    if (!box_single(kind, item, /*reads_tensors=*/true, boxed)) return false;
    list.push_back(boxed.to<T>());
  }
  boxed = std::move(list);
  return true;
}

// Only users' operators take these.
bool box_general_list(const SchemaType& type, std::span<PyObject* const> items, IValue& boxed) {
  const SchemaType item_type = type.parts()[0];
  std::vector<IValue> list(items.size());
  for (size_t i = 0; i < items.size(); ++i) {
    if (!box_typed(item_type, items[i], list[i])) return false;
  }
  boxed = list;
  return true;
}

bool box_dict(const SchemaType& type, PyObject* object, IValue& boxed) {
  if (!PyDict_Check(object)) return false;
  const std::vector<SchemaType> parts = type.parts();
  const c10::impl::GenericDict dict;
  for (PyObject* pair : Items(Ref::steal(PyDict_Items(object)))) {
    IValue key;
    IValue value;
    if (!box_typed(parts[0], PyTuple_GET_ITEM(pair, 0), key) ||
        !box_typed(parts[1], PyTuple_GET_ITEM(pair, 1), value))
      return false;
    dict.insert(std::move(key), std::move(value));
  }
  boxed = dict;
  return true;
}

bool box_list(const SchemaType& type, std::span<PyObject* const> items, IValue& boxed,
              Match& match) {
  const bool may_hold_none = type.text.find("?[") != std::string::npos;
  if (may_hold_none && type.kind != Kind::Tensor) return box_general_list(type, items, boxed);
  if (type.kind == Kind::Int) return box_integers(items, boxed, match);
  if (type.kind == Kind::Float) return box_plain_list<double>(type.kind, items, boxed);
  if (type.kind == Kind::Bool) return box_plain_list<bool>(type.kind, items, boxed);
  if (type.kind == Kind::Scalar) return box_plain_list<IValue>(type.kind, items, boxed);
  if (type.kind != Kind::Tensor) return box_general_list(type, items, boxed);
  return may_hold_none ? box_tensors<c10::List<std::optional<at::Tensor>>>(items, boxed, match)
                       : box_tensors<std::vector<at::Tensor>>(items, boxed, match);
}

Ref unbox(const SchemaType& type, IValue& value) {
  if (value.isTensor()) return wrap(std::move(value).toTensor());
  if (value.isTensorList()) return to_python(value.toTensorVector());
  if (value.isIntList()) return to_python(value.toIntList());
  return unbox_typed(type, value);
}

}  // namespace

bool box_typed(const SchemaType& type, PyObject* object, IValue& boxed) {
  if (object == Py_None) {
    boxed = IValue();
    return type.is_optional;
  }
  if (type.is_list) {
    Match unused;
    return is_list_or_tuple(object) && box_list(type, Items(object).span(), boxed, unused);
  }
  if (type.kind == Kind::Dict) return box_dict(type, object, boxed);
  if (type.kind != Kind::Tensor)
    return box_single(type.kind, object, /*reads_tensors=*/true, boxed);
  return is_tensor(object) && store(std::optional(unwrap(object)), boxed);
}

Match::Match() { stack.swap(spare_stack); }

Match::~Match() {
  stack.clear();
  stack.swap(spare_stack);
}

Signature::Signature(c10::OperatorHandle op, Style style, bool wraps_numbers)
    : op_(op), style_(style), wraps_numbers_(wraps_numbers) {
  for (const c10::Argument& argument : op.schema().arguments()) {
    const bool is_self = argument.name() == "self" && style != Style::Exact;
    const Parameter parameter{&argument, parameters_.size(), is_self ? "input" : argument.name()};
    parameters_.insert(is_self && style == Style::Method ? parameters_.begin() : parameters_.end(),
                       parameter);
    positional_count_ += argument.kwarg_only() ? 0 : 1;
    out_count_ += argument.is_out() ? 1 : 0;
    is_factory_ |= argument.name() == "pin_memory";
  }
  if (style != Style::Exact && positional_count_ == (style == Style::Method ? 2U : 1U)) {
    const SchemaType& last = parameters_[positional_count_ - 1].argument->schema_type();
    spreads_list_ = last.is_list && last.kind == Kind::Int;
  }
  const auto is_tensor = [](const Parameter& p) {
    return p.argument->schema_type().kind == Kind::Tensor;
  };
  if (is_factory_ && style == Style::Function && std::ranges::none_of(parameters_, is_tensor))
    default_device_place_ = std::ranges::find(parameters_, "device", &Parameter::name)->place;
  const std::vector<c10::Argument>& results = op.schema().returns();
  const auto is_written = [](const Parameter& p) { return p.argument->schema_type().is_written; };
  returns_first_list_ = style == Style::Function && results.empty() &&
                        std::ranges::count_if(parameters_, is_written) == 1 &&
                        parameters_[0].argument->schema_type().text == "Tensor(a!)[]";
  is_view_ = !results.empty() && results[0].schema_type().text.starts_with("Tensor(a)") &&
             !op.hasKernelForDispatchKey(c10::DispatchKey::CompositeImplicitAutograd);
}

bool Signature::match(const Call& call, bool reads_tensors, Match& match) const {
  match.requires_grad = false;

  // Line the arguments up with the parameters.
  std::span<PyObject* const> positional = call.positional;
  std::span<PyObject* const> spread;
  if (spreads_list_ && positional.size() >= positional_count_ &&
      !is_list_or_tuple(positional[positional_count_ - 1]) &&
      positional[positional_count_ - 1] != Py_None) {
    spread = positional.subspan(positional_count_ - 1);
    positional = positional.first(positional_count_);
  }
  if (positional.size() > positional_count_) return false;
  c10::SmallVector<PyObject*, 16> given(positional);
  given.resize(parameters_.size());
  for (size_t i = 0; i < call.keyword_names.size(); ++i) {
    if (!place_keyword(from_python<std::string>(call.keyword_names[i]), call.keyword_values[i],
                       given, match))
      return false;
  }

  // Box each, or its default.
  match.stack.resize(parameters_.size());
  for (size_t i = 0; i < parameters_.size(); ++i) {
    const Parameter& parameter = parameters_[i];
    if (given[i] == nullptr) {
      const std::optional<IValue>& standard = parameter.argument->default_value();
      if (!standard) return false;
      match.stack[parameter.place] = *standard;
    } else if (i + 1 == positional_count_ && spread.size() > 1) {
      if (!box_integers(spread, match.stack[parameter.place], match)) return false;
    } else if (!box(parameter, given[i], reads_tensors, match)) {
      return false;
    }
  }
  if (default_device_place_ && match.stack[*default_device_place_].isNone())
    match.stack[*default_device_place_] = default_device();
  return true;
}

bool Signature::place_keyword(std::string_view name, PyObject* value, std::span<PyObject*> given,
                              Match& match) const {
  if (style_ != Style::Exact && name == "out") {
    if (value == Py_None) return true;
    if (out_count_ == 0) return false;
    if (out_count_ == 1) return (given.back() = value) != nullptr;
    if (!is_list_or_tuple(value) ||
        static_cast<size_t>(PySequence_Fast_GET_SIZE(value)) != out_count_)
      return false;
    std::copy_n(PySequence_Fast_ITEMS(value), out_count_,
                given.end() - static_cast<ptrdiff_t>(out_count_));
    return true;
  }
  if (style_ != Style::Exact && name == "requires_grad" && is_factory_) {
    match.requires_grad = value == Py_True;
    return PyBool_Check(value);
  }
  auto parameter = std::ranges::find(parameters_, name, &Parameter::name);
  if (parameter == parameters_.end())
    parameter = std::ranges::find(parameters_, canonical(name), &Parameter::name);
  return parameter != parameters_.end() &&
         std::exchange(given[parameter - parameters_.begin()], value) == nullptr;
}

bool Signature::box(const Parameter& parameter, PyObject* object, bool reads_tensors,
                    Match& match) const {
  const SchemaType& type = parameter.argument->schema_type();
  IValue& boxed = match.stack[parameter.place];
  if (object == Py_None) {
    // None also asks for the default of a list of dimensions.
    boxed = type.is_list ? parameter.argument->default_value().value_or(IValue()) : IValue();
    if (type.is_optional) boxed = IValue();
    return type.is_optional || !boxed.isNone();
  }
  if (type.is_list) {
    if (is_list_or_tuple(object)) return box_list(type, Items(object).span(), boxed, match);
    // One number may stand for a list that has a set size, or that may be spread.
    const int copies =
        std::max(type.list_size, spreads_list_ && !parameter.argument->kwarg_only() ? 1 : 0);
    return copies > 0 &&
           box_list(type, c10::SmallVector<PyObject*, 4>(static_cast<size_t>(copies), object),
                    boxed, match);
  }
  if (type.kind == Kind::Dict) return box_dict(type, object, boxed);
  if (type.kind == Kind::Device) {
    const std::optional<c10::Device> device = as_device(object);
    match.may_wait |= device && device->is_accelerator();
    return store(device, boxed);
  }
  if (type.kind != Kind::Tensor) return box_single(type.kind, object, reads_tensors, boxed);
  if (is_tensor(object)) {
    boxed = note_tensor(object, match);
    return true;
  }

  const std::optional<c10::Scalar> number =
      wraps_numbers_ && !type.is_written ? as_number(object) : std::nullopt;
  return number && store(std::optional(at::detail::wrapped_scalar_tensor(*number)), boxed);
}

// [run]
Ref Signature::run(Match& match) const {
  {
    const bool may_last = match.may_wait || match.largest >= kElementsWorthReleasingGil;
    const WithoutGil others_may_run(may_last && !is_view_);
    op_.callBoxed(&match.stack);
  }
  if (match.requires_grad) match.stack[0].toTensor().set_requires_grad(true);

  const std::vector<c10::Argument>& results = op_.schema().returns();
  if (results.empty()) return none();
  if (results.size() == 1) return unbox(results[0].schema_type(), match.stack[0]);
  // [run]

  if (!result_class_ && !results[0].name().empty() && style_ != Style::Exact) {
    const std::string& name = op_.schema().name();
    const Ref fields =
        tuple_of(results, [](const c10::Argument& result) { return to_python(result.name()); });
    result_class_ =
        call(package().named_tuple, {to_python(name.substr(name.rfind(':') + 1)), fields});
  }
  const auto convert = [&](IValue& value) {
    return unbox(results[&value - match.stack.data()].schema_type(), value);
  };
  return tuple_of(
      match.stack, convert,
      result_class_ ? reinterpret_cast<PyTypeObject*>(result_class_.get()) : &PyTuple_Type);
}

std::string Signature::text() const {
  std::string text;
  const size_t first = style_ == Style::Method ? 1 : 0;
  for (size_t i = first; i < parameters_.size(); ++i) {
    const Parameter& parameter = parameters_[i];
    const std::string spelled = c10::str(*parameter.argument);
    const size_t equals = std::min(spelled.find('='), spelled.size());
    text += c10::str(i > first ? ", " : "", i == positional_count_ ? "*, " : "",
                     parameter.argument->schema_type().text, " ", parameter.name,
                     spelled.substr(equals));
  }
  return "(" + text + ")";
}

}  // namespace glass::python
