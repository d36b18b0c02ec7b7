/// \file
/// The Python object that stands for a tensor.
///
/// Note [One object for a TensorImpl]
/// The object owns a Tensor, and the TensorImpl points back at it, so that wrapping the same tensor
/// again gives the same object. While C++ holds the tensor too, it also holds a reference to the
/// object: see Note [The Python object lives as long as its target]. So the class, attributes, weak
/// references and `id()` all last as long as the tensor does, and `__del__` runs once.
///
/// See \ref book_python. In PyTorch: `THPVariable`, torch/csrc/autograd/python_variable.h.
#pragma once

#include <ATen/core/TensorBody.h>
#include <python/csrc/Interpreter.h>

namespace glass::python {

struct TensorObject {
  PyObject header;
  at::Tensor tensor;
  PyObject* attributes;  ///< Its `__dict__`; null until it has one.
  PyObject* weak_references;
};

/// `_C.TensorBase`, from which the package derives `Tensor`.
extern PyTypeObject tensor_base_type;

void prepare_tensor_type();
/// Must be given the class `Tensor` before any object is made.
void adopt_tensor_class(PyTypeObject* type);

inline bool is_tensor(PyObject* object) {
  return Py_TYPE(object)->tp_base == &tensor_base_type ||
         PyObject_TypeCheck(object, &tensor_base_type) != 0;
}

/// The tensor inside an object that is known to be one.
inline const at::Tensor& unwrap(PyObject* object) {
  return reinterpret_cast<TensorObject*>(object)->tensor;
}

/// The object for `tensor`, or None if it is undefined. A new object is of `type`, or else
/// `Tensor`.
Ref wrap(at::Tensor tensor, PyTypeObject* type = nullptr);

/// Whether it was made by `_make_wrapper_subclass`, and so has no elements.
bool is_wrapper(const at::Tensor& tensor);
/// Throws if it was. Whatever reads elements without the dispatcher asks this first.
void check_has_elements(const at::Tensor& tensor, const char* use);

// The rest of the type is defined in TensorMethods.cpp and Indexing.cpp.
PyMethodDef* tensor_methods();
PyGetSetDef* tensor_properties();
PyMappingMethods* tensor_indexing();

}  // namespace glass::python
