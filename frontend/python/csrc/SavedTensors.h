/// \file
/// What a node saved, as Python sees it: `grad_fn._saved_*` and `saved_tensors_hooks`.
#pragma once

#include <autograd/Node.h>
#include <python/csrc/Interpreter.h>

namespace glass::python {

/// A pair: the name of each saved tensor in order, and a dictionary of the other things saved.
Ref saved_of(torch::autograd::Node& node);
at::Tensor unpack_saved(torch::autograd::Node& node, int64_t place);
void pack_saved(torch::autograd::Node& node, int64_t place, PyObject* pack, PyObject* unpack);

void add_saved_tensors(PyObject* module);

}  // namespace glass::python
