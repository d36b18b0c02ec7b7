/// \file
/// The functions under `tensorglass.trace`, `explain` and `graph`, and Python's call sites.
#pragma once

#include <python/csrc/Interpreter.h>

#include <memory>
#include <string_view>
#include <typeinfo>

namespace glass::python {

void add_tracing(PyObject* module);
/// The part of those that modules and optimizers call.
void add_trace_reports(PyObject* module);

/// A str as UTF-8, or "?" if it is no str or has no such form. Tracing must not fail a program.
std::string_view lenient_text(PyObject* text);

template <class T>
Ref into_capsule(std::unique_ptr<T> object) {
  Ref capsule = Ref::steal(PyCapsule_New(object.get(), typeid(T).name(), [](PyObject* self) {
    delete static_cast<T*>(PyCapsule_GetPointer(self, typeid(T).name()));
  }));
  static_cast<void>(object.release());
  return capsule;
}

template <class T>
T& inside(PyObject* capsule) {
  void* object = PyCapsule_GetPointer(capsule, typeid(T).name());
  if (object == nullptr) throw PythonError();
  return *static_cast<T*>(object);
}

}  // namespace glass::python
