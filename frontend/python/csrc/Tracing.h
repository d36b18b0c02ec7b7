/// \file
/// The functions under `tensorglass.trace`, `explain` and `graph`, and Python's call sites.
#pragma once

#include <python/csrc/Interpreter.h>

namespace glass::python {

void add_tracing(PyObject* module);

}  // namespace glass::python
