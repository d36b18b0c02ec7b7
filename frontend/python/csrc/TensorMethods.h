/// \file
/// What `Tensor`'s Python methods call. As methods, these could collide with those of a subclass.
#pragma once

#include <python/csrc/Interpreter.h>

namespace glass::python {

void add_tensor_helpers(PyObject* module);

}  // namespace glass::python
