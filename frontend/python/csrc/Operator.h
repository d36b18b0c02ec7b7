/// \file
/// The Python callable behind `torch.add` and `Tensor.add`: a list of overloads to try in turn.
#pragma once

#include <python/csrc/Interpreter.h>

namespace glass::python {

/// Binds every row of the generated table, and adds what `torch.ops` needs.
void add_operators(PyObject* module);

/// If the class of a tensor among `arguments` overrides `__torch_function__`, hands it the call to
/// `function` and returns its answer. Otherwise returns a null reference.
Ref call_override(PyObject* function, PyObject* arguments, PyObject* keywords);

}  // namespace glass::python
