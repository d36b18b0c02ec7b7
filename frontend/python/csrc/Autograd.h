/// \file
/// Autograd as Python sees it: nodes, hooks, custom functions and backward passes.
#pragma once

#include <autograd/Node.h>
#include <python/csrc/Interpreter.h>

namespace glass::python {

/// The object for `node`, or None. A node has one object at a time.
Ref wrap_node(const c10::intrusive_ptr<torch::autograd::Node>& node);

/// Shows the cycle collector the hooks and the context that only `tensor` keeps alive.
int traverse_history(const at::Tensor& tensor, visitproc visit, void* arg);

/// The `ctx` of a node that a Python Function left; null for any other node.
const SharedRef* context_of(const torch::autograd::Node& node);

void add_autograd(PyObject* module);
void add_custom_functions(PyObject* module);

}  // namespace glass::python
