/// \file
/// Stores and process groups for Python. See Note [Only virtual calls].
///
/// The package holds each C++ object in a capsule, and `tensorglass.distributed` has the classes.
#pragma once

#include <distributed/Backend.h>
#include <python/csrc/Interpreter.h>

namespace glass::python {

/// The address of an `extern "C"` function of the layer `distributed`, which this loads.
void* distributed_function(const char* name);

/// The group in a capsule that `ProcessGroup._backend_for(device)` returned.
c10::intrusive_ptr<c10d::Backend> backend_in(PyObject* capsule);

void add_distributed(PyObject* module);

}  // namespace glass::python
