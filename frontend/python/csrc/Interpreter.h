/// \file
/// What it takes for C++ to live inside CPython: references, exceptions and the GIL.
///
/// Python calls us only through guarded(), which turns a C++ exception into a Python one. Inside,
/// a failed call of Python's API becomes a C++ exception, so that neither side checks for null.
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <c10/util/Exception.h>
#include <c10/util/FunctionRef.h>

#include <memory>
#include <utility>

namespace glass::python {

/// Owns one reference to a Python object. It may be touched only with the GIL.
class Ref {
 public:
  Ref() = default;
  /// Takes over the result of an API call. Null means that the call failed, and throws.
  static Ref steal(PyObject* object);
  static Ref borrow(PyObject* object) { return Ref(Py_XNewRef(object)); }
  Ref(const Ref& other) : object_(Py_XNewRef(other.object_)) {}
  Ref(Ref&& other) noexcept : object_(other.release()) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() { Py_XDECREF(object_); }

  PyObject* get() const { return object_; }
  operator PyObject*() const { return object_; }
  PyObject* release() { return std::exchange(object_, nullptr); }

 private:
  explicit Ref(PyObject* object) : object_(object) {}

  PyObject* object_ = nullptr;
};

/// A reference that the core may copy and drop on any thread, with or without the GIL.
using SharedRef = std::shared_ptr<PyObject>;
SharedRef share(PyObject* object);
/// Drops a reference from any thread. Once the interpreter is shutting down, it is leaked.
void release_from_any_thread(PyObject* object) noexcept;

/// Carries a Python exception, with its traceback, through C++ frames.
class PythonError : public std::exception {
 public:
  /// Takes the exception that is being raised.
  PythonError();
  const char* what() const noexcept override { return "a Python exception"; }
  /// Raises it again.
  void restore() const;

 private:
  SharedRef exception_;
};

/// Raises a Python exception of a class that c10 has no counterpart of.
[[noreturn]] void raise(PyObject* type, const std::string& message);

/// Throws if the status that an API call returned says that it failed.
template <class Status>
Status check(Status status) {
  if (status == static_cast<Status>(-1) && PyErr_Occurred() != nullptr) throw PythonError();
  return status;
}

/// Runs `body`, and returns its object, or null with an exception set. Warnings become Python's.
PyObject* guarded(c10::function_ref<Ref()> body);
/// The same, for the slots that return 0 or -1.
int guarded_status(c10::function_ref<void()> body);

/// Lets other Python threads run for as long as it lives.
class WithoutGil {
 public:
  explicit WithoutGil(bool release = true);
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  PyThreadState* saved_ = nullptr;
};

/// Holds the GIL for as long as it lives, on a thread that may have it already.
class WithGil {
 public:
  WithGil();
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil();

 private:
  bool was_computing_;
  PyGILState_STATE state_;
};

Ref call(PyObject* callable, std::initializer_list<PyObject*> arguments);
Ref attribute(PyObject* object, const char* name);
inline Ref none() { return Ref::borrow(Py_None); }
inline const char* type_name(PyObject* object) { return Py_TYPE(object)->tp_name; }

/// `torch.linalg.LinAlgError`.
PyObject* linalg_error();

/// Lets Python's signal handlers run, and raise, during a long backward pass or save.
void prepare_for_signals();
/// Makes the process wait, as it exits, for threads that are inside a kernel.
void prepare_for_exit_and_fork();

}  // namespace glass::python
