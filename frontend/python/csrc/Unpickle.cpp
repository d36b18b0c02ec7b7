// Builds Python's objects from the description of a pickle. ReadCheckpoint.cpp is its twin.
//
// It makes and fills them in the pickle's own order, as Python's unpickler would. So it never
// recurses, and values may be nested to any depth, or contain themselves.
#include <python/csrc/Convert.h>
#include <python/csrc/Formats.h>
#include <torch/serialize/impl/PtFile.h>

namespace glass::python {
namespace {

using formats::Change;
using formats::Value;
using Kind = Value::Kind;
using Values = std::span<const Value* const>;

class ObjectBuilder {
 public:
  explicit ObjectBuilder(PyObject* recipes) : recipes_(recipes) {}

  Ref build(const formats::Pickle& pickle) {
    built_.reserve(pickle.values().size());
    const auto make_until = [&](size_t count) {
      while (built_.size() < count) built_.push_back(make(pickle.values()[built_.size()]));
    };
    for (const Change& change : pickle.changes()) {
      make_until(change.values_before);
      apply(change);
    }
    make_until(pickle.values().size());
    return built_[pickle.root().index];
  }

 private:
  PyObject* built(const Value* value) const {
    return value == nullptr ? Py_None : built_[value->index].get();
  }

  Ref tuple(Values items) const {
    return tuple_of(items, [&](const Value* item) { return Ref::borrow(built(item)); });
  }

  static Ref callee_of(const Value& object) {
    return to_python(object.items[Value::kCallee]->as_name("what it calls"));
  }

  Ref make(const Value& value) const {
    const char* text = value.text.data();
    const auto size = static_cast<Py_ssize_t>(value.text.size());
    const auto bytes = [&] { return Ref::steal(PyBytes_FromStringAndSize(text, size)); };
    switch (value.kind) {
      case Kind::None: break;
      case Kind::Bool: return to_python(value.integer != 0);
      case Kind::Int: return to_python(value.integer);
      case Kind::BigInt: return ask("integer", {bytes()});
      case Kind::Float: return Ref::steal(PyFloat_FromDouble(value.real));
      case Kind::Text:
        if (value.is_python2_text) return ask("python2_text", {bytes()});
        return Ref::steal(PyUnicode_DecodeUTF8(text, size, "surrogatepass"));
      case Kind::Bytes: return bytes();
      case Kind::ByteArray: return Ref::steal(PyByteArray_FromStringAndSize(text, size));
      case Kind::Tuple: return tuple(value.items);
      case Kind::FrozenSet: return Ref::steal(PyFrozenSet_New(tuple(value.items)));
      case Kind::List: return Ref::steal(PyList_New(0));
      case Kind::Set: return Ref::steal(PySet_New(nullptr));
      case Kind::Dict: return Ref::steal(PyDict_New());
      case Kind::Global: return ask("resolve", {to_python(value.as_name(""))});
      case Kind::Call:
      case Kind::New:
        return ask("make",
                   {callee_of(value), built(value.items[Value::kArguments]),
                    built(value.items[Value::kKeywords]), to_python(value.kind == Kind::New)});
      case Kind::Persistent: return persistent(value);
    }
    return none();
  }

  Ref persistent(const Value& value) const {
    // The older form names the class of a module in this way, with its source beside it.
    const Values parts = value.items[0]->as_sequence("a reference", 2);
    if (parts[0]->text == "module") return Ref::borrow(built(parts[1]));
    const formats::StorageId id = formats::StorageId::from(value);
    return ask("storage", {to_python(id.dtype), to_python(id.key), to_python(id.location),
                           to_python(id.numel)});
  }

  void apply(const Change& change) const {
    const Value& target = *change.target;
    PyObject* object = built(&target);
    if (change.part == Value::kState) {
      ask("set_state", {callee_of(target), object, built(change.source)});
      return;
    }
    const Values items =
        Values(change.source->items).subspan(change.begin, change.end - change.begin);
    if (target.is_object()) {
      ask(change.part == Value::kAppended ? "append" : "assign",
          {callee_of(target), object, tuple(items)});
    } else if (target.kind == Kind::Dict) {
      for (size_t i = 0; i < items.size(); i += 2)
        check(PyDict_SetItem(object, built(items[i]), built(items[i + 1])));
    } else {
      const auto add = target.kind == Kind::List ? PyList_Append : PySet_Add;
      for (const Value* item : items) check(add(object, built(item)));
    }
  }

  Ref ask(const char* method, std::initializer_list<PyObject*> arguments) const {
    return call(attribute(recipes_, method), arguments);
  }

  PyObject* recipes_;
  std::vector<Ref> built_;
};

}  // namespace

Ref unpickle(const formats::Pickle& pickle, PyObject* recipes) {
  return ObjectBuilder(recipes).build(pickle);
}

}  // namespace glass::python
