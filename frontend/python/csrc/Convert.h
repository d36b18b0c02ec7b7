/// \file
/// Single values, from Python to C++ and back.
#pragma once

#include <ATen/core/ivalue.h>
#include <python/csrc/TensorObject.h>

#include <span>

namespace glass::python {

/// The classes and constants that are defined in Python, which the package hands over as it loads.
struct Package {
  PyTypeObject* tensor;
  PyTypeObject* size;
  PyTypeObject* device;
  PyTypeObject* storage;
  PyObject* cpu;
  /// Tuples in which each constant stands at its number.
  PyObject* dtypes;
  PyObject* layouts;
  PyObject* memory_formats;
  PyObject* named_tuple;  ///< Makes a class from a name and fields.
  PyObject* node_class;   ///< Makes a class from the name of a node.
  PyObject* from_array;   ///< Makes a tensor from an array, and a dtype for if we lack its own.
};

Package& package();

/// The start of a type that is defined in C++.
PyTypeObject static_type(const char* name, size_t size);

/// The items of a list or a tuple, copied so that Python code cannot change them under us.
class Items {
 public:
  explicit Items(PyObject* sequence) : tuple_(Ref::steal(PySequence_Tuple(sequence))) {}
  std::span<PyObject* const> span() const {
    return {&PyTuple_GET_ITEM(tuple_.get(), 0),
            static_cast<size_t>(PyTuple_GET_SIZE(tuple_.get()))};
  }
  auto begin() const { return span().begin(); }
  auto end() const { return span().end(); }

 private:
  Ref tuple_;
};

inline bool is_list_or_tuple(PyObject* object) {
  return PyTuple_Check(object) || PyList_Check(object);
}

// Each of these gives nothing if the object is of another type, and throws if its value is
// unusable.

/// A bool, an int or a float, of Python's or of NumPy's.
std::optional<c10::Scalar> as_number(PyObject* object);
/// Whatever can be an index, but not a bool. A tensor of one integer counts.
std::optional<int64_t> as_integer(PyObject* object);
/// The place of `object` in one of the tuples of the Package.
std::optional<int64_t> as_constant(PyObject* constants, PyObject* object);
std::optional<c10::Device> as_device(PyObject* object);
std::optional<at::Generator> as_generator(PyObject* object);

/// Converts an argument of a hand-written function, and raises TypeError if it cannot.
template <class T>
T from_python(PyObject* object);
template <>
PyObject* from_python(PyObject* object);
template <>
bool from_python(PyObject* object);
template <>
int64_t from_python(PyObject* object);
template <>
std::string from_python(PyObject* object);
template <>
at::Tensor from_python(PyObject* object);
template <>
c10::ScalarType from_python(PyObject* object);
template <>
c10::Device from_python(PyObject* object);
template <>
c10::DimVector from_python(PyObject* object);
template <>
std::vector<at::Tensor> from_python(PyObject* object);

inline Ref to_python(bool value) { return Ref::borrow(value ? Py_True : Py_False); }
template <std::integral T>
Ref to_python(T value) {
  return Ref::steal(std::is_signed_v<T>
                        ? PyLong_FromLongLong(static_cast<int64_t>(value))
                        : PyLong_FromUnsignedLongLong(static_cast<uint64_t>(value)));
}
inline Ref to_python(at::Tensor tensor) { return wrap(std::move(tensor)); }
inline Ref to_python(Ref object) { return object; }
Ref to_python(const c10::Scalar& number);
Ref to_python(const std::string& text);
Ref to_python(c10::ScalarType dtype);
Ref to_python(c10::Device device);
Ref to_python(at::Generator generator);

/// A tuple, or an instance of its subclass `type`, of `make(item)` for each item.
template <class Range, class Make>
Ref tuple_of(Range&& items, Make make, PyTypeObject* type = &PyTuple_Type) {
  const auto size = static_cast<Py_ssize_t>(items.size());
  Ref tuple = Ref::steal(type == &PyTuple_Type ? PyTuple_New(size) : type->tp_alloc(type, size));
#if PY_VERSION_HEX >= 0x030E0000
  // A tuple caches its hash, and tp_alloc leaves 0 there, which would pass for one.
  reinterpret_cast<PyTupleObject*>(tuple.get())->ob_hash = -1;
#endif
  Py_ssize_t i = 0;
  for (auto&& item : items) PyTuple_SET_ITEM(tuple.get(), i++, make(item).release());
  return tuple;
}

inline Ref to_python(c10::IntArrayRef list, PyTypeObject* type = &PyTuple_Type) {
  return tuple_of(list, [](int64_t item) { return to_python(item); }, type);
}
inline Ref to_python(const std::vector<at::Tensor>& tensors) {
  return tuple_of(tensors, [](const at::Tensor& tensor) { return wrap(tensor); });
}

/// `_C.Generator`.
PyTypeObject* generator_type();

}  // namespace glass::python
