/// \file
/// The file formats of torch/serialize/impl, for `tensorglass.serialization`.
#pragma once

#include <python/csrc/Interpreter.h>
#include <torch/serialize/impl/Pickle.h>

namespace glass::python {

namespace formats = torch::serialize::impl;

void add_formats(PyObject* module);

/// The objects that `pickle` describes. Plain containers are made here, and all that has a name by
/// the methods of `recipes`, a `_recipes.Recipes`.
Ref unpickle(const formats::Pickle& pickle, PyObject* recipes);

}  // namespace glass::python
