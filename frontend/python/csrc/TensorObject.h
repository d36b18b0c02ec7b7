/// \file
/// The Python object that stands for a tensor.
///
/// Note [One object for a TensorImpl]
/// The object owns a Tensor, and the TensorImpl points back at it without owning it, so that
/// wrapping the same tensor again gives the same object. If Python lets go while C++ still holds
/// the tensor, the object is freed, but its class and attributes are left on the TensorImpl and
/// given to the next object. PyTorch keeps the object itself alive. Only `id()` can tell.
///
/// Note [Weak references]
/// A weak reference could tell too, so an object that has one is not freed, but waits on a list.
/// Nothing says when C++ lets go. The list is looked through where Python may have caused that:
/// when a tensor or a node is freed, when `grad` is set, and after a backward pass.
///
/// See \ref book_python. In PyTorch: `THPVariable`, torch/csrc/autograd/python_variable.h.
#pragma once

#include <ATen/core/TensorBody.h>
#include <python/csrc/Interpreter.h>

namespace glass::python {

// [object]
struct TensorObject {
  PyObject header;
  at::Tensor tensor;
  PyObject* attributes;  ///< Its `__dict__`; null until it has one.
  PyObject* weak_references;
};
// [object]

/// `_C.TensorBase`, from which the package derives `Tensor`.
extern PyTypeObject tensor_base_type;

void prepare_tensor_type();
/// Must be given the class `Tensor` before any object is made.
void adopt_tensor_class(PyTypeObject* type);

inline bool is_tensor(PyObject* object) {
  return Py_TYPE(object)->tp_base == &tensor_base_type ||
         PyObject_TypeCheck(object, &tensor_base_type) != 0;
}

/// Frees the objects that wait for C++ to let their tensors go, if it has.
/// See Note [Weak references].
void release_waiting_objects();

/// The tensor inside an object that is known to be one.
inline const at::Tensor& unwrap(PyObject* object) {
  return reinterpret_cast<TensorObject*>(object)->tensor;
}

/// The object for `tensor`, or None if it is undefined. A new object is of `type`, or else
/// `Tensor`.
Ref wrap(at::Tensor tensor, PyTypeObject* type = nullptr);

// The rest of the type is defined in TensorMethods.cpp and Indexing.cpp.
PyMethodDef* tensor_methods();
PyGetSetDef* tensor_properties();
PyMappingMethods* tensor_indexing();

}  // namespace glass::python
