/// \file
/// The Python callable behind `torch.add` and `Tensor.add`: a list of overloads to try in turn.
#pragma once

#include <python/csrc/Interpreter.h>

namespace glass::python {

/// Binds every row of the generated table, and adds what `torch.ops` needs.
void add_operators(PyObject* module);

}  // namespace glass::python
