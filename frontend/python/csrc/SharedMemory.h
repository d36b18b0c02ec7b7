/// \file
/// Puts a storage's bytes in a mapped file, so that other processes can see them.
#pragma once

#include <python/csrc/Interpreter.h>

namespace glass::python {

void add_shared_memory(PyObject* module);

}  // namespace glass::python
