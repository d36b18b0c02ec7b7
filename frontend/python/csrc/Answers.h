/// \file
/// Binds the questions that a trace answers.
#pragma once

#include <python/csrc/Interpreter.h>

namespace glass::python {

void add_answers(PyObject* module);

/// The message of `error`, and the table of the program's tensors if no trace has given one.
std::string with_memory_use(const c10::OutOfMemoryError& error);

}  // namespace glass::python
