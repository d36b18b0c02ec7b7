/// \file
/// What DistributedDataParallel, `fully_shard` and the trace of all ranks need of C++.
#pragma once

#include <python/csrc/Interpreter.h>

namespace glass::python {

void add_data_parallel(PyObject* module);

}  // namespace glass::python
