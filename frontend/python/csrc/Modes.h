/// \file
/// `__enter__` and `__exit__` of `no_grad`, `enable_grad`, `inference_mode` and `autocast`.
///
/// Python may raise KeyboardInterrupt as any Python function starts, and after any call in it. If
/// these were written in Python, Ctrl-C could therefore leave a mode switched for good.
#pragma once

#include <python/csrc/Interpreter.h>

namespace glass::python {

void add_modes(PyObject* module);

}  // namespace glass::python
