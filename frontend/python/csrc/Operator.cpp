#include <ATen/core/dispatch/Registry.h>
#include <python/csrc/Bindings.h>
#include <python/csrc/Boxed.h>
#include <python/csrc/Expose.h>
#include <python/csrc/Operator.h>
#include <python/csrc/Overrides.h>
#include <python/csrc/Signature.h>

namespace glass::python {
namespace {

struct Overloads {
  // Schemas are parsed at the first call, so that importing need not parse them all.
  const std::vector<Signature>& signatures() {
    if (parsed.empty()) {
      for (const c10::OperatorHandle& op : operators) parsed.emplace_back(op, style, wraps_numbers);
    }
    return parsed;
  }

  std::string name;
  std::string module;
  std::string doc;
  Style style;
  bool wraps_numbers;
  std::vector<c10::OperatorHandle> operators;
  // What overrides are shown in its place: `add` for `__add__`, or an object of `torch.ops`.
  Ref named{};
  // It does not raise if a call fits no overload, but asks this, or else returns NotImplemented.
  Ref otherwise{};
  std::vector<Signature> parsed{};
};

struct OperatorObject {
  PyObject header;
  vectorcallfunc entry;
  Overloads* overloads;
};

PyTypeObject function_type = static_type("tensorglass._C.Function", sizeof(OperatorObject));
PyTypeObject method_type = static_type("tensorglass._C.Method", sizeof(OperatorObject));

Overloads& overloads_of(PyObject* self) {
  return *reinterpret_cast<OperatorObject*>(self)->overloads;
}

std::string list_overloads(Overloads& overloads, const char* separator) {
  std::string text;
  for (const Signature& signature : overloads.signatures())
    text += separator + overloads.name + signature.text();
  return text;
}

[[noreturn]] void fail_no_overload(Overloads& overloads, const Call& call) {
  std::string given;
  for (PyObject* argument : call.positional.subspan(
           overloads.style == Style::Method && !call.positional.empty() ? 1 : 0)) {
    given += c10::str(given.empty() ? "" : ", ", type_name(argument));
  }
  for (size_t i = 0; i < call.keyword_names.size(); ++i) {
    given += c10::str(given.empty() ? "" : ", ", from_python<std::string>(call.keyword_names[i]),
                      "=", type_name(call.keyword_values[i]));
  }
  C10_THROW_ERROR(TypeError, overloads.name, "(", given,
                  ") fits none of these:", list_overloads(overloads, "\n  "));
}

// Older scripts, and optimizers above all, write `x.add_(scale, y)` for `x.add_(y, alpha=scale)`.
// This makes such a call again in today's spelling, and gives nothing for any other.
Ref respell_leading_scale(PyObject* self, const Call& call) {
  std::string_view name = overloads_of(self).name;
  if (name.ends_with('_')) name.remove_suffix(1);
  const bool takes_alpha = name == "add" || name == "sub";
  if (!takes_alpha && name != "addcmul" && name != "addcdiv") return {};
  const auto& given = call.positional;
  if (given.size() != (takes_alpha ? 3U : 4U) || !call.keyword_names.empty() ||
      !is_tensor(given[2]))
    return {};
  std::vector<PyObject*> arguments(given.begin(), given.end());
  std::rotate(arguments.begin() + 1, arguments.begin() + 2, arguments.end());
  const Ref keyword = Ref::steal(Py_BuildValue("(s)", takes_alpha ? "alpha" : "value"));
  return Ref::steal(PyObject_Vectorcall(self, arguments.data(), arguments.size() - 1, keyword));
}

Ref decline(const Overloads& overloads, const Call& call) {
  if (!overloads.otherwise) return Ref::borrow(Py_NotImplemented);
  return Ref::steal(PyObject_Vectorcall(overloads.otherwise, call.positional.data(),
                                        call.positional.size(), nullptr));
}

bool is_special_method(const Overloads& overloads) {
  return overloads.named && overloads.style != Style::Exact;
}

// Whether an operand's class has a `__torch_function__`. Without one, `x == None` is for Python.
bool has_overriding_operand(const Call& call) {
  return std::ranges::any_of(call.positional,
                             [](PyObject* operand) { return may_override(Py_TYPE(operand)); });
}

Ref resolve_and_run(PyObject* self, const Call& call) {
  Overloads& overloads = overloads_of(self);
  PyObject* named = overloads.named ? overloads.named.get() : self;
  // Matching reads the arguments, and a mode may have given some that must not be read yet.
  if (has_function_mode && !is_special_method(overloads)) return call_override(named, call);
  // A 0-dim tensor is read as a number only if no overload takes it as a tensor.
  Match match;
  for (const bool reads_tensors : {false, true}) {
    for (const Signature& signature : overloads.signatures()) {
      if (!signature.match(call, reads_tensors, match)) continue;
      if (match.saw_subclass || has_function_mode) {
        if (Ref answer = call_override(named, call)) return answer;
      }
      Ref result = signature.run(match);
      if (!signature.returns_first_list() || call.positional.empty()) return result;
      return Ref::borrow(call.positional[0]);
    }
  }
  // An argument that is no tensor fits nowhere, but its class may know what to do.
  if (!is_special_method(overloads) || has_overriding_operand(call)) {
    if (Ref answer = call_override(named, call)) return answer;
  }
  if (is_special_method(overloads)) return decline(overloads, call);
  if (Ref answer = respell_leading_scale(self, call)) return answer;
  fail_no_overload(overloads, call);
}

// What a call would run: the operator's name, its overload, the arguments in the order of its
// schema, and `requires_grad`. None if the call fits no overload. Capture records calls this way.
Ref resolve(Overloads& overloads, const Call& call) {
  Match match;
  for (const bool reads_tensors : {false, true}) {
    for (size_t i = 0; i < overloads.operators.size(); ++i) {
      if (!overloads.signatures()[i].match(call, reads_tensors, match)) continue;
      const c10::FunctionSchema& schema = overloads.operators[i].schema();
      // A number that travels as a tensor is read out of it again, which no mode should see.
      const c10::impl::ExcludeDispatchKeyGuard unseen(c10::DispatchKey::Python);
      const Ref values = tuple_of(match.stack, [&](const c10::IValue& value) {
        return unbox_typed(schema.arguments()[&value - match.stack.data()].schema_type(), value);
      });
      const std::array parts{to_python(schema.name()), to_python(schema.overload_name()), values,
                             to_python(match.requires_grad)};
      return tuple_of(parts, [](const Ref& part) { return part; });
    }
  }
  return none();
}

PyObject* vectorcall(PyObject* self, PyObject* const* args, size_t flagged_count, PyObject* names) {
  const Call call = Call::of(args, flagged_count, names);
  return guarded([&] { return resolve_and_run(self, call); });
}

Ref make_operator(Overloads overloads) {
  PyTypeObject* type = overloads.style == Style::Method ? &method_type : &function_type;
  Ref self = Ref::steal(type->tp_alloc(type, 0));
  auto& object = *reinterpret_cast<OperatorObject*>(self.get());
  object.entry = vectorcall;
  object.overloads = new Overloads(std::move(overloads));
  return self;
}

std::string qualified_name(PyObject* self) {
  return (overloads_of(self).style == Style::Method ? "TensorBase." : "") + overloads_of(self).name;
}

void prepare_types() {
  static PyGetSetDef properties[] = {
      property("__name__", nullptr, [](PyObject* self) { return overloads_of(self).name; }),
      property("__qualname__", nullptr, [](PyObject* self) { return qualified_name(self); }),
      property("__module__", nullptr, [](PyObject* self) { return overloads_of(self).module; }),
      property("__doc__", nullptr,
               [](PyObject* self) {
                 return list_overloads(overloads_of(self), "\n").substr(1) + "\n\n" +
                        overloads_of(self).doc;
               }),
      {}};
  static PyMethodDef methods[] = {
      method("__reduce__", nullptr, [](PyObject* self) { return qualified_name(self); }),
      method("_resolve", "The overload that these arguments, keywords and their values fit.",
             [](PyObject* self, PyObject* args, PyObject* keywords, PyObject* keyword_values) {
               const Items positional(args);
               const Items names(keywords);
               const Items values(keyword_values);
               TORCH_CHECK_VALUE(names.span().size() == values.span().size(),
                                 "each keyword needs one value");
               return resolve(overloads_of(self),
                              {positional.span(), names.span(), values.span().data()});
             }),
      method("_declining", "A copy that serves as a special method.",
             [](PyObject* self, std::optional<PyObject*> otherwise) {
               Overloads copy = overloads_of(self);
               copy.named = Ref::borrow(self);
               copy.otherwise = Ref::borrow(otherwise.value_or(nullptr));
               return make_operator(std::move(copy));
             }),
      {}};
  method_type.tp_flags |= Py_TPFLAGS_METHOD_DESCRIPTOR;
  method_type.tp_descr_get = [](PyObject* self, PyObject* instance, PyObject* /*type*/) {
    return instance == nullptr ? Py_NewRef(self) : PyMethod_New(self, instance);
  };
  for (PyTypeObject* type : {&function_type, &method_type}) {
    type->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
    type->tp_vectorcall_offset = offsetof(OperatorObject, entry);
    type->tp_call = PyVectorcall_Call;
    type->tp_getset = properties;
    type->tp_methods = methods;
    type->tp_repr = [](PyObject* self) {
      return PyUnicode_FromFormat("<operator %s>", qualified_name(self).c_str());
    };
    type->tp_dealloc = [](PyObject* self) {
      delete reinterpret_cast<OperatorObject*>(self)->overloads;
      Py_TYPE(self)->tp_free(self);
    };
    check(PyType_Ready(type));
  }
}

Ref add_submodule(PyObject* parent, const std::string& name) {
  Ref module = Ref::borrow(PyImport_AddModule(("tensorglass._C." + name).c_str()));
  check(PyModule_AddObjectRef(parent, name.c_str(), module));
  return module;
}

}  // namespace

void add_operators(PyObject* module) {
  prepare_types();
  const Ref homes[] = {add_submodule(module, "_functions"), Ref::borrow(module),
                       add_submodule(module, "_nn"),        add_submodule(module, "_linalg"),
                       add_submodule(module, "_special"),   add_submodule(module, "_fft")};
  std::vector<std::string> exported;
  for (const Binding& binding : bindings()) {
    if (binding.is_in_torch) exported.emplace_back(binding.name);
    PyObject* home = homes[static_cast<size_t>(binding.home)];
    const bool is_method = binding.home == Home::Methods;
    Overloads overloads{binding.name,          PyModule_GetName(home),
                        binding.doc,           is_method ? Style::Method : Style::Function,
                        binding.wraps_numbers, {}};
    for (const char* name : binding.overloads)
      overloads.operators.emplace_back(*c10::impl::Registry::get().find(name));
    check(PyDict_SetItemString(is_method ? tensor_base_type.tp_dict : PyModule_GetDict(home),
                               binding.name, make_operator(std::move(overloads))));
  }
  PyType_Modified(&tensor_base_type);
  const Ref names = tuple_of(exported, [](const auto& name) { return to_python(name); });
  check(PyObject_SetAttrString(homes[0], "__all__", names));

  static PyMethodDef functions[] = {
      function("_schemas", "The schemas of an operator's overloads, or with no name of all.",
               [](const std::optional<std::string>& name) {
                 auto entries = c10::impl::Registry::get().all();
                 std::erase_if(entries,
                               [&](auto* entry) { return name && entry->name() != *name; });
                 return tuple_of(entries, [](const auto* entry) {
                   return to_python(c10::str(entry->schema()));
                 });
               }),
      function("_has_tag", "Whether the overload with this full name has the tag with this number.",
               [](const std::string& name, int64_t tag) {
                 const c10::impl::OperatorEntry* entry = c10::impl::Registry::get().find(name);
                 return entry != nullptr && tag >= 0 &&
                        tag <= static_cast<int64_t>(at::Tag::view_copy) &&
                        c10::OperatorHandle(*entry).hasTag(static_cast<at::Tag>(tag));
               }),
      function(
          "_find_operator",
          "A callable for these overloads of an operator, exactly as their schemas spell them.",
          [](const std::string& name, PyObject* overload_names, PyObject* shown) {
            Overloads overloads{name,         "tensorglass.ops",      "",
                                Style::Exact, /*wraps_numbers=*/true, {}};
            overloads.named = Ref::borrow(shown);
            for (PyObject* overload : Items(overload_names)) {
              overloads.operators.push_back(c10::Dispatcher::singleton().findSchemaOrThrow(
                  name.c_str(), from_python<std::string>(overload).c_str()));
            }
            TORCH_CHECK_VALUE(!overloads.operators.empty(), "no overload of ", name, " was named");
            return make_operator(std::move(overloads));
          }),
      {}};
  check(PyModule_AddFunctions(module, functions));
}

}  // namespace glass::python
