/// \file
/// Shares memory with other libraries: by address for NumPy, and by DLPack.
#pragma once

#include <python/csrc/Interpreter.h>

namespace glass::python {

void add_interchange(PyObject* module);

}  // namespace glass::python
