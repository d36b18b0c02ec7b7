/// \file
/// The kernel of the Python dispatch key, which hands each call to a `TorchDispatchMode`.
///
/// A thread with a mode adds the key to all its calls. The key stands below autograd, so the mode
/// sees what is left once composites have been split, and it sees backward too.
///
/// In PyTorch: ATen/core/PythonFallbackKernel.cpp and torch/csrc/PyInterpreter.cpp.
#pragma once

#include <python/csrc/Convert.h>

namespace glass::python {

/// A boxed value as Python has it, if no schema is needed to tell what it is. A list stays a list.
Ref unbox_plain(const c10::IValue& value);

void add_dispatch_modes(PyObject* module);

}  // namespace glass::python
