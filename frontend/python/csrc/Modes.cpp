#include <ATen/autocast_mode.h>
#include <c10/core/GradMode.h>
#include <c10/core/InferenceMode.h>
#include <python/csrc/Expose.h>
#include <python/csrc/Modes.h>

namespace glass::python {
namespace {

namespace autocast = at::autocast;

template <class T>
T setting(PyObject* self, const char* name) {
  return from_python<T>(attribute(self, name));
}

// One object may be entered again before it is left, so it has a stack of what to go back to. The
// stack is made of pairs, which a copy of the object can share.
void push_outer(PyObject* self, const Ref& outer) {
  const Ref stack = Ref::steal(PyTuple_Pack(2, outer.get(), attribute(self, "_outer").get()));
  check(PyObject_SetAttrString(self, "_outer", stack));
}

Ref pop_outer(PyObject* self) {
  const Ref stack = attribute(self, "_outer");
  TORCH_CHECK(stack.get() != Py_None, "this ", type_name(self), " has not been entered");
  check(PyObject_SetAttrString(self, "_outer", Ref::steal(PySequence_GetItem(stack, 1))));
  return Ref::steal(PySequence_GetItem(stack, 0));
}

// `with inference_mode():` is no C++ scope, so each thread keeps a stack of the guards.
std::vector<std::unique_ptr<c10::InferenceMode>>& inference_guards() {
  thread_local std::vector<std::unique_ptr<c10::InferenceMode>> guards;
  return guards;
}

void set_autocast(c10::DeviceType type, bool enabled, c10::ScalarType dtype, bool caches) {
  autocast::set_autocast_dtype(type, dtype);
  autocast::set_autocast_enabled(type, enabled);
  autocast::set_autocast_cache_enabled(caches);
}

void enter_autocast(PyObject* self) {
  const c10::DeviceType type = setting<c10::Device>(self, "device").type();
  push_outer(self,
             Ref::steal(PyTuple_Pack(3, to_python(autocast::is_autocast_enabled(type)).get(),
                                     to_python(autocast::get_autocast_dtype(type)).get(),
                                     to_python(autocast::is_autocast_cache_enabled()).get())));
  set_autocast(type, setting<bool>(self, "_enabled"), setting<c10::ScalarType>(self, "fast_dtype"),
               setting<bool>(self, "_cache_enabled"));
  autocast::increment_nesting();
}

void exit_autocast(PyObject* self) {
  const Ref outer = pop_outer(self);
  const auto item = [&](Py_ssize_t index) { return Ref::steal(PySequence_GetItem(outer, index)); };
  set_autocast(setting<c10::Device>(self, "device").type(), from_python<bool>(item(0)),
               from_python<c10::ScalarType>(item(1)), from_python<bool>(item(2)));
  if (autocast::decrement_nesting() == 0) autocast::clear_cache();
}

using Unused = std::optional<PyObject*>;

}  // namespace

void add_modes(PyObject* module) {
  static PyMethodDef methods[] = {
      function("_enter_grad_mode", nullptr,
               [](PyObject* self) {
                 push_outer(self, to_python(c10::GradMode::is_enabled()));
                 c10::GradMode::set_enabled(setting<bool>(self, "_enabled"));
               }),
      function("_exit_grad_mode", nullptr,
               [](PyObject* self, Unused, Unused, Unused) {
                 c10::GradMode::set_enabled(from_python<bool>(pop_outer(self)));
               }),
      function("_enter_inference_mode", nullptr,
               [](PyObject* self) {
                 inference_guards().push_back(
                     std::make_unique<c10::InferenceMode>(setting<bool>(self, "_mode")));
               }),
      function("_exit_inference_mode", nullptr,
               [](PyObject* /*self*/, Unused, Unused, Unused) {
                 TORCH_CHECK(!inference_guards().empty(),
                             "this thread has not entered inference mode");
                 inference_guards().pop_back();
               }),
      function("_enter_autocast", nullptr,
               [](PyObject* self) {
                 enter_autocast(self);
                 return Ref::borrow(self);
               }),
      function("_exit_autocast", nullptr,
               [](PyObject* self, Unused, Unused, Unused) { exit_autocast(self); })};
  // In a class, each of these is given the object first, as a function written in Python is.
  for (PyMethodDef& definition : methods) {
    const Ref plain = Ref::steal(PyCFunction_New(&definition, nullptr));
    check(
        PyModule_AddObjectRef(module, definition.ml_name, Ref::steal(PyInstanceMethod_New(plain))));
  }
}

}  // namespace glass::python
