/// \file
/// Autocast's switches.
#pragma once

#include <python/csrc/Interpreter.h>

namespace glass::python {

void add_autocast(PyObject* module);

}  // namespace glass::python
