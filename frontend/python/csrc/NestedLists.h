/// \file
/// Tensors from nested Python sequences, and back.
#pragma once

#include <python/csrc/Convert.h>

namespace glass::python {

/// A new CPU tensor of a number, or of nested sequences of numbers, arrays and tensors.
at::Tensor tensor_from_data(PyObject* data, std::optional<c10::ScalarType> dtype);

/// The same for an index, in which NumPy's wider unsigned integers count as int64.
at::Tensor index_from_data(PyObject* data);

/// The elements as nested lists, or as a number if the tensor is 0-dim.
Ref to_nested_lists(const at::Tensor& tensor);

}  // namespace glass::python
