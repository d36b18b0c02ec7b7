// Builds Python's objects from the description of a pickle. ReadCheckpoint.cpp is its twin.
#include <python/csrc/Convert.h>
#include <python/csrc/Formats.h>
#include <torch/serialize/impl/PtFile.h>

namespace glass::python {
namespace {

using formats::Value;
using Kind = Value::Kind;

class ObjectBuilder {
 public:
  ObjectBuilder(const formats::Pickle& pickle, PyObject* recipes)
      : recipes_(recipes), built_(pickle.values().size()) {}

  // The result is borrowed from the builder.
  PyObject* build(const Value* value) {
    if (value == nullptr) return Py_None;
    if (built_[value->index].get() == nullptr) {
      formats::check_nesting(++depth_);
      make(*value, built_[value->index]);
      --depth_;
    }
    return built_[value->index];
  }

 private:
  // What can change is put in `slot` before it is filled, so that it may contain itself.
  void make(const Value& value, Ref& slot) {
    const std::vector<const Value*>& items = value.items;
    switch (value.kind) {
      case Kind::List:
        slot = Ref::steal(PyList_New(0));
        for (const Value* item : items) check(PyList_Append(slot, build(item)));
        return;
      case Kind::Set:
        slot = Ref::steal(PySet_New(nullptr));
        for (const Value* item : items) check(PySet_Add(slot, build(item)));
        return;
      case Kind::Dict:
        slot = Ref::steal(PyDict_New());
        for (size_t i = 0; i < items.size(); i += 2) {
          PyObject* key = build(items[i]);
          check(PyDict_SetItem(slot, key, build(items[i + 1])));
        }
        return;
      case Kind::Tuple:
      case Kind::FrozenSet: {
        for (const Value* item : items) build(item);
        if (slot.get() != nullptr) return;  // An item led back to it, and it was made there.
        slot = tuple_of(items, [&](const Value* item) { return Ref::borrow(build(item)); });
        if (value.kind == Kind::FrozenSet) slot = Ref::steal(PyFrozenSet_New(slot));
        return;
      }
      case Kind::Call:
      case Kind::New: return make_object(value, slot);
      default: slot = make_leaf(value);
    }
  }

  void make_object(const Value& value, Ref& slot) {
    const auto part = [&](Value::Part which) { return build(value.items[which]); };
    const Ref name = to_python(value.items[Value::kCallee]->as_name("what it calls"));
    PyObject* arguments = part(Value::kArguments);
    PyObject* keywords = part(Value::kKeywords);
    if (slot.get() != nullptr) return;
    slot = ask("make", {name, arguments, keywords, to_python(value.kind == Kind::New)});
    if (value.items[Value::kAppended] || value.items[Value::kAssigned] ||
        value.items[Value::kState])
      ask("finish",
          {name, slot, part(Value::kAppended), part(Value::kAssigned), part(Value::kState)});
  }

  Ref make_leaf(const Value& value) {
    const char* bytes = value.text.data();
    const auto size = static_cast<Py_ssize_t>(value.text.size());
    switch (value.kind) {
      case Kind::Bool: return to_python(value.integer != 0);
      case Kind::Int: return to_python(value.integer);
      case Kind::BigInt:
        return ask("integer", {Ref::steal(PyBytes_FromStringAndSize(bytes, size))});
      case Kind::Float: return Ref::steal(PyFloat_FromDouble(value.real));
      case Kind::Text: return Ref::steal(PyUnicode_DecodeUTF8(bytes, size, "surrogatepass"));
      case Kind::Bytes: return Ref::steal(PyBytes_FromStringAndSize(bytes, size));
      case Kind::ByteArray: return Ref::steal(PyByteArray_FromStringAndSize(bytes, size));
      case Kind::Global: return ask("resolve", {to_python(value.as_name(""))});
      case Kind::Persistent: {
        const formats::StorageId id = formats::StorageId::from(value);
        return ask("storage", {to_python(id.dtype), to_python(id.key), to_python(id.location),
                               to_python(id.numel)});
      }
      default: return none();
    }
  }

  Ref ask(const char* method, std::initializer_list<PyObject*> arguments) const {
    return call(attribute(recipes_, method), arguments);
  }

  PyObject* recipes_;
  std::vector<Ref> built_;
  int depth_ = 0;
};

}  // namespace

Ref unpickle(const formats::Pickle& pickle, PyObject* recipes) {
  ObjectBuilder builder(pickle, recipes);
  return Ref::borrow(builder.build(&pickle.root()));
}

}  // namespace glass::python
