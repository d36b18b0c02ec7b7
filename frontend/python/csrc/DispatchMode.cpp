#include <ATen/core/dispatch/Library.h>
#include <ATen/ops/factories.h>
#include <python/csrc/DispatchMode.h>
#include <python/csrc/Expose.h>

#include <algorithm>

namespace glass::python {
namespace {

using c10::DispatchKey;
using c10::IValue;
using c10::impl::SchemaType;
using Kind = SchemaType::Kind;

// `handler(name, overload, args, kwargs)`, in utils/_python_dispatch.py. It is kept for ever.
constinit PyObject* handler = nullptr;

template <class Range>
Ref list_of(const Range& items) {
  return Ref::steal(
      PySequence_List(tuple_of(items, [](const auto& item) { return unbox_plain(item); })));
}

Ref unbox_argument(const SchemaType& type, const IValue& value) {
  if (value.isInt() && type.kind == Kind::ScalarType) return to_python(value.toScalarType());
  if (value.isInt() && (type.kind == Kind::Layout || type.kind == Kind::MemoryFormat)) {
    PyObject* constants = type.kind == Kind::Layout ? package().layouts : package().memory_formats;
    return Ref::steal(PySequence_GetItem(constants, value.toInt()));
  }
  return unbox_plain(value);
}

bool has_default_value(const c10::Argument& argument, const IValue& value) {
  const std::optional<IValue>& standard = argument.default_value();
  return standard && standard->tag() == value.tag() &&
         (value.isDouble() ? standard->toDouble() == value.toDouble()
                           : c10::str(*standard) == c10::str(value));
}

// Arguments that have their default value are left out, as far as positions allow.
std::pair<Ref, Ref> python_arguments(const c10::FunctionSchema& schema,
                                     c10::ArrayRef<IValue> values) {
  std::vector<Ref> positional;
  size_t needed = 0;
  Ref keywords = Ref::steal(PyDict_New());
  for (size_t i = 0; i < values.size(); ++i) {
    const c10::Argument& argument = schema.arguments()[i];
    const bool is_default = has_default_value(argument, values[i]);
    Ref object = unbox_argument(argument.schema_type(), values[i]);
    if (!argument.kwarg_only()) {
      positional.push_back(std::move(object));
      if (!is_default) needed = positional.size();
    } else if (!is_default) {
      check(PyDict_SetItemString(keywords, argument.name().c_str(), object));
    }
  }
  positional.resize(needed);
  return {tuple_of(positional, [](const Ref& object) { return object; }), std::move(keywords)};
}

IValue box_result(const c10::FunctionSchema& schema, const SchemaType& type, PyObject* object) {
  if (type.is_list && is_list_or_tuple(object)) {
    if (type.kind == Kind::Tensor) return from_python<std::vector<at::Tensor>>(object);
    if (type.kind == Kind::Int) return c10::IntArrayRef(from_python<c10::DimVector>(object));
  } else if (type.kind == Kind::Tensor && !type.is_list) {
    if (is_tensor(object)) return unwrap(object);
    // A backward operator leaves out the gradients that are not wanted.
    if (object == Py_None && schema.returns().size() > 1) return at::Tensor();
  } else if (type.kind == Kind::ScalarType) {
    return from_python<c10::ScalarType>(object);
  } else if (const std::optional<c10::Scalar> number = as_number(object); number && !type.is_list) {
    return *number;
  }
  AT_ERROR("__torch_dispatch__ returned ", type_name(object), " where ", schema.operator_name(),
           " returns ", type.text);
}

void push_results(const c10::FunctionSchema& schema, PyObject* answer, c10::Stack* stack) {
  const std::vector<c10::Argument>& results = schema.returns();
  if (results.size() == 1) stack->push_back(box_result(schema, results[0].schema_type(), answer));
  if (results.size() <= 1) return;
  TORCH_CHECK(is_list_or_tuple(answer) && PySequence_Fast_GET_SIZE(answer) == std::ssize(results),
              "__torch_dispatch__ must return the ", results.size(), " results of ",
              schema.operator_name());
  const Items items(answer);
  for (size_t i = 0; i < results.size(); ++i)
    stack->push_back(box_result(schema, results[i].schema_type(), items.span()[i]));
}

// [fallback]
void python_fallback(const c10::OperatorHandle& op, c10::Stack* stack) {
  // The call has been through the keys above this one. What the mode calls must not repeat them.
  c10::impl::LocalDispatchKeySet keys = c10::impl::local_keys;
  keys.included_ = keys.included_.remove(DispatchKey::Python);
  keys.excluded_ = keys.excluded_ | c10::autograd_dispatch_keyset_with_ADInplaceOrView |
                   c10::autocast_dispatch_keyset;
  const c10::impl::ForceDispatchKeyGuard below(keys);

  const WithGil gil;
  const c10::FunctionSchema& schema = op.schema();
  const size_t first = stack->size() - schema.arguments().size();
  const auto [args, kwargs] = python_arguments(schema, c10::ArrayRef<IValue>(*stack).slice(first));
  const Ref answer =
      call(handler, {to_python(schema.name()), to_python(schema.overload_name()), args, kwargs});
  stack->resize(first);
  push_results(schema, answer, stack);
}
// [fallback]

}  // namespace

Ref unbox_plain(const IValue& value) {
  switch (value.tag()) {
    case IValue::Tag::None: return none();
    case IValue::Tag::Device: return to_python(value.toDevice());
    case IValue::Tag::String: return to_python(value.toStringRef());
    case IValue::Tag::IntList: return list_of(value.toIntList());
    case IValue::Tag::DoubleList: return list_of(value.toDoubleVector());
    case IValue::Tag::BoolList: return list_of(value.toBoolList());
    case IValue::Tag::GenericList: return list_of(value.toListRef());
    case IValue::Tag::TensorList: return list_of(value.toTensorVector());
    case IValue::Tag::OptionalTensorList: return list_of(value.toOptionalTensorList());
    case IValue::Tag::Generator: return to_python(value.toGenerator());
    case IValue::Tag::Storage: {
      const c10::Storage& storage = value.toStorage();
      const at::Tensor owner =
          at::empty({0}, c10::TensorOptions(c10::kByte).device(storage.device()));
      return call(attribute(wrap(owner.set_(storage)), "untyped_storage"), {});
    }
    case IValue::Tag::Tensor: {
      // The 2 of `x * 2` travels as a tensor, and is a number again here.
      const at::Tensor& tensor = value.toTensor();
      const bool is_number = tensor.defined() && tensor.unsafeGetTensorImpl()->is_wrapped_number();
      return is_number ? to_python(tensor.item()) : wrap(tensor);
    }
    default: return to_python(value.toScalar());
  }
}

void add_dispatch_modes(PyObject* module) {
  static PyMethodDef functions[] = {
      function("_set_dispatch_handler", "Fills the Python column of every operator's table.",
               [](PyObject* function) {
                 if (std::exchange(handler, Py_NewRef(function)) != nullptr) return;
                 static auto* const library = new torch::Library(
                     torch::Library::IMPL, "_", DispatchKey::Python, __FILE__, __LINE__);
                 library->fallback(torch::CppFunction::makeFromBoxedFunction<python_fallback>());
               }),
      function("_include_python_key",
               "Adds the Python key to this thread's calls, or takes it out.",
               [](bool included) {
                 c10::DispatchKeySet& keys = c10::impl::local_keys.included_;
                 keys = included ? keys.add(DispatchKey::Python) : keys.remove(DispatchKey::Python);
               }),
      {}};
  check(PyModule_AddFunctions(module, functions));
}

}  // namespace glass::python
