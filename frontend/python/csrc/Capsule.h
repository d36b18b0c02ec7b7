/// \file
/// Lets the package hold a C++ value that it only passes back.
#pragma once

#include <python/csrc/Interpreter.h>

#include <typeinfo>

namespace glass::python {

/// Throws unless `capsule` is what boxed() made of a `T`.
template <class T>
T& unboxed(PyObject* capsule) {
  void* value = PyCapsule_GetPointer(capsule, typeid(T).name());
  if (value == nullptr) throw PythonError();
  return *static_cast<T*>(value);
}

/// A capsule that owns `value`.
template <class T>
Ref boxed(T value) {
  auto owned = std::make_unique<T>(std::move(value));
  Ref capsule = Ref::steal(PyCapsule_New(owned.get(), typeid(T).name(), [](PyObject* self) {
    delete static_cast<T*>(PyCapsule_GetPointer(self, typeid(T).name()));
  }));
  static_cast<void>(owned.release());
  return capsule;
}

}  // namespace glass::python
